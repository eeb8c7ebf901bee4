from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import uuid4

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from studio.audit.models import AuditEntry
from studio.recordings import name_of
from studio.review.actions import agree
from studio.review.models import Comment, Ticket
from studio.runs.models import Conversation, Publication, Run, State, Turn, Verdict
from studio.runs.release import make_baseline
from studio.runs.totals import summary_of, totals_of
from studio.upkeep import retention
from studio.upkeep.files import files_under
from studio.upkeep.models import Retention
from studio.upkeep.tasks import tidy
from studio.upkeep.turns import our_turn
from studio.workspaces.scope import inside
from tests.hosting.launching import wait_for
from tests.studio.conftest import new_member
from tests.studio.reviewing import FAILS
from tests.studio.team import Team

pytestmark = pytest.mark.usefixtures("stored_files")


def age(days=31):
    Run.everywhere.update(finished_at=F("finished_at") - timedelta(days))
    Conversation.everywhere.update(created_at=F("created_at") - timedelta(days))


def turn_on(team):
    team.client.post("/retention/", {"days": 30})
    Retention.objects.update(starts_at=timezone.now())


def left():
    retention.remove_expired(60)
    return list(Run.objects.order_by("number").values_list("number", flat=True))


@pytest.fixture
def runs(team):
    """Three, each with a pass and a failure."""
    suite = team.suite({}, FAILS)
    return [team.play(suite) for _ in range(3)]


def test_nothing_goes_until_an_owner_has_agreed_and_an_hour_has_passed(team, runs):
    age()
    page = team.client.get("/retention/?days=30").text
    assert "recordings</td><td>2</td><td>4</td>" in page
    assert "suite and agent</td><td>1</td><td>2</td>" in page
    assert left() == [1, 2, 3]
    team.client.post("/retention/", {"days": 30})
    assert left() == [1, 2, 3]
    turn_on(team)
    team.client.post("/retention/", {"off": ""})
    assert left() == [1, 2, 3]
    actions = AuditEntry.objects.filter(what="retention", actor=team.user).order_by("pk")
    assert [entry.action for entry in actions] == ["set", "set", "turned off"]


@pytest.mark.parametrize("days", ["0", "-1", "3651", "soon", ""])
def test_a_wrong_number_of_days_is_refused(team, days):
    assert 'class="error"' in team.client.post("/retention/", {"days": days}).text
    assert not Retention.objects.exists()


def test_old_runs_go_with_their_recordings_and_only_in_this_workspace(team, runs, monkeypatch):
    other = new_member("other@example.com", "Others")
    with inside(other.workspace_id):
        others = Team(other.user, None, team.server)
        suite = others.suite()
        others.play(suite), others.play(suite)
    for conversation in Conversation.objects.all():
        default_storage.save(name_of(conversation.pk), ContentFile(b"sound"))
    age()
    Run.objects.filter(number=2).update(finished_at=timezone.now() - timedelta(29))
    turn_on(team)
    monkeypatch.setattr(retention, "BATCH", 1)
    tidy()

    assert sorted(Run.everywhere.values_list("number", flat=True)) == [1, 2, 2, 3]
    assert set(files_under()) == {name_of(c.pk) for c in Conversation.objects.all()}
    assert len(default_storage.listdir("recordings")[0]) == Verdict.objects.count() == 4
    entry = AuditEntry.objects.get(action="removed")
    assert (entry.what, entry.details["conversations"]) == ("run 1 of “Suite”", "2")


def review(team, run):
    passed = run.conversations.get(outcome="passed")
    agree(passed, Verdict.objects.get(judging__conversation=passed).criterion, team.user)


def on_one(model, team, run, **fields):
    own = {"workspace_id": run.workspace_id, "conversation": run.conversations.first()}
    model.objects.update_or_create(**own, defaults=fields)


@pytest.mark.parametrize(
    "evidence",
    [
        review,
        lambda team, run: on_one(Comment, team, run, text="Odd.", author=team.user),
        lambda team, run: on_one(Ticket, team, run, assignee=team.user),
        lambda team, run: make_baseline(run),
        lambda team, run: Run.objects.filter(number=3).update(baseline=run),
        lambda team, run: Publication.objects.create(
            workspace_id=run.workspace_id, journey=run.suite, version=1, run=run
        ),
    ],
)
def test_a_run_that_holds_evidence_stays_whole_with_its_gate(team, runs, evidence):
    evidence(team, runs[0])
    before, turns = summary_of(runs[0], totals_of(runs[0])), Turn.objects.count()
    age()
    turn_on(team)
    assert left() == [1, 3]
    assert summary_of(runs[0], totals_of(runs[0])) == before and before.decision == "failed"
    assert Turn.objects.count() == turns * 2 // 3


def test_an_earlier_pass_never_becomes_the_latest_word_on_a_suite(team):
    suite = team.suite({}, {})
    review(team, team.play(suite, only=lambda trial: trial[0].scenario == "scenario-1"))
    team.play(suite), team.play(suite)
    team.play(suite, only=lambda trial: trial[0].scenario == "scenario-1")
    team.start(suite)
    age()
    turn_on(team)
    assert left() == [1, 3, 4, 5]  # reviewed, the latest whole one, the latest, and unfinished


def test_old_tries_go_unless_they_are_under_way_or_commented_on(team, runs):
    def alone(state):
        cell = runs[0].conversations.values("workspace_id", "snapshot_id").first()
        return Conversation.objects.create(id=uuid4(), state=state, **cell)

    alone(State.DONE)
    commented, playing = alone(State.DONE), alone(State.PLAYING)
    Comment.objects.create(workspace=commented.workspace, conversation=commented, author=team.user)
    age()
    recent = alone(State.DONE)
    turn_on(team)
    left()
    assert set(Conversation.objects.filter(run=None)) == {commented, playing, recent}


def elsewhere(workspace):
    with inside(workspace):
        try:
            return left()
        finally:
            connection.close()


def test_nothing_goes_during_a_backup(team, runs):
    age()
    turn_on(team)
    with our_turn(), ThreadPoolExecutor(1) as worker:
        assert worker.submit(elsewhere, runs[0].workspace_id).result() == [1, 2, 3]
    assert left() == [3]


def test_a_comment_that_comes_at_the_last_moment_spares_its_run(team, runs):
    age()
    turn_on(team)
    with ThreadPoolExecutor(1) as worker:
        with transaction.atomic(), connection.cursor() as cursor:
            on_one(Comment, team, runs[0], text="Odd.", author=team.user)
            connection.check_constraints()
            removal = worker.submit(elsewhere, runs[0].workspace_id)
            wait_for(lambda: cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchone())
        assert removal.result() == [1, 3]
