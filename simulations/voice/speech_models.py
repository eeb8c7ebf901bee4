"""The endpoints that speak and transcribe, which are not priced by the token."""

from typing import Annotated

from simulations.model import Model
from simulations.spec import Ask
from simulations.spending import PRICES, Price, Spending

_WHY = "For costs and spending caps."


class _SpeechModel(Model):
    # Not asked for, and not used. Stored versions and snapshots hold them, and must still load.
    input_price: Price = None
    output_price: Price = None


class SynthesisModel(_SpeechModel):
    characters_price: Annotated[
        Price, Ask("Price of a million characters", _WHY, section=PRICES, folded=True)
    ] = None

    @property
    def has_prices(self) -> bool:
        return self.characters_price is not None

    def spending(self, sent: int, received: int = 0, calls: int = 1) -> Spending:
        """What is `sent` is counted in characters."""
        return Spending(calls, cost=sent * (self.characters_price or 0) / 1e6)


class TranscriptionModel(_SpeechModel):
    minute_price: Annotated[
        Price, Ask("Price of a minute of audio", _WHY, section=PRICES, folded=True)
    ] = None

    @property
    def has_prices(self) -> bool:
        return self.minute_price is not None

    def spending(self, sent: int, received: int = 0, calls: int = 1) -> Spending:
        """What is `sent` is counted in seconds."""
        return Spending(calls, cost=sent * (self.minute_price or 0) / 60)
