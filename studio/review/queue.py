"""The order of the queue. Each question about it takes one pass over what it holds."""

from contextlib import nullcontext
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple
from uuid import UUID

from django.db import connection
from django.db.models import Case, F, Q, QuerySet, TextField, Value, When
from django.db.models.expressions import RawSQL
from django.db.models.functions import Coalesce

from judging.outcomes import Outcome
from judging.reviews import CUSTOMER
from studio.review.filters import Filters
from studio.review.search import through_the_index
from studio.review.watching import others_watching
from studio.runs.models import Conversation
from studio.workspaces.models import User
from studio.workspaces.scope import current_workspace_id

MOST_COUNTED = 99  # for the menu, which every page draws
BEFORE, AFTER = 3, 12


class QueueKind(IntEnum):
    """Why a conversation is there, the most pressing first."""

    CRITICAL = 0
    FAILED = 1
    CONFLICT = 2
    INVALID = 3
    UNJUDGED = 4
    ERROR = 5
    SPOT_CHECK = 6
    PASSED = 7


class Listed(NamedTuple):
    pk: UUID
    kind: QueueKind
    criterion: str  # that it is listed under, if any


@dataclass(frozen=True)
class QueueGroup:
    kind: QueueKind
    criterion: str
    size: int
    example: UUID


@dataclass(frozen=True)
class QueuePlace:
    """Where a conversation stands, or would stand if it were in the queue."""

    key: str
    ahead: int
    total: int
    around: list[Listed]

    @property
    def before(self) -> int:
        """How many of those around it come first."""
        return min(self.ahead, BEFORE)


_KIND = Case(
    When(in_conflict=True, then=QueueKind.CONFLICT.value),
    When(critical=True, then=QueueKind.CRITICAL.value),
    When(outcome=Outcome.FAILED, then=QueueKind.FAILED.value),
    When(outcome=Outcome.INVALID, then=QueueKind.INVALID.value),
    When(Q(outcome=Outcome.UNJUDGED) | Q(ticket__split=True), then=QueueKind.UNJUDGED.value),
    When(outcome=Outcome.ERROR, then=QueueKind.ERROR.value),
    When(ticket__spot_check=True, then=QueueKind.SPOT_CHECK.value),
    default=QueueKind.PASSED.value,
)
# Text that sorts as the queue does, so that "the next" means something after this one has left.
_KEY = """(kind || criterion || ' ' || 2000000000 - coalesce(run_id, 0) || 2000000000 + position
           || id) COLLATE "C" """
_ORDER = 'kind, criterion COLLATE "C", coalesce(run_id, 0) DESC, position, id'


# A row does not say which of its failures is the critical one. That is read from the verdicts of
# one row for each set of failures: reading every row's took nine tenths of the queue's time.
_GRAVEST_OF_SEVERAL = """
    SELECT failed FROM unnest(failed_criteria) WITH ORDINALITY AS own (failed, number)
    WHERE failed = ANY(runs_conversation.unmet)
    ORDER BY critical AND failed = ANY(ARRAY(
        SELECT DISTINCT criterion
        FROM runs_verdict JOIN runs_judging ON runs_judging.id = judging_id
        WHERE severity = 'critical' AND conversation_id = ANY(ARRAY(
            SELECT min(id::text)::uuid FROM runs_conversation
            WHERE workspace_id = %s AND outcome = 'failed' AND critical
              AND cardinality(failed_criteria) > 1
            GROUP BY failed_criteria)))) DESC, number
    LIMIT 1"""


def _gravest_criterion() -> Case:
    first = F("failed_criteria__0")
    return Case(
        When(in_conflict=True, then=Value("")),
        When(outcome=Outcome.INVALID, then=Value(CUSTOMER)),
        When(outcome=Outcome.UNJUDGED, then=Coalesce(F("unmet__0"), Value(""))),
        When(~Q(outcome=Outcome.FAILED), then=Value("")),
        When(Q(failed_criteria__len=1) | Q(critical=False, unmet__0=first), then=first),
        default=RawSQL(_GRAVEST_OF_SEVERAL, [current_workspace_id()]),
        output_field=TextField(),
    )


