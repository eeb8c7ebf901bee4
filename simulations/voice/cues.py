"""What a caller brings to a call: its patience, and the moments that it is to act on."""

from collections.abc import Sequence
from typing import NamedTuple

from simulations.voice import words
from simulations.voice.mouth import Mouth, Prepared
from simulations.voice.settings import Moment

ANY_ANSWER = -1


class Patience(NamedTuple):
    pause: float  # in the agent's speech, after which the caller takes its turn
    silence: float  # after which it asks whether anyone is there
    speech: float | None  # after which it cuts in


PATIENCE = {
    "low": Patience(0.8, 6, 12),
    "medium": Patience(1.0, 10, None),
    "high": Patience(1.5, 15, None),
}


class Cue(NamedTuple):
    moment: Moment
    prepared: Prepared | None


async def cues_for(
    moments: Sequence[Moment], patience: Patience, stock: words.Stock, mouth: Mouth
) -> list[Cue]:
    """Their sounds are made before the call, so that each comes on time."""
    if patience.speech:  # at whichever answer goes on for too long
        impatient = Moment(does="interrupts", seconds=patience.speech, says=stock.be_brief)
        moments = [*moments, impatient.model_copy(update={"answer": ANY_ANSWER})]
    texts = {"interrupts": stock.wait, "says_mm_hm": words.MM_HM}
    return [
        Cue(m, await mouth.prepare(m.says or texts[m.does]) if m.does in texts else None)
        for m in moments
    ]
