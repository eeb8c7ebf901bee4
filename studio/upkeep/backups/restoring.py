"""Putting a backup in the place of what a studio holds, in one transaction."""

from contextlib import ExitStack
from datetime import timedelta

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import OperationalError, transaction
from django.utils import timezone
from psycopg.errors import DeadlockDetected

from studio.audit.log import record
from studio.authoring.actions import set_archived
from studio.authoring.models import Item
from studio.runs.models import HELD, Conversation, Run, State
from studio.upkeep.backups import database, manifest
from studio.upkeep.backups.manifest import BackupError
from studio.upkeep.backups.reading import Backup
from studio.upkeep.files import RECORDINGS, files_under
from studio.upkeep.keys import Tally, encrypt_again
from studio.upkeep.models import Retention
from studio.upkeep.turns import our_turn
from studio.workspaces.models import Workspace
from studio.workspaces.scope import inside
from studio.workspaces.secrets import cipher

MOST_TRIES = 20
RETENTION_PAUSE = timedelta(days=1)  # or it would at once remove what the restore was for
CUT_OFF = "The studio was restored from a backup that was made while this run was going."


def restore(
    backup: Backup, keys: list[bytes], replace: bool, resume_automation: bool = False
) -> Tally:
    """`keys` read the backup's secrets, which are then encrypted with this studio's own."""
    with our_turn():
        refuse_to_overwrite(replace)
        before = set(files_under())
        with ExitStack() as undoing:
            _add_files(backup, before, undoing)
            with transaction.atomic(durable=True):
                _load_tables(backup)
                tally = encrypt_again(cipher(*keys))
                _end_what_was_going()
                if not resume_automation:
                    _pause_automation()
                Retention.everywhere.update(starts_at=timezone.now() + RETENTION_PAUSE)
                _audit(backup)
            undoing.pop_all()
        if replace:
            _remove_recordings(before - set(backup.contents.files))
    database.analyse()
    return tally


def refuse_to_overwrite(replace: bool) -> None:
    if not replace and database.is_in_use():
        raise BackupError(
            "This studio already holds data, and a restore would put the backup in its place. "
            "Add --replace to do that. Nothing was changed."
        )


def _add_files(backup: Backup, present: set[str], undoing: ExitStack) -> None:
    """A name holds its conversation's id, so a whole file that is there is the same recording."""
    for name in backup.contents.files:
        entry = backup.archive.getinfo(manifest.file_entry(name))
        if name not in present:
            undoing.callback(default_storage.delete, name)
        elif default_storage.size(name) >= entry.file_size:
            continue
        with backup.archive.open(entry) as source:
            default_storage.save(name, File(source))


def _remove_recordings(names: set[str]) -> None:
    for name in names:
        if name.startswith(f"{RECORDINGS}/"):  # a bucket may also hold what is not ours
            default_storage.delete(name)


def _load_tables(backup: Backup) -> None:
    _start_afresh(backup.contents.migrations)
    for table, columns in backup.contents.tables.items():
        with backup.archive.open(manifest.table_entry(table)) as source:
            database.load(table, columns, source)
    database.set_sequences(backup.contents.sequences)
    database.migrate_to(database.known_migrations())


def _start_afresh(migrations: list[database.Migration]) -> None:
    """A running studio locks its tables in other orders, and PostgreSQL then fails one of us."""
    for tries_left in reversed(range(MOST_TRIES)):
        try:
            with transaction.atomic():
                database.start_afresh(migrations)
            return
        except OperationalError as error:
            if not (tries_left and isinstance(error.__cause__, DeadlockDetected)):
                raise


def _end_what_was_going() -> None:
    """What was queued then may have been played since, and the agent must not get it twice."""
    playing = Run.everywhere.filter(finished_at=None, stopped_because="", first_snapshot=None)
    playing.exclude(suite_key="").update(stopped_because=CUT_OFF)
    Conversation.everywhere.filter(run=None, state=State.QUEUED).update(state=State.SKIPPED)
    Conversation.everywhere.filter(state__in=HELD).update(state=State.ABANDONED, lease=None)


def _pause_automation() -> None:
    """A restore may be only a rehearsal, beside a studio that still runs and announces these."""
    for item in Item.everywhere.filter(kind__in=("schedule", "webhook"), archived=False):
        with inside(item.workspace_id):
            set_archived(item, True)


def _audit(backup: Backup) -> None:
    for workspace in Workspace.objects.values_list("pk", flat=True):
        with inside(workspace):
            record(None, "restored", f"the backup of {backup.contents.made_at:%Y-%m-%d %H:%M %Z}")
