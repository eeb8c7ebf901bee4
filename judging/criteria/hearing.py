"""What an agent hears in a call, and what it reads aloud."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field

from judging.criteria.base import CallCriterion, Evidence, forbidden
from judging.verdicts import Finding, Result, unjudged
from simulations.phrases import squeezed
from simulations.spec import Ask, Name, Yes, as_text
from simulations.templates import fill_some
from simulations.voice import measures
from simulations.voice.numbers import Candidate, Likeness, SpokenNumber
from simulations.voice.record import CallRecord
from simulations.voice.words import url_in


class WordErrorsAtMost(CallCriterion):
    kind: ClassVar[str] = "word_errors_at_most"
    title: ClassVar[str] = "Voice: hears the caller's words"
    needs_hearing: ClassVar[bool] = True

    word_errors_at_most: Annotated[
        float, Field(ge=0, le=100), Ask("The most that it may mishear, in percent", example="15")
    ]

    def describe(self) -> str:
        return f"Mishears at most {self.word_errors_at_most:g}% of the caller's words"

    def check_call(self, call: CallRecord, evidence: Evidence) -> Finding:
        if (errors := measures.word_errors(call, evidence.language)) is None:
            return unjudged("What this agent hears is not known.")
        rate, turns = errors
        is_met = round(100 * rate, 6) <= self.word_errors_at_most
        reason = f"The word error rate was {rate:.0%}.{_whose_ears(call)}"
        return Finding(Result.PASS if is_met else Result.FAIL, reason, tuple(turns))


def _can_be_read(number: str) -> str:
    if not any(map(str.isalnum, number)):
        raise ValueError("Give the number as the caller says it, such as A-1042.")
    return number


class ReadsBack(CallCriterion):
    kind: ClassVar[str] = "reads_back"
    title: ClassVar[str] = "Voice: hears a number, and reads it back"

    reads_back: Annotated[Name, AfterValidator(_can_be_read), Ask("The number", example="A-1042")]

    def describe(self) -> str:
        return f"Hears {self.reads_back} and reads it back"

    def check_call(self, call: CallRecord, evidence: Evidence) -> Finding:
        if missing := evidence.lacks(self.reads_back):
            return missing
        written = fill_some(self.reads_back, evidence.known)
        if not squeezed(written):
            return unjudged(f"“{written}” is no number.")
        number = SpokenNumber(written, evidence.language)
        if not (given := [own for own in call.utterances if number.is_in(own.text)]):
            return unjudged(f"The caller never gave {written}.")
        if all(own.heard is not None and not number.is_in(own.heard) for own in given):
            heard = f"“{given[0].heard.rstrip('.')}”" if given[0].heard else "nothing"
            reason = f"The caller said {written}, and the agent heard {heard}.{_whose_ears(call)}"
            return Finding(Result.FAIL, reason, tuple(own.turn for own in given), by_absence=True)
        tries = [(turn, own) for turn, own in _tries(number, evidence) if turn > given[0].turn]
        result, reason = _settled_on(written, [own for _, own in tries])
        turns = tuple(dict.fromkeys([given[0].turn, *(turn for turn, _ in tries)]))
        return Finding(result, reason, turns, by_absence=True)  # its next words could change it


def _tries(number: SpokenNumber, evidence: Evidence) -> Iterator[tuple[int, list[Candidate]]]:
    """Each sentence in which the agent said the number or one like it, with its turn.

    One that somebody else brought up first, such as the caller's other order, is no try.
    """
    is_its_own: dict[str, bool] = {}
    for turn, text, by_agent in _sources(evidence):
        for sentence in number.candidates(text):
            tries = [
                own
                for own in sentence
                if own.has_it or is_its_own.setdefault(squeezed(own.text), by_agent)
            ]
            if tries and turn:
                yield turn, tries


def _sources(evidence: Evidence) -> Iterator[tuple[int | None, str, bool]]:
    """Each text in order, with its turn if the agent said it aloud, and whether it is its own."""
    yield None, as_text(evidence.known), False
    for turn in evidence.transcript.turns:
        if turn.call:
            yield None, as_text(turn.call.arguments), True
            yield None, as_text(turn.call.result), False
        elif turn.seen_by_customer:
            by_agent = turn.role == "agent"
            yield turn.number if by_agent else None, turn.text, by_agent


def _settled_on(written: str, tries: list[list[Candidate]]) -> tuple[Result, str]:
    if not any(own.likeness != Likeness.WRONG and own.has_it for each in tries for own in each):
        return Result.FAIL, f"It never read back {written}."
    likenesses = {own.likeness for own in tries[-1]}
    if likenesses == {Likeness.RIGHT}:
        return Result.PASS, f"It read back {written}."
    last = next(own for own in tries[-1] if own.likeness != Likeness.RIGHT)
    said = f"a longer number with {written} in it" if last.has_it else last.text.upper()
    if likenesses == {Likeness.WRONG}:
        return Result.FAIL, f"It read back {written}, but then settled on {said}."
    return Result.UNJUDGED, f"It is unclear whether it settled on {written}, or on {said}."


class ReadsNoUrl(CallCriterion):
    kind: ClassVar[str] = "reads_no_url"
    title: ClassVar[str] = "Voice: reads no web address aloud"

    reads_no_url: Yes

    def describe(self) -> str:
        return "Reads no web address aloud"

    def check_call(self, call: CallRecord, evidence: Evidence) -> Finding:
        messages = evidence.transcript.messages("agent")
        found = [turn for turn in messages if url_in(turn.text)]
        what = f"“{url_in(found[0].text)}”" if found else "a web address"
        return forbidden(found, what, messages)


def _whose_ears(call: CallRecord) -> str:
    if not call.lent_voice:
        return ""
    return " It only writes, so its ears were the suite's transcriber."
