from django.db.models import F

from judging.suite_file import parse_suite
from studio.authoring.actions import set_archived
from studio.authoring.history.versions import restore
from studio.runs.starting import start_from_file
from studio.upkeep.stale_secrets import GRACE, erase_stale_secrets
from studio.workspaces.models import StoredSecret
from studio.workspaces.secrets import cipher
from tests.api.calling import suite_file
from tests.studio.team import work


def keyed(key):
    return {"headers": {"Authorization": key}}


def kept(after=GRACE):
    erase_stale_secrets()
    StoredSecret.objects.update(unused_since=F("unused_since") - after)
    erase_stale_secrets()
    rows = StoredSecret.objects.exclude(ciphertext="").order_by("pk")
    return [cipher().decrypt(row.ciphertext).decode() for row in rows]


def test_a_replaced_secret_is_erased_after_a_while(team):
    team.play(team.suite(agent=keyed("first")))
    agent = team.edit(team.item("agent", "agent"), **keyed("second"))
    set_archived(agent, True)
    assert kept(after=GRACE / 2) == ["first", "second"]
    assert kept() == ["second"]

    assert restore(agent.versions.get(number=1), team.user, None)
    assert team.item("agent", "agent").content["headers"] == {"Authorization": {"stored": None}}


def test_a_secret_that_is_restored_in_time_stays(team):
    team.suite(agent=keyed("first"))
    agent = team.edit(team.item("agent", "agent"), **keyed("second"))
    kept(after=GRACE / 2)
    restore(agent.versions.get(number=1), team.user, None)
    assert kept() == ["first"]


def test_a_run_keeps_its_secrets_until_it_ends_and_a_files_for_running_it_again(team):
    team.start(team.suite(agent=keyed("first")))
    team.edit(team.item("agent", "agent"), **keyed("second"))
    file = suite_file(team.server.http_agent(**keyed("sent")))
    start_from_file(parse_suite("sent.yaml", file.encode()), None)
    assert kept() == ["first", "second", "sent"]
    work()
    assert kept() == ["second", "sent"]
