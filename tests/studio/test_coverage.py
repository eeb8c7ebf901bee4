import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from studio.authoring.actions import set_archived
from studio.authoring.kinds import KINDS
from studio.drafting.covering import coverage_now
from studio.runs.plans import plan_of
from tests.author import POLICY, RULE, sent
from tests.stand_in import Reply
from tests.studio.test_drafting import author, do, generate  # noqa: F401

ASK, TELL = "Ask for the order number.", "Say where the parcel is."
GUARDRAILS = [{"never_says": "password"}, {"says": "sorry", "applies_when": {"agent_says": "lost"}}]


@pytest.fixture
def suite(team):
    suite = team.suite({"covers": {"steps": [ASK]}}, {})
    team.edit(team.item("journey", "delivery"), steps=[ASK, TELL], guardrails=GUARDRAILS)
    return suite


def journey_of(team):
    return KINDS["journey"].parse(team.item("journey", "delivery").content)


def standings(team):
    return [line.standing for line in coverage_now().of_journey(journey_of(team))]


def passages():
    return [line.standing for line in coverage_now().of_article("policy")]


def flags():
    return {flag.change.name for flag in coverage_now().flags()}


def tick(team, key, **ticked):
    return team.client.post(f"/scenarios/{team.item('scenario', key).pk}/covers/", ticked)


def test_a_step_passes_only_once_a_scenario_that_covers_it_has(team, suite):
    assert standings(team)[:2] == ["Not proven", "No scenario"]
    team.play(suite)
    assert standings(team)[:2] == ["Passing", "No scenario"]
    team.server.agent.replies("No idea.")
    team.play(suite)
    assert standings(team)[0] == "Failing"


@pytest.mark.parametrize(
    ("kind", "key", "change"),
    [("scenario", "scenario-1", {"script": ["Hello?"]}), ("journey", "delivery", {"goal": "New."})],
)
def test_a_pass_does_not_outlive_a_change_to_the_test(team, suite, kind, key, change):
    team.play(suite)
    team.edit(team.item(kind, key), **change)
    assert standings(team)[0] == "Not proven"


def test_a_broken_conversation_proves_nothing(team, suite):
    team.server.agent.replies(Reply("Down.", status=500))
    team.play(suite)
    assert standings(team)[0] == "Not proven"


def test_ticking_a_step_counts_an_earlier_pass_and_keeps_the_fingerprint(team, suite):
    before = team.play(suite)
    tick(team, "scenario-2", steps=[TELL, "No such step."])
    assert standings(team)[:2] == ["Passing", "Passing"]
    assert plan_of(team.play(suite).snapshot_id).facts == plan_of(before.snapshot_id).facts


def test_a_guardrail_that_never_applied_is_not_passing(team, suite):
    tick(team, "scenario-2", guardrails=[g.describe() for g in journey_of(team).guardrails])
    team.play(suite)
    assert standings(team)[2:] == ["Passing", "Not proven"]


def test_an_archived_scenario_covers_nothing(team, suite):
    set_archived(team.item("scenario", "scenario-1"), True)
    assert standings(team)[0] == "No scenario"


def test_what_a_scenario_covers_outlives_its_form_and_travels_in_a_file(team, suite):
    url = team.item("scenario", "scenario-1").get_absolute_url()
    team.client.post(url, team.form(url) | {"name": "Renamed"})
    exported = team.client.get(reverse("export_suite", args=[suite.pk])).text
    assert exported.count("covers:") == 1
    assert exported.count(ASK) == 2


@pytest.mark.usefixtures("author")
def test_generating_for_the_gaps_reads_only_those(team, suite):
    journey = team.item("journey", "delivery")
    generate(team, "", journeys=[journey.pk], only_gaps="on")
    [request] = team.server.author.requests
    assert (ASK in sent(request)["text"], TELL in sent(request)["text"]) == (False, True)


@pytest.fixture
def article(team, author):  # noqa: F811
    generate(team)
    assert passages() == ["No scenario"] * 2
    do(team, "accept all")
    assert (passages(), flags()) == (["Not proven"] * 2, set())
    return team.item("article", "policy")


def test_a_changed_document_flags_its_scenarios_and_reopens_the_gap(team, article):
    team.edit(article, text=POLICY.replace("30 days", "14 days"))
    assert (passages(), flags()) == (["No scenario", "Not proven"], {"QUOTE", "ELSEWHERE"})
    assert RULE in team.client.get("/coverage/").text
    team.client.post("/coverage/")
    assert flags() == {"QUOTE"}


def test_a_person_confirms_a_scenario_whose_passage_changed(team, article):
    team.edit(article, text=POLICY.replace("Never read", "Do not read"))
    assert "PASSAGE" in flags()
    tick(team, "returns-smooth", _confirm="")
    assert passages()[0] == "Not proven"


def test_an_archived_document_flags_its_scenarios(team, article):
    set_archived(article, True)
    assert flags() == {"GONE"}


def test_more_scenarios_cost_no_more_queries(team, suite):
    def queries():
        team.play(suite)
        with CaptureQueriesContext(connection) as made:
            assert "1 passing" in team.client.get("/coverage/").text
        return len(made)

    few = queries()
    for n in range(10):
        own = {"script": ["Hi"], "criteria": [{"says": "depot"}], "covers": {"steps": ASK}}
        team.add("scenario", name=f"More {n}", journey="delivery", **own)
    assert queries() == few


def test_the_samples_scenarios_cover_its_steps_guardrails_and_policy(team):
    team.client.post("/sample/")
    journey = KINDS["journey"].parse(team.item("journey", "sample-returns").content)
    coverage = coverage_now()
    lines = coverage.of_journey(journey) + coverage.of_article("sample-return-policy")
    assert [line.text for line in lines if not line.scenarios] == []
    assert coverage.flags() == []
