"""Who is the agent. What is not plain is asked, and what is inferred is said."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from simulations.files import Unreadable
from simulations.transcript_files.base import Choices, Log, LogLine, Part
from simulations.transcript_files.labelled import reads_as_a_phrase
from simulations.transcript_files.labels import part_named_by
from simulations.wording import some_of

NAMED_AT_MOST = 30
_SIDES: set[Part] = {"agent", "customer"}
_STAFF = re.compile(
    r"\b(support|team|lead|specialist|desk|service|care|manager|supervisor|advis[eo]r|assistant"
    r"|agent|bot|rep|department|staff|operator|engineer|technician|tier|success)\b",
    re.IGNORECASE,
)


@dataclass
class Speaker:
    name: str
    first_words: str
    messages: int = 0
    part: Part | None = None
    inferred: bool = False


def key_of(name: str) -> str:
    return " ".join(name.casefold().split())


class Speakers:
    """Those whose part the format itself does not state."""

    def __init__(self, logs: list[Log], choices: Choices, from_text: bool = False) -> None:
        self._by_key: dict[str, Speaker] = {}
        self._chosen = {key_of(name): part for name, part in choices.parts.items()}
        self.everyone = Counter(line.speaker for log in logs for line in log.lines if line.text)
        self._casts = [self._cast(log) for log in logs]
        self._doubt_names()
        for key, part in self._chosen.items():
            if key in self._by_key:
                self._by_key[key].part = part
        if from_text:
            self._infer_phrases()
        self._infer_the_other_side()
        for speaker in self.unsettled if choices.rest_are_customers else ():
            speaker.part, speaker.inferred = "customer", True

    @property
    def listed(self) -> list[Speaker]:
        return sorted(self._by_key.values(), key=lambda speaker: -speaker.messages)

    @property
    def unsettled(self) -> list[Speaker]:
        return [speaker for speaker in self.listed if speaker.part is None]

    def part_of(self, line: LogLine) -> Part:
        """Nothing that a person chooses makes a private note public."""
        key = key_of(line.speaker)
        if line.part in _SIDES:
            return self._chosen.get(key, line.part)
        if (part := line.part or self._by_key[key].part) is None:
            raise Unreadable(f"Say who {some([s.name for s in self.unsettled])} should count as.")
        return part

    def _cast(self, log: Log) -> list[Speaker]:
        cast = {}
        for line in log.lines:
            if line.part is None:
                if (speaker := self._by_key.get(key := key_of(line.speaker))) is None:
                    speaker = Speaker(line.speaker, line.text, part=part_named_by(line.speaker))
                    self._by_key[key] = speaker
                speaker.messages += 1
                cast[key] = speaker
        return list(cast.values())

    def _doubt_names(self) -> None:
        """Of "User 1" and "User 2", or "Customer" and "Human", one may well be the agent."""
        for cast in self._casts:
            for side in _SIDES:
                same = [speaker for speaker in cast if speaker.part == side]
                human = any(key_of(speaker.name) == "human" for speaker in same)
                for speaker in same if same[1:] and (human or same == cast) else ():
                    if key_of(speaker.name) not in _SIDES:
                        speaker.part = None

    def _infer_phrases(self) -> None:
        """Such as "Order number: 1042" within a message, once two others are talking."""
        for cast in self._casts:
            phrases = [s for s in cast if s.part is None and _is_no_speaker(s)]
            for speaker in phrases if len(cast) - len(phrases) >= 2 else ():
                speaker.part, speaker.inferred = "text", True

    def _infer_the_other_side(self) -> None:
        """Whoever is alone with the customer is the agent, and the other way round."""
        sides: dict[str, set[Part]] = defaultdict(set)
        for cast in self._casts:
            unknown = [speaker for speaker in cast if speaker.part is None]
            missing = _SIDES - {speaker.part for speaker in cast}
            if len(unknown) == len(missing) == 1:
                sides[key_of(unknown[0].name)] |= missing
        for key, possible in sides.items():
            if len(possible) == 1:
                self._by_key[key].part, self._by_key[key].inferred = possible.pop(), True


def _is_no_speaker(speaker: Speaker) -> bool:
    """If this is wrong, an agent's words count as the customer's, so any doubt is asked about."""
    once = speaker.messages == 1
    return once and reads_as_a_phrase(speaker.name) and not _STAFF.search(speaker.name)


def some(names: list[str]) -> str:
    return some_of([f"“{name}”" for name in names], NAMED_AT_MOST)
