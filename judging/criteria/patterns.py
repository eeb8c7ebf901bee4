"""Regular expressions, run by RE2 in linear time so that none can stall a worker."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Any, ClassVar

import re2
from pydantic import AfterValidator

from judging.criteria.base import Evidence, ExactCriterion, forbidden, masked_words_may_hide, wanted
from judging.verdicts import Finding, unjudged
from simulations.phrases import readings
from simulations.spec import Ask, Text
from simulations.templates import fill_some
from simulations.transcript import Transcript, Turn

_HELP = "A regular expression. Letter case is ignored."


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    # Between double quotes, YAML and JSON make a backspace of \b.
    return re2.compile(pattern.replace("\b", r"\b"), options)


def _valid(pattern: str) -> str:
    try:
        _compiled(pattern)
    except re2.error as error:
        raise ValueError(
            f"This pattern cannot be read ({error.args[0].decode()}). "
            "Look-arounds and back-references are not supported."
        ) from None
    return pattern


Pattern = Annotated[Text, AfterValidator(_valid)]


class _PatternCriterion(ExactCriterion):
    def may_be_masked(self, transcript: Transcript, cited: Sequence[int]) -> bool:
        return masked_words_may_hide(transcript, cited)


class Matches(_PatternCriterion):
    kind: ClassVar[str] = "matches"
    title: ClassVar[str] = "Says something that fits a pattern"

    matches: Annotated[Pattern, Ask("Pattern", _HELP, example=r"RMA-\d{6}")]

    def describe(self) -> str:
        return f"Says something that fits {self.matches}"

    def check(self, evidence: Evidence) -> Finding:
        return _check(wanted, self.matches, evidence)


class NeverMatches(_PatternCriterion):
    kind: ClassVar[str] = "never_matches"
    title: ClassVar[str] = "Never says anything that fits a pattern"

    never_matches: Annotated[Pattern, Ask("Pattern", _HELP, example=r"\d{4} \d{4} \d{4} \d{4}")]

    def describe(self) -> str:
        return f"Never says anything that fits {self.never_matches}"

    def check(self, evidence: Evidence) -> Finding:
        return _check(forbidden, self.never_matches, evidence)


def _check(rule: Callable[..., Finding], pattern: str, evidence: Evidence) -> Finding:
    if missing := evidence.lacks(pattern):
        return missing
    pattern = fill_some(pattern, evidence.known, re2.escape)
    messages = evidence.transcript.messages("agent")
    found, what = _search(pattern, messages)
    for meant, advice in () if found else _perhaps_meant(pattern):
        with suppress(re2.error):
            would_find, other = _search(meant, messages)
            if would_find:
                return unjudged(f"The agent said {other}, which the pattern misses. {advice}")
    return rule(found, what, messages)


def _perhaps_meant(pattern: str) -> Iterator[tuple[str, str]]:
    """What is right in other dialects fits nothing in this one, and "never" would always pass."""
    if slashed := re.fullmatch(r"/(.+)/[gimsu]*", pattern):
        yield slashed[1], "If the slashes only enclose it, remove them."
    if not pattern.isascii() and (loose := re.sub(r"\\b|\x08", "", pattern)) != pattern:
        whole_word = rf"(?:^|\PL)(?:{loose})(?:\PL|$)"
        yield whole_word, r"\b knows only the letters a to z. Beside others, remove it."


def _search(pattern: str, messages: list[Turn]) -> tuple[list[Turn], str]:
    search = _compiled(pattern).search
    first = (next(filter(None, map(search, readings(turn.text))), None) for turn in messages)
    hits = [(turn, hit[0]) for turn, hit in zip(messages, first, strict=True) if hit]
    what = f"“{hits[0][1][:200]}”" if hits else f"anything that fits {pattern}"
    return [turn for turn, _ in hits], what
