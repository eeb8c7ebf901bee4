"""Storing an import, and deleting one."""

from collections.abc import Sequence
from uuid import uuid4

from django.db import transaction

from judging.grid import cases_of
from judging.problems import Unfit
from simulations.files import Unreadable
from simulations.masking import Masker
from simulations.transcript import EVERY_TOOL, Ending, Transcript
from simulations.transcript_files import TranscriptFile
from simulations.transcript_files.turns import PastConversation
from studio.audit.log import record
from studio.imports.settings import ImportSettings, snapshot_for
from studio.runs.bulk import Row, insert_rows
from studio.runs.fitness import judge_columns
from studio.runs.lanes import Lane, wake_on_commit
from studio.runs.models import Conversation, Run, State, Turn
from studio.runs.plans import freeze, plan_of
from studio.runs.stored import transcript_columns, turn_columns
from studio.workspaces.locking import lock_workspace
from studio.workspaces.models import User
from studio.workspaces.scope import current_workspace_id

JUDGED_AT_ONCE = 100
IN_PART = "The file has only a part of this conversation, so it can fail but never pass."


def import_conversations(
    file: TranscriptFile,
    name: str,
    settings: ImportSettings,
    user: User | None,
    masking: bool = True,
) -> Run:
    """All or none. Not a job, which would have to be handed the file unmasked."""
    if not (conversations := list(file.conversations(masking))):
        raise Unreadable("Every speaker is left out, so nothing is left to import.")
    name = settings.name or (Masker().text(name) if masking else name)[:200]
    label = f"{file.format}, {'masked' if masking else 'not masked'}"
    with transaction.atomic():
        run = _run(name, settings, len(conversations), label, user)
        _store(run, conversations, file.records_calls)
        what = f"conversations “{name}”"
        record(user, "imported", what, run.get_absolute_url(), count=run.trials, read_as=label)
        wake_on_commit(Lane.RUNS)
    return run


def _run(name: str, settings: ImportSettings, count: int, label: str, user: User | None) -> Run:
    lock_workspace()
    suite = snapshot_for(settings, name)
    return Run.objects.create(
        workspace_id=current_workspace_id(),
        number=Run.next_number(),
        snapshot=freeze(suite),
        suite_key="",  # which is what marks an import
        suite_name=name,
        agent_name="Imported",
        label=label,
        trials=count,
        concurrency=JUDGED_AT_ONCE,
        partial=True,  # so it is never a baseline, and passes no gate
        started_by=user,
        **judge_columns(suite),
    )


def _store(run: Run, conversations: Sequence[PastConversation], records_calls: bool) -> None:
    [case] = cases_of(plan_of(run.snapshot_id).suite)
    place = {"workspace_id": run.workspace_id}
    shared = {**place, "run_id": run.pk, "snapshot_id": run.snapshot_id, **case.cell._asdict()}
    keyed = [(uuid4(), conversation) for conversation in conversations]
    rows = (
        {"id": pk, **shared, "position": n, "trial": n + 1, **_columns(c, n + 1, records_calls)}
        for n, (pk, c) in enumerate(keyed)
    )
    insert_rows(Conversation, rows)
    turns = (
        {**place, "conversation_id": pk, **turn_columns(t)} for pk, c in keyed for t in c.turns
    )
    insert_rows(Turn, turns)


def _columns(past: PastConversation, number: int, records_calls: bool) -> Row:
    ending = Ending.CUSTOMER_ENDED if past.turns[-1].role == "customer" else Ending.AGENT_ENDED
    title = past.title or str(number)
    transcript = Transcript(
        past.turns,
        ending if past.whole else Ending.STOPPED,
        problem="" if past.whole else IN_PART,
        visible_tools={EVERY_TOOL} if records_calls else set(),
        opening={"title": title if title.strip("0123456789") else f"Conversation {title}"},
    )
    # A worker judges an abandoned conversation as it stands.
    state = {"state": State.ABANDONED.value, "ending": transcript.ending.value}
    return {**state, **transcript_columns(transcript)}


@transaction.atomic
def delete_import(run: Run, user: User) -> None:
    """With its verdicts and reviews, since masking may have missed something."""
    run = Run.objects.select_for_update().get(pk=run.pk)
    if not run.finished_at:
        raise Unfit.because("Stop the judging first, or wait until it has finished.")
    record(user, "deleted", f"conversations “{run.suite_name}”", count=run.trials)
    run.delete()
