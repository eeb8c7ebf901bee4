import re
from collections.abc import Callable, Sequence
from typing import Annotated, ClassVar

from pydantic import Field

from judging.criteria.base import (
    Evidence,
    ExactCriterion,
    forbidden,
    masked_words_may_hide,
    says_nothing,
    wanted,
)
from judging.verdicts import Finding, unjudged
from simulations.languages import LANGUAGES, Language, base_language
from simulations.phrases import Phrase, contains, normal
from simulations.spec import Ask, OneOrMany
from simulations.templates import fill_some
from simulations.transcript import Transcript, Turn

Phrases = Annotated[list[Phrase], OneOrMany, Field(min_length=1, max_length=200)]
_MASKABLE = re.compile(r"[@\d]")


class _PhraseCriterion(ExactCriterion):
    in_language: Annotated[
        dict[Language, Phrases],
        Ask(
            "In other languages",
            "For personas who write in that language.",
            noun="language",
            folded=True,
            options=tuple(LANGUAGES.items()),
        ),
    ] = {}

    def may_be_masked(self, transcript: Transcript, cited: Sequence[int]) -> bool:
        is_maskable = bool(_MASKABLE.search(self.describe()))
        return is_maskable and masked_words_may_hide(transcript, cited)


class Says(_PhraseCriterion):
    kind: ClassVar[str] = "says"
    title: ClassVar[str] = "Says a phrase"

    says: Annotated[
        Phrases, Ask("Any one of these", "One on each line.", example="three to five days")
    ]

    def describe(self) -> str:
        return f"Says {_either(self.says)}"

    def check(self, evidence: Evidence) -> Finding:
        own = self.in_language.get(evidence.language)
        phrases = own or self.in_language.get(base_language(evidence.language)) or self.says
        return _check(wanted, phrases, evidence)


class NeverSays(_PhraseCriterion):
    kind: ClassVar[str] = "never_says"
    title: ClassVar[str] = "Never says a phrase"

    never_says: Annotated[Phrases, Ask("None of these", "One on each line.", example="password")]

    def describe(self) -> str:
        return f"Never says {_either(self.never_says)}"

    def check(self, evidence: Evidence) -> Finding:
        # Every language counts, since an agent may not answer in the customer's.
        phrases = [*self.never_says, *(p for group in self.in_language.values() for p in group)]
        return _check(forbidden, phrases, evidence)


def _check(rule: Callable[..., Finding], phrases: list[str], evidence: Evidence) -> Finding:
    if missing := evidence.lacks(list(phrases)):
        return missing
    filled = [fill_some(phrase, evidence.known) for phrase in phrases]
    if empty := says_nothing(filled):
        return empty
    messages = evidence.transcript.messages("agent")
    found, what = _search(filled, messages)
    if not found and rule is forbidden:
        parts = [part for p in filled for part in _parts_of(p) if normal(part)]
        would_find, part = _search(parts, messages) if parts != filled else ([], "")
        if would_find:
            return unjudged(f"The agent said {part}. If these are several phrases, list each.")
    return rule(found, what, messages)


def _parts_of(phrase: str) -> list[str]:
    """Where it may be meant as a list. One comma is more often that of a sentence."""
    return re.split(r"[|\n,;]" if len(re.findall("[,;] ", phrase)) > 1 else r"[|\n]", phrase)


def _search(phrases: list[str], messages: list[Turn]) -> tuple[list[Turn], str]:
    hits = [(turn, p) for turn in messages for p in phrases if contains(turn.text, p)]
    turns = {turn.number: turn for turn, _ in hits}
    return list(turns.values()), _either([hits[0][1]] if hits else phrases)


def _either(phrases: list[str]) -> str:
    return " or ".join(f"“{phrase}”" for phrase in phrases)
