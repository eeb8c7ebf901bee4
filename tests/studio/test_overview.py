from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from studio import attention
from studio.authoring.actions import set_archived
from studio.authoring.models import Item
from studio.automation.models import Delivery
from studio.automation.schedules import fire_due
from studio.automation.webhooks import deliver_due
from studio.playing.finishing import stop_run
from studio.runs import release
from tests.author import POLICY
from tests.stand_in import Reply, judging
from tests.studio.people import teammate
from tests.studio.releasing import read, waiver
from tests.studio.reviewing import FAILS, of, verdict_url
from tests.studio.test_automation import webhook  # noqa: F401
from tests.studio.test_drafting import author, do, generate  # noqa: F401
from tests.studio.test_judges import do_jobs


@pytest.fixture(autouse=True)
def _a_worker(monkeypatch, request):
    if "no_worker" not in request.node.name:
        monkeypatch.setattr(attention, "worker_is_ready", lambda: True)


def topics(team):
    return [notice.topic for notice in attention.notices_for(team.user)]


def test_no_worker_is_said(team):
    assert "No worker is running" in read(team, "/")


def test_a_failed_gate_needs_attention_until_its_suite_passes(team):
    suite = team.suite(FAILS)
    team.play(suite)
    assert "“Suite” failed Run 1, on Agent." in read(team, "/")
    assert "1 conversation is waiting for review" in read(team, "/")
    team.server.agent.replies("Here is your refund.")
    team.play(suite)
    assert topics(team) == ["Review"]


def gates(team):
    return [f"{n.text}. {n.about}" for n in attention.notices_for(team.user) if n.topic == "Gate"]


def test_another_agent_or_address_clears_no_failure_but_archiving_the_agent_does(team):
    suite = team.suite(FAILS)
    other = team.add("agent", name="Other", **team.server.http_agent())
    team.play(suite, agent="agent")
    team.server.agent.replies("Here is your refund.")
    elsewhere = f"{other.content['url']}?preview"
    passing = [
        team.play(suite, agent="other"),
        team.play(suite, agent="agent", agent_url=elsewhere),
    ]
    assert [run.summary["decision"] for run in passing] == ["passed"] * 2
    [gate] = gates(team)
    assert gate.startswith("“Suite” failed. Run 1, on Agent.")
    set_archived(team.item("agent", "agent"), True)
    assert gates(team) == []


def test_a_passing_draft_clears_no_failure_of_the_published_journeys(team):
    suite = team.suite(FAILS)
    Item.objects.filter(kind="journey").update(published=1)
    team.play(suite, published=True)
    team.server.agent.replies("Here is your refund.")
    team.play(suite)
    [gate] = gates(team)
    assert gate.startswith("“Suite” failed. Run 1, on Agent, with the published journeys.")


def test_a_failure_outlasts_a_run_that_is_under_way_or_was_stopped(team):
    team.play(suite := team.suite(FAILS))
    failure = gates(team)
    second = team.start(suite)
    assert gates(team) == failure != []
    stop_run(second.pk, "It cost too much.")
    assert team.finish(second).finished_at
    assert gates(team) == failure


def test_a_stopped_run_needs_attention_until_a_whole_one_passes(team):
    team.play(suite := team.suite())
    stop_run((second := team.start(suite)).pk, "It cost too much.")
    team.finish(second)
    assert gates(team) == ["“Suite” was stopped before its end. Run 2, on Agent. It cost too much."]
    team.play(suite)
    assert gates(team) == []


def test_part_of_a_suite_can_show_a_failure_but_cannot_clear_one(team):
    team.play(suite := team.suite({"tags": ["one"]}, {}))
    team.server.agent.replies("No idea.")
    team.play(suite, tags=["one"])
    team.server.agent.replies("At the depot.")
    team.play(suite, tags=["one"])
    [gate] = gates(team)
    assert gate.startswith("“Suite” failed. Run 2")
    team.play(suite)
    assert gates(team) == []


def test_a_schedule_that_could_not_run_needs_attention_until_it_does(team):
    suite = team.suite()
    team.add("schedule", name="Nightly", suite=suite.key)
    set_archived(suite, True)
    fire_due(timezone.now() + timedelta(days=8))
    assert "“Nightly” did not run when it was due Its suite is archived." in read(team, "/")
    set_archived(suite, False)
    fire_due(timezone.now() + timedelta(days=16))
    assert topics(team) == []


