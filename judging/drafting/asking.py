"""Putting the parts to the model."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from judging.drafting.prompt import DraftRequest
from judging.drafting.replies import Reply, read_reply
from judging.drafting.sifting import Drafted, Known, Sifter
from simulations.errors import Broke, Halt, Unsent
from simulations.gathering import gathered
from simulations.model import ModelClient
from simulations.secrets import Vault

AT_ONCE = 4
CUT_OFF = "The model's reply was cut off, so the last rules of this part may have no scenarios."


@dataclass(frozen=True)
class DraftResponse:
    question: DraftRequest
    reply: Reply | None
    notes: list[str] = field(default_factory=list)

    def sifted(self, known: Known) -> tuple[list[Drafted], list[str]]:
        sifter = Sifter(self.question, known)
        if self.reply:
            sifter.sift(self.reply)
        return sifter.drafts, list(dict.fromkeys([*self.notes, *sifter.notes]))


async def ask(question: DraftRequest, client: ModelClient, vault: Vault) -> DraftResponse:
    """Raises only what would befall every other part too."""
    try:
        completion = await client.complete_json(question.messages(), question.schema())
        reply = read_reply(completion.text, completion.cut_off)
        scrubbed = Reply.model_validate(vault.scrub(reply.model_dump()))
    except (Halt, Unsent) as error:
        raise Broke(f"The model cannot be used. {vault.scrub(str(error))}") from None
    except Broke as error:
        return DraftResponse(question, None, [vault.scrub(str(error))[:600]])
    return DraftResponse(question, scrubbed, [CUT_OFF] if completion.cut_off else [])


async def ask_each(
    count: int,
    question: Callable[[int], DraftRequest | None],
    keep: Callable[[int, DraftResponse], None],
    client: ModelClient,
    vault: Vault,
) -> None:
    """Answers are kept in order, so a journey's steps are too.

    Both callbacks may block. A part whose question is None is passed over.
    """
    turns = [asyncio.Event() for _ in range(count + 1)]
    turns[0].set()

    async def one(number: int) -> None:
        asked = await asyncio.to_thread(question, number)
        try:
            answer = await ask(asked, client, vault) if asked else None
        except Broke:  # it waits its turn too, so that the answers before it are not lost
            await turns[number].wait()
            raise
        await turns[number].wait()
        if answer:
            await asyncio.to_thread(keep, number, answer)
        turns[number + 1].set()

    await gathered(one, range(count), AT_ONCE)