class Queue:
    def __init__(self, filters: Filters, user: User) -> None:
        self.filters = filters
        self._user = user

    def count_for_menu(self) -> int:
        """Ordered as the index is. Otherwise the limit tempts PostgreSQL to read every row."""
        by_outcome, by_ticket = (part.values("pk") for part in self._parts())
        first, second = (p[: MOST_COUNTED + 1] for p in (by_outcome.order_by("run"), by_ticket))
        return len(first.union(second, all=True))

    def page(self, number: int, size: int) -> tuple[list[QueueGroup], list[Listed]]:
        """The last page stands in for any later one: the queue shrinks while it is reviewed."""
        rows = self._ask(
            f"""(SELECT (array_agg(id))[1], kind, criterion, count(*) FROM queue
                 GROUP BY kind, criterion ORDER BY kind, criterion COLLATE "C")
                UNION ALL
                (SELECT id, kind, criterion, 0 FROM queue ORDER BY {_ORDER} LIMIT {size}
                 OFFSET {size} * (SELECT least(%s, greatest(count(*) - 1, 0) / {size}) FROM queue))
             """,
            number - 1,
        )
        groups = [
            QueueGroup(QueueKind(kind), criterion, n, pk) for pk, kind, criterion, n in rows if n
        ]
        return groups, [Listed(pk, QueueKind(kind), c) for pk, kind, c, n in rows if not n]

    def everything(self) -> list[Listed]:
        rows = self._ask("SELECT id, kind, criterion FROM queue")
        return [Listed(pk, QueueKind(kind), criterion) for pk, kind, criterion in rows]

    def place_of(self, conversation: Conversation) -> QueuePlace:
        own = self.only([conversation.pk])
        key = own._ask(f"SELECT {_KEY} FROM queue")[0][0]
        rows = self._ask(
            f""", keyed AS (SELECT *, {_KEY} AS key FROM queue)
                SELECT (SELECT count(*) FROM keyed WHERE key < %s), (SELECT count(*) FROM keyed),
                       id, kind, criterion
                FROM ((SELECT * FROM keyed WHERE key < %s ORDER BY key DESC LIMIT {BEFORE})
                      UNION ALL
                      (SELECT * FROM keyed WHERE key >= %s ORDER BY key LIMIT {AFTER})) AS around
                ORDER BY key""",
            *[key] * 3,
        )
        around = [Listed(pk, QueueKind(kind), criterion) for _, _, pk, kind, criterion in rows]
        ahead, total = rows[0][:2] if rows else (0, 0)
        return QueuePlace(key, ahead, total, around)

    def next_after(self, key: str, but: UUID) -> UUID | None:
        """Round to the start if need be, and past any that a colleague has open or was given."""
        taken = set(others_watching(self._user).values_list("conversation", flat=True))
        rows = self._ask(
            f"""SELECT id FROM queue WHERE id <> %s
                ORDER BY id = ANY(%s) OR coalesce(assignee <> %s, false), {_KEY} < %s, {_ORDER}
                LIMIT 1""",
            but,
            list(taken),
            self._user.pk,
            key,
        )
        return rows[0][0] if rows else None

    def only(self, conversations: list[UUID]) -> "Queue":
        """Just these, whether or not the filters would let them through."""
        return _Chosen(self.filters, self._user, conversations)

    def _parts(self) -> list[QuerySet[Conversation]]:
        return self.filters.parts(self._user)

    def _ask(self, question: str, *arguments: Any) -> list[tuple[Any, ...]]:
        chosen = self.filters.criterion
        criterion = Value(chosen, TextField()) if chosen else _gravest_criterion()
        columns = {"kind": _KIND, "criterion": criterion, "assignee": F("ticket__assignee")}
        parts = [
            part.values("id", "run_id", "position", **columns).query.sql_with_params()
            for part in self._parts()
        ]
        rows = " UNION ALL ".join(sql for sql, _ in parts)
        with (
            through_the_index() if self.filters.q else nullcontext(),
            connection.cursor() as cursor,
        ):
            cursor.execute(
                f"WITH queue AS MATERIALIZED ({rows}) {question}",
                [*(value for _, values in parts for value in values), *arguments],
            )
            return list(cursor.fetchall())


class _Chosen(Queue):
    def __init__(self, filters: Filters, user: User, conversations: list[UUID]) -> None:
        super().__init__(filters, user)
        self._conversations = conversations

    def _parts(self) -> list[QuerySet[Conversation]]:
        return [Conversation.objects.filter(pk__in=self._conversations)]
