import json
import random
import zipfile

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import IntegrityError, connection

from studio.audit.models import AuditEntry
from studio.authoring.models import Item
from studio.runs.models import Run, State
from studio.upkeep.backups import database, manifest
from studio.upkeep.backups.manifest import BackupError
from studio.upkeep.backups.reading import opened
from studio.upkeep.backups.restoring import restore
from studio.upkeep.backups.sealing import unseal
from studio.upkeep.backups.writing import back_up
from studio.upkeep.files import files_under
from studio.workspaces.models import StoredSecret
from tests.studio.team import work
from tests.studio.test_retention import age, left, turn_on
from tests.studio.test_secrets import KEY, everything_stored

PASSPHRASE = "correct horse"


@pytest.fixture
def file(team, stored_files, tmp_path):
    team.play(team.suite(agent={"headers": {"Authorization": f"Bearer {KEY}"}}))
    default_storage.save("recordings/a/1.wav", ContentFile(b"the first"))
    (tmp_path / "backups").mkdir()
    back_up(path := tmp_path / "backups/studio.zip", PASSPHRASE)
    return path


def restored(file):
    with opened(file) as backup:
        return restore(backup, [], replace=True)


def rewrite(file, entries=None, **in_manifest):
    with zipfile.ZipFile(file) as archive:
        every = {name: archive.read(name) for name in archive.namelist()} | (entries or {})
    every[manifest.NAME] = json.dumps(json.loads(every[manifest.NAME]) | in_manifest)
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in every.items():
            archive.writestr(name, content)


def test_a_restore_takes_the_place_of_what_came_later_and_spares_other_tables(team, file):
    team.add("journey", name="Later")
    default_storage.save("recordings/b/1.wav", ContentFile(b"later"))
    default_storage.save("recordings/a/1.wav", ContentFile(b"the"))
    with connection.cursor() as cursor:
        cursor.execute("CREATE TABLE not_ours AS SELECT 1")
        restored(file)
        cursor.execute("DROP TABLE not_ours")
    assert not Item.objects.filter(name="Later").exists()
    assert [default_storage.open(name).read() for name in files_under()] == [b"the first"]
    assert AuditEntry.objects.latest("pk").action == "restored"
    assert team.client.get("/").status_code == 302  # signed out


def test_a_restore_that_fails_late_loses_nothing(team, file):
    rewrite(file, {manifest.table_entry("runs_snapshot"): b""})  # which runs refer to
    default_storage.delete("recordings/a/1.wav")
    default_storage.save("recordings/b/1.wav", ContentFile(b"later"))
    team.add("journey", name="Later")
    before = everything_stored()
    with pytest.raises(IntegrityError):
        restored(file)
    assert everything_stored() == before
    assert list(files_under()) == ["recordings/b/1.wav"]


def test_a_changed_byte_is_refused_or_changes_nothing(file):
    whole, chance, refused = file.read_bytes(), random.Random(1), 0

    def contents():
        with opened(file) as backup:
            names = [*map(manifest.table_entry, backup.contents.tables), "files/recordings/a/1.wav"]
            return backup.contents, [backup.archive.read(name) for name in names]

    sound = contents()
    for _ in range(150):
        changed = bytearray(whole)
        changed[chance.randrange(len(whole))] ^= 1 << chance.randrange(8)
        file.write_bytes(changed)
        try:
            assert contents() == sound
        except BackupError as error:
            refused += "is damaged" in error.message
    assert refused > 75
    for cut_off in (whole[:-1], whole[: len(whole) // 2], b""):
        file.write_bytes(cut_off)
        with pytest.raises(BackupError, match="is damaged"):
            contents()


@pytest.mark.parametrize(
    ("entries", "changes", "cause"),
    [
        ({}, {"format": 2, "tables": "of another shape"}, "newer Greenroom"),
        ({}, {"migrations": [["runs", "9999_later"]]}, "newer Greenroom"),
        ({}, {"files": ["recordings/missing.wav"]}, "is damaged"),
        ({"files/../outside": b"a"}, {"files": ["../outside"]}, "is damaged"),
    ],
)
def test_a_file_that_cannot_be_restored_is_refused(file, entries, changes, cause):
    rewrite(file, entries, **changes)
    with pytest.raises(BackupError, match=cause):
        restored(file)


def test_an_older_backup_is_migrated(team, file):
    with opened(file) as backup:
        older, table = backup.contents, StoredSecret._meta.db_table
        cells = backup.archive.read(manifest.table_entry(table)).rstrip(b"\n").split(b"\t")
    del cells[older.tables[table].index("unused_since")]
    older.tables[table].remove("unused_since")
    older.migrations.remove(("workspaces", "0003_unused_secrets"))
    row = {manifest.table_entry(table): b"\t".join(cells) + b"\n"}
    rewrite(file, row, tables=older.tables, migrations=older.migrations)

    assert restored(file).moved == 1
    assert set(database.applied_migrations()) == database.known_migrations()
    assert team.play(team.item("suite", "suite")).summary["decision"] == "passed"


def test_what_was_queued_at_the_backup_is_not_played_twice(team, file):
    team.start(team.item("suite", "suite"))
    back_up(file, PASSPHRASE)
    work()
    restored(file)
    work()
    assert len(team.server.agent.requests) == 2
    assert Run.objects.get(number=2).conversations.get().state != State.DONE


def test_retention_does_not_at_once_remove_what_was_restored(team, file):
    team.play(team.item("suite", "suite"))
    age()
    turn_on(team)
    back_up(file, PASSPHRASE)
    assert left() == [2]
    restored(file)
    assert left() == [1, 2]


def test_without_the_passphrase_only_the_secrets_are_lost(team, file, settings):
    settings.SECRET_KEY = "another"
    with opened(file) as backup, pytest.raises(BackupError, match="not this backup's passphrase"):
        unseal(backup.contents.keys, "wrong horse")
    assert restored(file).unreadable == 1
    assert Run.objects.get().summary["decision"] == "passed"


def test_a_backup_that_fails_leaves_the_one_before(file, stored_files):
    before = file.read_bytes()
    (stored_files / "loop").symlink_to("loop")  # which cannot be read
    with pytest.raises(OSError, match="symbolic links"):
        back_up(file, PASSPHRASE)
    assert list(file.parent.iterdir()) == [file] and file.read_bytes() == before


@pytest.mark.parametrize("resume", [False, True])
def test_schedules_and_webhooks_come_back_archived_unless_resumed(team, file, resume):
    team.add("schedule", name="Nightly", suite="suite")
    team.add("webhook", name="Chat", url=team.server.url, signing_key="whsec_" + "A" * 32)
    back_up(file, PASSPHRASE)
    with opened(file) as backup:
        restore(backup, [], replace=True, resume_automation=resume)
    archived = set(Item.objects.filter(archived=True).values_list("name", flat=True))
    assert archived == (set() if resume else {"Nightly", "Chat"})
