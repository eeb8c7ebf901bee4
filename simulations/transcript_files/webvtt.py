"""WebVTT captions of one call. Speakers are `<v>` tags, or a "Name:" that starts a cue."""

import html
import re
from collections.abc import Iterator
from itertools import groupby

from simulations.files import Unreadable
from simulations.transcript_files.base import Found, Log, LogLine
from simulations.transcript_files.labelled import labelled, reads_as_a_phrase

_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,100})?\s([^<>]{1,200})>", re.IGNORECASE)
_TAG = re.compile(r"</?[A-Za-z\d][^<>]{0,200}>")
_TIMING = re.compile(r"\s*[\d:.,]+\s*-->")


def fits(text: str) -> bool:
    return text.lstrip()[:6].upper() == "WEBVTT"


def read(text: str) -> Found:
    cues = list(_cues(text))
    tagged = any(_VOICE.search(payload) for _, payload in cues)
    said: list[tuple[str, str]] = []
    for number, payload in cues:
        for speaker, words in _voices(payload) if tagged else [_label(payload)]:
            if words := " ".join(html.unescape(_TAG.sub("", words)).split()):
                if not (speaker or said):
                    raise Unreadable(
                        f"The cue at line {number} does not say who speaks. "
                        "Export the captions with speakers' names."
                    )
                said.append((speaker or said[-1][0], words))
    # A caption is a breath, not a turn: what one speaker says in a row is one message.
    runs = groupby(said, lambda cue: cue[0])
    lines = [LogLine(speaker, " ".join(words for _, words in run)) for speaker, run in runs]
    return Found("WebVTT", [Log("The call", lines)])


def _cues(text: str) -> Iterator[tuple[int, str]]:
    rows = text.splitlines()
    starts = [number for number, row in enumerate(rows) if _TIMING.match(row)]
    for start, end in zip(starts, [*starts[1:], len(rows)], strict=False):
        blocks = [list(run) for filled, run in groupby(rows[start + 1 : end], _is_filled) if filled]
        # What follows a blank line is a comment, or the next cue's id.
        yield start + 1, "\n".join(blocks[0]) if blocks and _is_filled(rows[start + 1]) else ""


def _is_filled(row: str) -> bool:
    return bool(row.strip())


def _voices(payload: str) -> list[tuple[str, str]]:
    pieces = ["", *_VOICE.split(payload)]
    names = (" ".join(html.unescape(name).split()) for name in pieces[::2])
    return list(zip(names, pieces[1::2], strict=True))


def _label(payload: str) -> tuple[str, str]:
    label = labelled(_TAG.sub("", payload).strip())
    return label if label and not reads_as_a_phrase(label[0]) else ("", payload)
