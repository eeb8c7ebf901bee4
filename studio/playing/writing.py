"""Writing a batch of progress, in one transaction, for the conversations still held."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID, uuid4

from django.db.models import F

from judging import verdicts
from simulations.spending import Spending
from simulations.transcript import Transcript
from studio.playing import leases
from studio.runs import stored
from studio.runs.bulk import Row, insert_rows, update_rows
from studio.runs.models import Conversation, Run, State, Turn
from studio.runs.plans import cell_of


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """How far a conversation had got when the batch was taken. It goes on while that is written."""

    row: Conversation
    transcript: Transcript
    judging: verdicts.Judging
    state: State
    replaced: bool
    spending: Spending


def write(batch: list[Checkpoint], lease: UUID, renewing: bool) -> set[UUID]:
    """Returns the conversations that were written. Another worker has taken any others."""
    with leases.brief_transaction():
        stored_turns = leases.lock_still_held((p.row.pk for p in batch), lease)
        held = [p for p in batch if p.row.pk in stored_turns]
        insert_rows(Turn, (row for p in held for row in _turns(p, stored_turns[p.row.pk])))
        for state in (State.PLAYING, State.JUDGING, State.DONE):
            update_rows(Conversation, [_columns(p) for p in held if p.state == state])
        done = [p for p in held if p.state == State.DONE]
        for checkpoint in done:
            checkpoint.row.ending = checkpoint.transcript.ending.value
        stored.add_judgings([(p.row, p.judging) for p in done])
        insert_rows(Conversation, (_replacement(p.row) for p in done if p.replaced))
        _charge(done)
        if renewing:
            leases.renew(stored_turns)
    return set(stored_turns)


def _charge(done: list[Checkpoint]) -> None:
    costs: dict[int, float] = defaultdict(float)
    for checkpoint in done:
        if checkpoint.row.run_id and checkpoint.spending.cost:
            costs[checkpoint.row.run_id] += checkpoint.spending.cost
    for run_id in sorted(costs):  # in one order, so that two workers cannot deadlock
        Run.everywhere.filter(pk=run_id).update(spent=F("spent") + costs[run_id])


def _turns(checkpoint: Checkpoint, already: int) -> Iterator[Row]:
    place = {"workspace_id": checkpoint.row.workspace_id, "conversation_id": checkpoint.row.pk}
    for turn in checkpoint.transcript.turns[already:]:
        yield {**place, **stored.turn_columns(turn)}


def _columns(checkpoint: Checkpoint) -> Row:
    transcript = checkpoint.transcript
    columns = {"id": checkpoint.row.pk, "state": checkpoint.state.value}
    columns |= stored.transcript_columns(transcript)
    if checkpoint.state != State.PLAYING:
        columns["ending"] = transcript.ending.value
    if checkpoint.state == State.DONE:
        columns |= stored.outcome_columns(transcript.ending, checkpoint.judging)
        row = checkpoint.row  # which has spent something already if it is being judged again
        spent = Spending(row.calls, row.tokens, row.cost) + checkpoint.spending
        columns |= stored.figure_columns(transcript, spent)
        columns |= {"replaced": checkpoint.replaced or row.replaced, "lease": None}
    return columns


def _replacement(row: Conversation) -> Row:
    kept = ("workspace_id", "run_id", "snapshot_id", "position", "trial", "extra")
    return {
        "id": uuid4(),
        **{name: getattr(row, name) for name in kept},
        **cell_of(row)._asdict(),
        "attempt": row.attempt + 1,
    }
