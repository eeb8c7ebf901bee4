"""The rows that a request names."""

from uuid import UUID

from ninja.errors import HttpError

from studio.api.operations import found
from studio.authoring.models import Item
from studio.runs.models import Conversation, Run


def run_at(id: int) -> Run:
    return found(Run.objects.filter(pk=id).defer("versions"), f"run with the id {id}")


def conversation_at(id: UUID) -> Conversation:
    return found(Conversation.objects.filter(pk=id), f"conversation with the id {id}")


def item_at(kind: str, key: str) -> Item:
    return found(Item.objects.filter(kind=kind, key=key), f"{kind} with the key “{key}”")


def item_called(kind: str, given: str, missing: int = 422) -> Item:
    """By its key, or else by its name in any letter case."""
    active = Item.objects.filter(kind=kind, archived=False).order_by("key")
    fitting = list(active.filter(key=given) or active.filter(name__iexact=given))
    if not fitting:
        raise HttpError(missing, f"No {kind} has the key or name “{given}”, or it is archived.")
    if len(fitting) > 1:
        keys = ", ".join(item.key for item in fitting)
        raise HttpError(422, f"More than one {kind} is named “{given}”. Give one's key: {keys}.")
    return fitting[0]
