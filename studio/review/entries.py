"""Conversations of the queue as a list shows them, in as many queries for fifty as for one."""

from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

from simulations.personas import NEUTRAL, SCRIPTED
from studio.review.filters import IS_DONE
from studio.review.queue import Listed, QueueKind
from studio.review.search import Hit, hits_in
from studio.review.watching import watchers_of
from studio.runs.models import Conversation, Snapshot, Verdict
from studio.workspaces.models import User

_HEADINGS = {
    QueueKind.CONFLICT: "Reviewers disagree",
    QueueKind.INVALID: "The simulated customer broke its brief",
    QueueKind.UNJUDGED: "A person must decide",
    QueueKind.ERROR: "Something broke",
    QueueKind.SPOT_CHECK: "Passes, drawn at random",
    QueueKind.PASSED: "Other passes",
}


@dataclass(frozen=True)
class Heading:
    kind: QueueKind
    criterion: str
    label: str

    @property
    def badge(self) -> str:
        return "disputed" if self.kind == QueueKind.CONFLICT else self.kind.name.lower()

    @property
    def word(self) -> str:
        return self.kind.name.replace("_", " ").capitalize()


@dataclass(frozen=True)
class Entry:
    conversation: Conversation
    heading: Heading
    scenario: str
    persona: str
    watchers: list[User]
    hit: Hit | None


def entries_of(listed: list[Listed], user: User, sought: str = "") -> list[Entry]:
    ids = [one.pk for one in listed]
    rows = Conversation.objects.select_related("run", "ticket__assignee").annotate(is_done=IS_DONE)
    rows = rows.defer("run__versions", "run__held_to", "run__summary", "run__journeys")
    found, labels, watchers = rows.in_bulk(ids), labels_in(ids), watchers_of(ids, user)
    hits = hits_in(ids, sought) if sought else {}
    return [
        Entry(
            found[pk],
            Heading(kind, criterion, labels.get(criterion) or _HEADINGS.get(kind, "Failed")),
            scenario_name(found[pk]),
            _names_in(found[pk].snapshot_id)[found[pk].persona],
            watchers[pk],
            hits.get(pk),
        )
        for pk, kind, criterion in listed
    ]


def labels_in(conversations: list[UUID]) -> dict[str, str]:
    verdicts = Verdict.objects.filter(judging__conversation__in=conversations)
    return dict(verdicts.order_by().values_list("criterion", "label").distinct())


def scenario_name(row: Conversation) -> str:
    if row.run and row.run.imported:
        return str(row.details["opening"]["title"])
    return _names_in(row.snapshot_id)[row.journey, row.scenario]


@lru_cache(maxsize=256)
def _names_in(snapshot_id: UUID) -> dict[str | tuple[str, str], str]:
    """Of personas by key, and of scenarios by journey and key. A plan would cost far more."""
    content = Snapshot.objects.get(pk=snapshot_id).content
    personas = [NEUTRAL.content(), SCRIPTED.content(), *content["personas"]]
    return {own["key"]: own["name"] for own in personas} | {
        (journey["key"], own["key"]): own["name"]
        for journey in content["journeys"]
        for own in journey["scenarios"]
    }
