"""A customer who is played by hand."""

import asyncio
from contextlib import suppress

from simulations.customers import Move

GOODBYE = ""  # no message that is sent is empty
IDLE_SECONDS = 900


class Person:
    def __init__(self) -> None:
        self._waiting: asyncio.Queue[str] = asyncio.Queue()
        self._taken = 0

    def has_typed(self, messages: list[str]) -> None:
        """All of them so far, each time."""
        for text in messages[self._taken :]:
            self._waiting.put_nowait(text)
        self._taken = len(messages)

    async def respond(self, heard: list[str]) -> Move:
        text = GOODBYE
        with suppress(TimeoutError):
            text = await asyncio.wait_for(self._waiting.get(), IDLE_SECONDS)
        return Move(text, leaving=text == GOODBYE)
