"""What model calls use and cost."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from simulations.spec import Ask, Spec

BYTES_PER_TOKEN = 4
PRICES = "Prices"
Price = Annotated[float | None, Field(ge=0, le=100_000)]


@dataclass(frozen=True, slots=True)
class Spending:
    calls: int = 0
    tokens: int = 0
    cost: float = 0  # of the calls to models that have prices

    def __add__(self, other: "Spending") -> "Spending":
        return Spending(
            self.calls + other.calls, self.tokens + other.tokens, self.cost + other.cost
        )


# Set for each attempt's task, so that a call made anywhere within it is charged to that attempt.
meter: ContextVar[Callable[[Spending], None] | None] = ContextVar("meter", default=None)


def spend(spending: Spending) -> None:
    if note := meter.get():
        note(spending)


class Priced(Spec):
    input_price: Annotated[
        Price,
        Ask(
            "Price of a million tokens in",
            "For costs and spending caps.",
            section=PRICES,
            folded=True,
        ),
    ] = None
    output_price: Annotated[
        Price,
        Ask("Price of a million tokens out", "In the same currency.", section=PRICES, folded=True),
    ] = None

    @property
    def has_prices(self) -> bool:
        return self.input_price is not None and self.output_price is not None

    def spending(self, sent: int, received: int = 0, calls: int = 1) -> Spending:
        """Both are counted in tokens."""
        cost = sent * (self.input_price or 0) + received * (self.output_price or 0)
        return Spending(calls, sent + received, cost / 1e6)

    def charge(self, reply: object, sent: int, received: int) -> None:
        spend(self.spending(*tokens_of(reply, sent, received)))


def tokens_of(reply: object, sent: int, received: int) -> tuple[int, int]:
    """In and out. Where the reply counts none, they are reckoned from the bytes."""
    usage = reply.get("usage") if isinstance(reply, dict) else None
    return (
        _counted(usage, "prompt_tokens", "input_tokens") or sent // BYTES_PER_TOKEN,
        _counted(usage, "completion_tokens", "output_tokens") or received // BYTES_PER_TOKEN,
    )


def _counted(usage: object, *names: str) -> int:
    counts = [usage.get(name) for name in names] if isinstance(usage, dict) else []
    return next((count for count in counts if isinstance(count, int) and 0 < count < 10**8), 0)
