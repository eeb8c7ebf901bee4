"""What the viewer draws of a call."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from statistics import median

from simulations.transcript import Transcript
from simulations.voice import measures
from simulations.voice.record import CallRecord, Span
from simulations.voice.words import KEYS, words_in

LONG_SILENCE = 2.0  # seconds, from which one is marked
MARKS = {
    "interruption": "Interruption",
    "mm-hm": "“Mm-hm”",
    "over": "Agent talks over",
    "silence": "Silence",
    "keys": "Keys",
    "tool": "Tool call",
}


@dataclass(frozen=True)
class WaveformMark:
    kind: str
    title: str
    start: float
    left: str
    width: str


@dataclass(frozen=True)
class Note:
    turn: int
    label: str
    text: str
    differs: bool = False


class Player:
    def __init__(self, transcript: Transcript, call: CallRecord, language: str) -> None:
        self.call = call
        self._turns = {turn.number: turn for turn in transcript.turns}
        self._language = language

    @property
    def waveforms(self) -> list[tuple[str, str]]:
        """Each side's outline, in a box that is 100 high and as wide as there are peaks."""
        outlines = []
        for side in self.call.peaks:
            heights = list(enumerate(max(0.4, round(peak / 5.1)) for peak in bytes.fromhex(side)))
            above = [f"{x},{50 - height}" for x, height in heights]
            outlines.append(" ".join(above + [f"{x},{50 + h}" for x, h in reversed(heights)]))
        return list(zip(("customer", "agent"), outlines, strict=True))

    @property
    def width(self) -> int:
        return len(self.call.peaks[0]) // 2 - 1

    @cached_property
    def marks(self) -> list[WaveformMark]:
        seconds = self.call.seconds
        return [
            WaveformMark(
                kind, title, at.start, f"{at.start / seconds:.2%}", f"{at.seconds / seconds:.2%}"
            )
            for kind, title, at in self._marks()
        ]

    @property
    def legend(self) -> dict[str, str]:
        return {
            kind: name for kind, name in MARKS.items() if any(m.kind == kind for m in self.marks)
        }

    def _marks(self) -> Iterator[tuple[str, str, Span]]:
        call = self.call
        for silence in measures.dead_air(call):
            if silence.value >= LONG_SILENCE:
                yield "silence", f"Silence for {silence.value:.1f} s", silence.at
        for stop in measures.yields(call):
            yield "interruption", f"Interrupted. Silent after {stop.value:.1f} s", stop.at
        for over in measures.talk_overs(call):
            yield "over", f"The agent talks over the caller for {over.value:.1f} s", over.at
        for own in call.utterances:
            if own.act == "mm_hm":
                yield "mm-hm", "The caller says “mm-hm”", own
            elif keys := KEYS.findall(own.text):
                yield "keys", f"Keys: {' '.join(keys).strip()}", own
        for turn in self._turns.values():
            if turn.call:
                yield "tool", f"Tool call: {turn.call.name}", Span(turn.started, turn.started)

    @cached_property
    def notes(self) -> list[Note]:
        """What was heard, beside what was said."""
        call = self.call
        own = [u for u in call.utterances if u.act != "mm_hm" and u.heard is not None]
        notes = [self._heard(u.turn, "The agent heard", u.heard or "") for u in own]
        for reply in call.replies:
            said = self._turns[reply.turn].text
            if reply.heard != said or reply.written is not None:  # else its words are that hearing
                notes.append(self._heard(reply.turn, "The caller heard", reply.heard))
            if reply.written == "":
                notes.append(Note(reply.turn, "A stock phrase of Greenroom's voice", ""))
            elif reply.written and reply.written.split() != said.split():
                notes.append(Note(reply.turn, "The agent wrote", reply.written))
        return notes

    def _heard(self, turn: int, label: str, heard: str) -> Note:
        said = KEYS.sub(r" \1 ", self._turns[turn].text)
        differs = words_in(said, self._language) != words_in(heard, self._language)
        return (
            Note(turn, label, heard or "nothing", True)
            if differs
            else Note(turn, f"{label} every word", "")
        )

    @property
    def figures(self) -> dict[str, str]:
        call, texts = self.call, {number: turn.text for number, turn in self._turns.items()}
        waits = [measurement.value for measurement in measures.latencies(call)]
        stops = [
            measurement.value for measurement in measures.yields(call) if not measurement.at_least
        ]
        silences = [measurement.value for measurement in measures.dead_air(call)]
        rate, errors = (
            measures.speaking_rate(call, texts),
            measures.word_errors(call, self._language),
        )
        figures = {
            "Answers after": waits and f"{median(waits):.2f} s, at worst {max(waits):.2f} s",
            "Stops when interrupted": stops and f"after {max(stops):.2f} s",
            "Talks over the caller": f"{len(measures.talk_overs(call))}×",
            "Longest silence": silences and f"{max(silences):.1f} s",
            "Pace": rate and f"{rate:.0f} words a minute",
            "Words misheard": errors and f"{errors[0]:.0%}",
        }
        return {name: figure for name, figure in figures.items() if isinstance(figure, str)}
