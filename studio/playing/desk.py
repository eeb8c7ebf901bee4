"""A worker's dealings with the database. They all happen on one thread, off the event loop."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID, uuid4

from judging.engine import Attempt, Engine, past_cap
from judging.imported import ImportEngine
from judging.replay import ReplayEngine
from simulations.facilities import Facilities
from simulations.transcript import Ending, Transcript
from studio.hosting.health import workers_present
from studio.playing import leases
from studio.playing.finishing import settle_run, stop_run
from studio.playing.person import Person
from studio.playing.shares import OpenRun, by_workspace
from studio.review.replays import lines_to_resend
from studio.runs import stored
from studio.runs.lanes import Lane
from studio.runs.models import HELD, Conversation, Run, State
from studio.runs.plans import Plan, plan_of
from studio.workspaces.scope import inside
from studio.workspaces.secrets import vault_for

_OF_A_RUN = (
    "pk",
    "workspace_id",
    "concurrency",
    "agent_identity",
    "first_snapshot",
    "stopped_because",
    "spent",
    "spending_cap",
)


@dataclass(slots=True)
class Claim:
    """A conversation that this worker holds."""

    row: Conversation
    engine: Engine
    attempt: Attempt
    state: State


@dataclass
class News:
    claims: list[Claim] = field(default_factory=list)
    stops: list[tuple[Engine, str]] = field(default_factory=list)
    typed: dict[UUID, Any] = field(default_factory=dict)


class Desk:
    def __init__(self, lane: Lane, shared: Facilities) -> None:
        self.lease = uuid4()
        self._lane = lane
        self._shared = shared
        self._runs: dict[int, tuple[Plan, Engine]] = {}
        self._workers = 1

    def catch_up(self, room: int, freed: set[int] | None) -> News:
        """Claims from the runs in which slots were `freed`, or from every run if that is None."""
        if self._lane == Lane.TRIES:
            rows = leases.claim_tries(self.lease, room)
            told = _transcripts_of(rows)
            claims = [self._claim_of(row, told, *self._prepare(row)) for row in rows]
            chats = Conversation.everywhere.filter(lease=self.lease, state__in=HELD, run=None)
            return News(claims, typed=dict(chats.exclude(typed=None).values_list("pk", "typed")))
        runs = open_runs()
        news = News(stops=self._stops({run.pk: because for run, because in runs.items()}))
        if freed is None:
            self._workers = max(1, workers_present())
        for run, share in self._room_for(list(runs), room).items():
            if freed is not None and run.pk not in freed:
                continue
            rivals = run.rivals_among(runs)
            rows = leases.claim_from(run, rivals, self._lane, self.lease, share, self._workers)
            if rows and run.pk not in self._runs:
                self._runs[run.pk] = self._prepare(rows[0])
                if Conversation.everywhere.filter(run=run.pk, waits__len__gt=0).exists():
                    self._runs[run.pk][1].expect_answers()
            told, lost = _transcripts_of(rows), _lost_before(run, rows)
            for row in rows:
                news.claims.append(claim := self._claim_of(row, told, *self._runs[run.pk]))
                claim.attempt.lost_before = lost[row.position]
            if not rows and run.pk in self._runs:
                settle_run(run.pk)
        return news

    def _room_for(self, runs: list[OpenRun], room: int) -> dict[OpenRun, int]:
        """How many more of each run this worker may take."""
        capacity = self._lane.capacity
        if sum(run.concurrency for run in runs) <= capacity:
            return dict.fromkeys(runs, room)
        held = leases.held_by(self.lease)
        wants = {
            run: held[run.pk] + leases.unplayed(run, self._lane, run.concurrency - held[run.pk])
            for run in runs
        }
        owed = {run: max(0, n - held[run.pk]) for run, n in by_workspace(capacity, wants).items()}
        # A little beyond its capacity, so that a newcomer need not wait for others' to end.
        return by_workspace(max(0, room + capacity // 10), owed)

    def _stops(self, still_open: dict[int, str]) -> list[tuple[Engine, str]]:
        """A stop goes both ways: a person's reaches the engine, and a wrong key's the run."""
        stops = []
        for run_id, (_, engine) in list(self._runs.items()):
            if run_id not in still_open:
                del self._runs[run_id]
            elif because := still_open[run_id]:
                stops.append((engine, because))
            elif engine.stopped_because:
                stop_run(run_id, engine.stopped_because)
        return stops

    def _prepare(self, row: Conversation) -> tuple[Plan, Engine]:
        plan = plan_of(row.snapshot_id)
        with inside(row.workspace_id):
            vault = vault_for(plan.suite)
            if row.run_id is None and (lines := lines_to_resend(row)):
                return plan, ReplayEngine(plan.suite, self._shared, vault, lines)
            engine = ImportEngine if row.run and row.run.imported else Engine
            return plan, engine(plan.suite, self._shared, vault)

    def _claim_of(
        self, row: Conversation, told: dict[UUID, Transcript], plan: Plan, engine: Engine
    ) -> Claim:
        attempt = Attempt(str(row.pk), plan.case_of(row), row.attempt)
        if row.state == State.QUEUED:
            attempt.person = None if row.typed is None else Person()
            return Claim(row, engine, attempt, State.PLAYING)
        attempt.transcript = told[row.pk]
        return Claim(row, engine, attempt, State.JUDGING)


def open_runs() -> dict[OpenRun, str]:
    """The oldest first, each with why it is stopped, if it is."""
    found = {}
    rows = Run.everywhere.filter(finished_at=None).order_by("pk")
    for run in rows.values_list(*_OF_A_RUN, named=True):
        because = run.stopped_because
        # Each engine minds the cap too, but sees only its own worker's share of the spending.
        if not because and (because := past_cap(run.spent, run.spending_cap)):
            stop_run(run.pk, because)
        agent = "" if run.first_snapshot else run.agent_identity
        found[OpenRun(run.pk, run.workspace_id, run.concurrency, agent, bool(because))] = because
    return found


def _lost_before(run: OpenRun, rows: list[Conversation]) -> Counter[int]:
    """By each trial's position. First attempts, which are nearly all, cost no query."""
    again = [row.position for row in rows if row.attempt > 1]
    earlier = Conversation.everywhere.filter(run=run.pk, position__in=again, replaced=True)
    return Counter(earlier.filter(ending=Ending.WORKER_LOST).values_list("position", flat=True))


def _transcripts_of(rows: list[Conversation]) -> dict[UUID, Transcript]:
    """Of those that are only to be judged, all at once."""
    played = [row.pk for row in rows if row.state != State.QUEUED]
    return stored.read_transcripts(Conversation.everywhere.filter(pk__in=played)) if played else {}
