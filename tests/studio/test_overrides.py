import pytest

from studio.audit.models import AuditEntry
from studio.review.models import Review
from studio.runs.models import Conversation, Run, Verdict
from tests.stand_in import Reply, judging
from tests.studio.people import teammate
from tests.studio.reviewing import done_next, listed, of


@pytest.fixture
def failed(team):
    team.play(team.suite({"criteria": [{"says": "refund", "severity": "critical"}]}))
    return f"/conversations/{Conversation.objects.get().pk}/{Verdict.objects.get().criterion}"


def standing():
    return Conversation.objects.get().outcome, Run.objects.get().summary["decision"]


def test_an_override_changes_the_outcome_and_the_gate_but_not_the_verdict(team, failed):
    team.client.post(f"{failed}/override/", {"result": "pass", "reason": "It said money back."})
    assert standing() == ("passed", "passed")
    assert Verdict.objects.get().result == "fail"
    page = team.client.get(Conversation.objects.get().get_absolute_url()).text
    assert "It said money back." in page
    assert "was <s>✕ Fail</s>" in page
    assert "1 has an override" in team.client.get(Run.objects.get().get_absolute_url()).text


def test_undoing_restores_the_outcome_and_keeps_the_history(team, failed):
    team.client.post(f"{failed}/override/", {"result": "pass", "reason": "Fine."})
    team.client.post(f"{failed}/undo/")
    assert standing() == ("failed", "failed")
    assert [review.action for review in Review.objects.order_by("pk")] == ["override", "undo"]


@pytest.mark.parametrize(
    "form", [{"result": "pass", "reason": " "}, {"result": "not_applicable", "reason": "Why not"}]
)
def test_an_override_needs_a_reason_and_a_result_that_the_criterion_can_have(team, failed, form):
    assert 'class="error"' in team.client.post(f"{failed}/override/", form).text
    assert standing() == ("failed", "failed")


def test_an_override_cannot_pass_a_conversation_that_broke(team):
    team.server.agent.replies(Reply("Down", status=500))
    last = team.play(team.suite()).conversations.get(replaced=False)
    url = f"/conversations/{last.pk}/{Verdict.objects.first().criterion}/override/"
    team.client.post(url, {"result": "pass", "reason": "Trust me."})
    last.refresh_from_db()
    assert (last.overridden, last.outcome) == (True, "error")


@pytest.fixture
def disputed(team, failed):
    team.client.post(f"{failed}/override/", {"result": "pass", "reason": "Fine."})
    teammate("reviewer").post(f"{failed}/agree/")
    return failed


def test_a_conflict_leaves_the_gate_open_and_stays_in_the_queue_until_it_is_settled(team, disputed):
    done_next(team.client, of(1))
    assert standing() == ("unjudged", "inconclusive")
    assert listed(team.client) == listed(team.client, outcome="conflict") == [1]
    team.client.post(f"{disputed}/settle/", {"result": "fail", "reason": "We talked."})
    assert standing() == ("failed", "failed")
    assert listed(team.client, outcome="conflict") == []


def test_settlements_are_undone_one_by_one(team, disputed):
    editor = teammate("editor")
    team.client.post(f"{disputed}/settle/", {"result": "fail", "reason": "First."})
    editor.post(f"{disputed}/override/", {"result": "pass", "reason": "No."})
    editor.post(f"{disputed}/settle/", {"result": "pass", "reason": "Second."})
    for client in (editor, editor, team.client):
        client.post(f"{disputed}/undo/")
    page = team.client.get(of(1).get_absolute_url()).text
    assert of(1).in_conflict
    assert "First." not in page


def test_settling_what_a_colleague_has_just_settled_says_so_and_keeps_the_reason(team, disputed):
    teammate("editor").post(f"{disputed}/settle/", {"result": "fail", "reason": "First."})
    late = team.client.post(f"{disputed}/settle/", {"result": "pass", "reason": "Mine."}).text
    assert "no conflict here any more" in late
    assert "Mine." in late


def test_whatever_moves_a_verdict_is_in_the_audit_log(team, disputed):
    team.client.post(f"{disputed}/settle/", {"result": "fail", "reason": "We talked."})
    team.client.post(f"{disputed}/undo/")
    entries = AuditEntry.objects.filter(link=of(1).get_absolute_url()).order_by("pk")
    assert [entry.action for entry in entries] == ["overrode", "agreed with", "settled", "undid"]


def test_an_attempt_counts_again_once_its_customer_is_found_to_have_kept_to_its_brief(team):
    team.server.judge.replies(judging(customer="broke"), judging())
    scenario = {"goal": "Find it.", "criteria": [{"says": "refund"}]}
    team.play(team.suite(scenario, **team.connect_models()))
    first = Conversation.objects.get(outcome="invalid")
    form = {"result": "pass", "reason": "It only asked."}
    team.client.post(f"{first.get_absolute_url()}customer/override/", form)
    assert (of(1), of(1).outcome, of(1).overridden) == (first, "failed", True)
    assert Run.objects.get().summary["counts"]["failed"] == 1