def test_a_webhook_that_is_not_reached_twice_needs_attention_until_it_is(team, webhook):  # noqa: F811
    team.play(team.suite())
    seen = []
    for status in (503, 503, 200):
        team.server.agent.replies(Reply("", status=status))
        Delivery.objects.update(next_try=timezone.now() - timedelta(seconds=1))
        deliver_due()
        seen.append("A message to “Slack” did not arrive" in read(team, "/"))
    assert seen == [False, True, False]


def test_an_archived_suite_needs_no_attention(team):
    team.play(suite := team.suite(FAILS))
    set_archived(suite, True)
    assert "Gate" not in topics(team)


def test_a_conflict_needs_attention(team):
    team.play(team.suite(FAILS))
    team.client.post(f"{verdict_url(of(1))}/agree/")
    teammate("reviewer").post(f"{verdict_url(of(1))}/override/", {"result": "pass", "reason": "."})
    assert "Reviewers disagree on 1 conversation" in read(team, "/")
    assert "“Suite” was inconclusive" in read(team, "/")


@pytest.mark.parametrize("fit", [True, False])
def test_a_judge_needs_attention_until_it_is_found_fit(team, fit):
    team.play(team.suite({"criteria": ["The agent is kind."]}, **team.connect_models()))
    assert "“Judge” has not been checked" in read(team, "/")
    if not fit:
        team.server.judge.replies(judging())
    team.client.post(attention.notices_for(team.user)[0].url)
    do_jobs()
    assert ("“Judge” is unfit to judge" in read(team, "/")) == (not fit)
    assert topics(team).count("Judge") == (not fit)


@pytest.mark.parametrize(("days", "said"), [(3, True), (30, False)])
def test_a_waiver_needs_attention_in_its_last_week(team, days, said):
    run = team.play(team.suite(FAILS))
    release.waive(run, waiver(expires=timezone.now() + timedelta(days)), team.user)
    assert ("A waiver of “Suite” expires" in read(team, "/")) == said


def test_drafts_and_then_a_changed_document_need_attention(team, author):  # noqa: F811
    generate(team, awkward=[])
    assert "4 drafts are waiting" in read(team, "/")
    do(team, "accept all")
    assert topics(team) == []
    team.edit(team.item("article", "policy"), text=POLICY.replace("30", "14"))
    assert "2 scenarios cite a document that has changed" in read(team, "/")


def test_more_that_needs_attention_costs_no_more_queries(team):
    def queries():
        with CaptureQueriesContext(connection) as made:
            team.client.get("/")
        return len(made)

    team.play(team.suite(FAILS))
    few = queries()
    for number in range(6):
        team.play(team.add("suite", name=f"Suite {number}", journeys=["delivery"]))
    assert queries() == few
    assert "And 2 more" in read(team, "/")


def test_a_new_item_offers_the_next_step_until_the_first_run(team):
    def add_journey(name):
        form = {"name": name}
        return team.client.post("/journeys/new/", form, follow=True).text

    assert "Next: connect a model" in add_journey("First")
    suite = team.suite()
    assert "Saved “&lt;b&gt;”. <a" in (page := add_journey("<b>"))
    assert "Next: run your suite" in page
    team.play(suite)
    assert "Next:" not in add_journey("Last")


def test_accepted_drafts_get_one_suite_however_often_it_is_asked_for(team, author):  # noqa: F811
    generate(team, awkward=[])
    author.replies("It now gets the judge check.")
    assert "Accept a scenario first." in do(team, "run")
    for action in ("accept all", "run", "run"):
        do(team, action)
    suite = team.item("journey", "returns").release_suite
    assert suite.content["journeys"] == ["delivery", "returns"]
    assert read(team, "/suites/").count("Policy") == 1


def test_only_a_draft_that_passed_a_whole_run_is_offered_for_publishing(team):
    def offered(client=team.client):
        return "Publish Delivery" in client.get("/review/afterwards/").text

    team.play(suite := team.suite({"tags": ["one"]}))
    assert (offered(), offered(teammate("reviewer"))) == (True, False)
    team.edit(team.item("journey", "delivery"), goal="Something else.")
    assert not offered()
    team.play(suite, tags=["one"])
    assert not offered()
