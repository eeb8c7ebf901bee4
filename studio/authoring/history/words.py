"""Which words differ between two texts."""

import re
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

MOST_COMPARED = 3000  # matching is quadratic, so a longer rewrite is marked as a whole
CONTEXT = 150


class Stretch(NamedTuple):
    text: str
    changed: bool


def compared(before: str, after: str) -> tuple[list[Stretch], list[Stretch]]:
    old, new = (re.findall(r"\w+|\W", text) for text in (before, after))
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    start, end = _same(old[:head]), _same(old[len(old) - tail :])
    left, right = _middle(old[head : len(old) - tail], new[head : len(new) - tail])
    return [s for s in (start, *left, end) if s.text], [s for s in (start, *right, end) if s.text]


def _shared_start(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, old, new)))


def _middle(old: list[str], new: list[str]) -> tuple[list[Stretch], list[Stretch]]:
    if max(len(old), len(new)) > MOST_COMPARED:
        return [_changed(old)], [_changed(new)]
    left, right = [], []
    for tag, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes():
        stretch = _same if tag == "equal" else _changed
        left.append(stretch(old[a:b]))
        right.append(stretch(new[c:d]))
    return left, right


def _changed(words: list[str]) -> Stretch:
    return Stretch("".join(words), changed=True)


def _same(words: list[str]) -> Stretch:
    text = "".join(words)
    if len(text) > 3 * CONTEXT:
        text = f"{text[:CONTEXT]} […] {text[-CONTEXT:]}"
    return Stretch(text, changed=False)
