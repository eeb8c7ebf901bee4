"""Conversations, their verdicts, and reviews of those."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from ninja import Query
from ninja.errors import HttpError

from judging.outcomes import Outcome
from judging.verdicts import Result, Severity
from simulations.spec import Name, OptionalName, Spec, Text
from simulations.transcript import Handoff, Turn
from simulations.voice.record import CallRecord
from studio.api.access import ApiRequest, link
from studio.api.finding import conversation_at, run_at
from studio.api.models import Scope
from studio.api.operations import Area
from studio.api.paging import Page, Paging
from studio.review import actions
from studio.review import models as reviews
from studio.review.standing import Reviewed, standing_of
from studio.runs import models
from studio.runs.stored import read_transcript

area = Area("Conversations")
_VERDICT = "/conversations/{id}/verdicts/{criterion}"
_COLUMNS = ("journey", "scenario", "persona", "channel", "trial", "attempt", "extra", "replaced")


@dataclass(frozen=True)
class ListedConversation:
    id: UUID
    run: int | None
    url: str
    journey: str
    scenario: str
    persona: str
    channel: str
    trial: int
    attempt: int
    extra: bool
    replaced: bool
    state: str
    outcome: Outcome | None
    ending: str
    problem: str


@dataclass(frozen=True)
class Review:
    criterion: str
    action: str
    result: str
    reason: str
    author: str
    created_at: datetime


@dataclass(frozen=True)
class Verdict:
    criterion: str  # its version, by which a review names it
    label: str
    severity: Severity
    result: Result  # after any override
    original_result: Result
    reason: str
    turns: list[int]
    in_conflict: bool
    reviews: list[Review]  # those that stand


@dataclass(frozen=True)
class Conversation(ListedConversation):
    turns: list[Turn]
    verdicts: list[Verdict]
    customer_audit: Verdict | None
    handoffs: list[Handoff]
    sandbox_changes: dict[str, Any]
    call: CallRecord | None  # its timing, and what each side heard


class ConversationQuery(Paging):
    outcome: Outcome | None = None
    scenario: OptionalName = ""
    replaced: bool | None = None


class Override(Spec):
    result: Result
    reason: Text


@area.operation("GET /runs/{id}/conversations", Scope.READ, gives=Page[ListedConversation])
def list_conversations(
    request: ApiRequest, id: int, query: Query[ConversationQuery]
) -> Page[ListedConversation]:
    """Every attempt, in the order of the run's trials."""
    rows = run_at(id).conversations.filter(**query.filters()).defer("details")
    ordered = rows.order_by("position", "attempt")
    return query.of(ordered, lambda page: (_listed(request, row) for row in page))


@area.operation("GET /conversations/{id}", Scope.READ, gives=Conversation)
def get_conversation(request: ApiRequest, id: UUID) -> Conversation:
    row = conversation_at(id)
    transcript, standing = read_transcript(row), standing_of(row)
    return Conversation(
        **vars(_listed(request, row)),
        turns=transcript.turns,
        verdicts=[_verdict(reviewed) for reviewed in standing.verdicts] if standing else [],
        customer_audit=_verdict(standing.audit) if standing and standing.audit else None,
        handoffs=transcript.handoffs,
        sandbox_changes=transcript.sandbox_changes,
        call=transcript.voice,
    )


@area.operation("GET /conversations/{id}/reviews", Scope.READ, gives=Page[Review])
def list_reviews(request: ApiRequest, id: UUID, query: Query[Paging]) -> Page[Review]:
    """The oldest first."""
    rows = conversation_at(id).reviews.select_related("author").order_by("pk")
    return query.of(rows, lambda page: map(_review, page))


@area.operation(f"POST {_VERDICT}/override", Scope.REVIEW, takes=Override, gives=Conversation)
def override_verdict(
    request: ApiRequest, id: UUID, criterion: Name, body: Override
) -> Conversation:
    """In the name of the token's maker. The original verdict stays."""
    return _after(actions.override_verdict, request, id, criterion, body.result, body.reason)


@area.operation(f"POST {_VERDICT}/agree", Scope.REVIEW, gives=Conversation)
def agree_with_verdict(request: ApiRequest, id: UUID, criterion: Name) -> Conversation:
    return _after(actions.agree, request, id, criterion)


@area.operation(f"POST {_VERDICT}/settle", Scope.REVIEW, takes=Override, gives=Conversation)
def settle_conflict(request: ApiRequest, id: UUID, criterion: Name, body: Override) -> Conversation:
    """Where reviewers disagree."""
    return _after(actions.settle_conflict, request, id, criterion, body.result, body.reason)


@area.operation(f"POST {_VERDICT}/undo", Scope.REVIEW, gives=Conversation)
def undo_review(request: ApiRequest, id: UUID, criterion: Name) -> Conversation:
    """Takes back the review of the token's maker."""
    return _after(actions.take_back_review, request, id, criterion)


def _after(
    action: Callable[..., None], request: ApiRequest, id: UUID, criterion: str, *given: object
) -> Conversation:
    row = conversation_at(id)
    if request.auth.user is None:
        raise HttpError(403, "A review is a person's. Use a token that one made in the browser.")
    action(row, criterion, request.auth.user, *given)
    return get_conversation(request, id)


def _listed(request: ApiRequest, row: models.Conversation) -> ListedConversation:
    return ListedConversation(
        id=row.pk,
        run=row.run_id,
        url=link(request, row.get_absolute_url()),
        outcome=Outcome(row.outcome) if row.outcome else None,
        **{name: getattr(row, name) for name in (*_COLUMNS, "state", "ending", "problem")},
    )


def _verdict(reviewed: Reviewed) -> Verdict:
    original = reviewed.verdict
    return Verdict(
        criterion=original.criterion,
        label=original.label,
        severity=original.severity,
        result=reviewed.result,
        original_result=original.result,
        reason=original.reason,
        turns=list(original.turns),
        in_conflict=reviewed.opinions.in_conflict,
        reviews=[_review(row) for row in reviewed.opinions.reviews],
    )


def _review(row: reviews.Review) -> Review:
    return Review(
        row.criterion, row.action, row.result, row.reason, str(row.author), row.created_at
    )
