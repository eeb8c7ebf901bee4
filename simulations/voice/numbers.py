"""Finding a number, and what may be a wrong try at it, in what was said."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from simulations.phrases import normal, squeezed
from simulations.voice.words import digits_joined, with_digits

CHARACTERS_A_SLIP = 4  # a number that differs in no more than one of so many is a try at it
_SENTENCE_END = re.compile(r"(?<=\w\w[.!?])\s+(?=\D)")
_DISOWNED = r"(?:\b(?:not|instead of|rather than|nicht|pas) |[$€£¥])"
_JOINED_BEFORE = re.compile(r"\d[-.,]$")
_JOINED_AFTER = re.compile(r"[a-z]|[-.,]\d|-[a-z]\b")
_NEAR_BEFORE = re.compile(r"\d $")
_NEAR_AFTER = re.compile(r" \d|, \d+(?![\d ]*[^\W\d])")  # but ", 3 items" counts something else


class Likeness(Enum):
    RIGHT = auto()
    WRONG = auto()
    UNCLEAR = auto()


class Candidate(NamedTuple):
    text: str
    likeness: Likeness
    has_it: bool = False  # the number is in it, though perhaps not alone


class SpokenNumber:
    """One that a caller gives, such as an order's. It may have letters."""

    def __init__(self, written: str, language: str) -> None:
        self._language = language
        self._whole = whole = squeezed(normal(written))
        self._bare = re.sub(r"^\D+(?=\d)", "", whole)  # A-1042 is often just 1042
        start = r"(?<!\d)" if whole[0].isdigit() else r"(?<!\w)"
        self._exact = re.compile(start + r"[\W_]{0,3}".join(whole) + r"(?!\d)")
        letters = "|".join([*re.findall(r"\D+", whole), "[a-hj-z]" if "a" in whole else "[b-hj-z]"])
        piece = rf"(?<![a-z\d'])(?:[a-z]*\d[a-z\d]*|{letters}|[a-z]+(?=-\d))(?![a-z\d'])"
        chain = rf"{piece}(?:(?:[ -]|[.,](?=\d)){piece})*"
        self._any = re.compile(rf"({_DISOWNED})?({chain})(—)?")

    def is_in(self, text: str) -> bool:
        """A-1042 is in "a ten forty-two", but not in "A-10425" or "B-1042"."""
        return bool(self._exact.search(self._plain(text)))

    def candidates(self, text: str) -> list[list[Candidate]]:
        """For each sentence. An amount, "not A-1024" and what was cut off are none."""
        sentences = _SENTENCE_END.split(self._plain(text))
        return [[*self._exact_in(own), *self._others_in(own)] for own in sentences]

    def _plain(self, text: str) -> str:
        return digits_joined(with_digits(text, self._language))

    def _exact_in(self, sentence: str) -> Iterator[Candidate]:
        for found in self._exact.finditer(sentence):
            before, after = sentence[: found.start()][-12:], sentence[found.end() :]
            if re.search(rf"{_DISOWNED}$", before):
                continue
            before = before if self._whole[0].isdigit() else ""
            if _JOINED_BEFORE.search(before) or _JOINED_AFTER.match(after):
                likeness = Likeness.WRONG
            elif _NEAR_BEFORE.search(before) or _NEAR_AFTER.match(after):
                likeness = Likeness.UNCLEAR
            else:
                likeness = Likeness.RIGHT
            yield Candidate(found[0], likeness, has_it=True)

    def _others_in(self, sentence: str) -> Iterator[Candidate]:
        for disowned, said, cut_off in self._any.findall(self._exact.sub("|", sentence)):
            if disowned or cut_off:
                continue
            if likeness := self._likeness(squeezed(said)):
                yield Candidate(said, likeness)
            elif any(self._likeness(part) == Likeness.WRONG for part in self._parts(said)):
                yield Candidate(said, Likeness.UNCLEAR)

    def _parts(self, said: str) -> Iterator[str]:
        """Speech puts no mark between two numbers, as in "A-1024 30 days ago"."""
        pieces = [squeezed(piece) for piece in said.split()]
        for start in range(len(pieces)):
            yield from accumulate(pieces[start : start + len(self._whole)])

    def _likeness(self, said: str) -> Likeness | None:
        from rapidfuzz.distance import OSA

        if self._whole[0].isdigit():
            said = re.sub(r"^\D+", "", said)
        meant = self._bare if said[:1].isdigit() else self._whole
        if said == meant:
            return None
        if OSA.distance(said, meant) <= len(meant) // CHARACTERS_A_SLIP:
            return Likeness.WRONG
        return Likeness.UNCLEAR if len(said) == len(meant) or meant in said else None
