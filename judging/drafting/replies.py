"""The model's reply. Each draft in it is read alone, so that a bad one spoils no other."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, JsonValue
from pydantic_core import from_json

from simulations.errors import Broke
from simulations.spec import Name, OptionalText, Text


class Dropped(Exception):
    """Why a draft is not offered, for the person who asked for it."""


def _filled(given: Any) -> list[Any]:
    listed = given if isinstance(given, list) else [given]
    return [item for item in listed if item is not None and str(item).strip()]


Filled = BeforeValidator(_filled)
Texts = Annotated[list[Text], Filled]


class Written(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class FieldChange(Written):
    field: Name
    value: JsonValue


class UsedRecord(Written):
    collection: Name
    key: Name
    changes: Annotated[list[FieldChange], Filled] = []


class SaidScenario(Written):
    name: Text
    goal: Text
    knows: Texts = []
    does_not_know: Texts = []
    has_wrong: Texts = []
    records: Annotated[list[UsedRecord], Filled] = []
    calls: Texts = []
    never_calls: Texts = []
    steps: Annotated[list[int], Filled] = []
    as_persona: bool | None = False
    criteria: Texts = []


class SaidGuardrail(Written):
    quote: OptionalText = ""
    criterion: Text


class SaidJourney(Written):
    quote: OptionalText = ""
    name: Name
    goal: OptionalText = ""
    steps: Texts = []
    guardrails: Annotated[list[Any], Filled] = []


class Reply(Written):
    journey: Any = None
    persona: Any = None
    rules: Annotated[list[dict[str, Any]], Filled]


def read_reply(text: str, cut_off: bool) -> Reply:
    """Of one that was cut off, what came before the cut."""
    end = None if cut_off else text.rfind("}") + 1
    try:
        found = from_json(text[text.find("{") : end], allow_partial=cut_off, allow_inf_nan=False)
        return Reply.model_validate(found)
    except ValueError:
        cause = "was cut off before its first scenario" if cut_off else "could not be read"
        raise Broke(f"The model's reply {cause}. Try again, or use a stronger model.") from None
