"""A reply that comes in pieces: server-sent events, lines of JSON, or a socket's frames."""

import codecs
import io
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from typing import Any, Self

from simulations.errors import Broke
from simulations.outbound.client import Incoming, read_json

MOST_PIECES = 50_000
DONE = "[DONE]"
_STREAMS = ("event-stream", "ndjson", "jsonl", "json-lines", "json-seq", "stream+json")


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    document: Any  # the text itself, where that is not JSON
    name: str = ""  # of a server-sent event

    @classmethod
    def of(cls, text: str, name: str = "") -> Self:
        try:
            is_json = text.lstrip().startswith(("{", "[", '"'))
            return cls(text, read_json(text.encode()) if is_json else text, name)
        except Broke:
            return cls(text, text, name)

    def is_a(self, kind: str) -> bool:
        fields = self.document if isinstance(self.document, dict) else {}
        return kind in (self.name, self.text, fields.get("type"), fields.get("event"))

    def check(self) -> None:
        """A good status is no proof of success: a stream's is sent before its body."""
        if self.is_a("error") or (isinstance(self.document, dict) and self.document.get("error")):
            raise Broke(f"It reported an error: {self.text}")
        if self.document is self.text and self.text.lstrip().startswith("{"):
            raise Broke(f"A piece of its reply is not JSON: {self.text}")


def is_stream(media_type: str) -> bool:
    return any(mark in media_type for mark in _STREAMS)


def check_count(pieces: int) -> None:
    if pieces > MOST_PIECES:
        raise Broke(f"Its reply had not ended after {MOST_PIECES:,} pieces.")


def text_decoder() -> io.IncrementalNewlineDecoder:
    return io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8-sig")("replace"), True)


class Splitter:
    """Reads both formats at once, since Rasa labels plain lines of JSON as an event stream."""

    def __init__(self) -> None:
        self._decoder = text_decoder()
        self._line: list[str] = []
        self._data: list[str] = []
        self._name = ""

    def feed(self, chunk: bytes, final: bool = False) -> Iterator[Piece]:
        text = self._decoder.decode(chunk, final)
        *ends, rest = (f"{text}\n\n" if final else text).split("\n")
        for end in ends:
            line, self._line = "".join([*self._line, end]), []
            if piece := self._read(line):
                yield piece
        self._line.append(rest)

    def _read(self, line: str) -> Piece | None:
        field, _, value = line.partition(":")
        if not line:
            data, name, self._data, self._name = self._data, self._name, [], ""
            return Piece.of("\n".join(data), name) if data or name else None
        if field == "data":
            self._data.append(value.removeprefix(" "))
        elif field == "event":
            self._name = value.strip()
        elif field not in ("", "id", "retry"):
            return Piece.of(line.removeprefix("\x1e"))
        return None


async def pieces_of(incoming: Incoming) -> AsyncIterator[Piece]:
    """Up to and including any [DONE], after which some servers leave the connection open."""
    splitter, count = Splitter(), 0
    async for chunk in incoming.chunks():
        for piece in splitter.feed(chunk):
            check_count(count := count + 1)
            yield piece
            if piece.text == DONE:
                return
    for piece in splitter.feed(b"", final=True):
        yield piece
