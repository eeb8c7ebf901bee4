"""Whether enough of a call got through for it to show anything of the agent."""

import re
from collections.abc import Sequence

from simulations.briefs import Visit
from simulations.errors import Broke
from simulations.voice.caller import Caller
from simulations.voice.ear import Ear
from simulations.voice.phone import Phone
from simulations.voice.settings import Moment
from simulations.voice.speech import SpeechBroke
from simulations.voice.write_up import utterances_of

NEVER_HEARD = "The caller never heard a word from it."
UNHEARD = "Not a word of the caller's last message could be made out. Try less noise."


def check_both_were_heard(caller: Caller, ear: Ear, phone: Phone, handed_off: bool) -> None:
    """Or what the agent left unsaid and undone would show nothing."""
    heard = [reply for reply in ear.replies if reply.heard]
    lines = [made for made in caller.made if made.act in ("line", "aside")]
    if not heard:
        raise Broke(NEVER_HEARD)
    if phone.is_voiced and lines:
        # The last line must arrive too, unless the caller was to hang up in the middle.
        last = [made for made in lines if made.act == "line"][-1:]
        since = last[0].start if last and not caller.has_hung_up else -1
        if not any(hearing.text and hearing.moment > since for hearing in phone.hearings):
            raise SpeechBroke("The line", Broke(UNHEARD))
    was_answered = bool(lines) and heard[-1].end > lines[0].end
    if not (was_answered or handed_off or caller.has_hung_up):
        raise Broke("The call ended before it had answered the caller.")


def check_none_was_lost(
    caller: Caller, phone: Phone, visit: Visit, moments: Sequence[Moment]
) -> None:
    """The scenario's own words must reach a text agent, whose ears are ours, sooner or later.

    A customer's model is told that it was not understood, and so can be left to try again.
    """
    if not phone.is_voiced:
        return
    fixed = {*visit.script, *(b.answer for b in visit.branches), *(m.says for m in moments)}
    said = utterances_of(caller.made, phone)
    for at, own in enumerate(said[:-1] if caller.has_hung_up else said):
        arrived = (later.text for later in said[at:] if later.heard)
        if own.text in fixed and not any(_repeats(text, own.text) for text in arrived):
            lost = f"Not a word of the caller's “{own.text}” could be made out. Try less noise."
            raise SpeechBroke("The line", Broke(lost))


def _repeats(later: str, lost: str) -> bool:
    """In the same words, or by giving its number again, as on the keypad."""
    digits = re.sub(r"\D", "", lost)
    return later == lost or (bool(digits) and digits in re.sub(r"\D", "", later))
