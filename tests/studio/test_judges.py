import contextvars
import json

import pytest

from judging.verdicts import Result
from studio.jobs.models import Job
from studio.jobs.running import do_next, give_up_on_the_silent
from studio.playing.finishing import stop_run
from studio.review import actions
from studio.runs.models import Judging, Run, Verdict
from studio.runs.release import is_whole
from tests.stand_in import Reply, judging
from tests.studio.team import work

APOLOGISES = "The agent apologises."


def do_jobs():
    while contextvars.Context().run(do_next):
        pass


def decision():
    return Run.objects.last().summary["decision"]


@pytest.fixture
def suite(team):
    return team.suite({"criteria": [APOLOGISES]}, **team.connect_models())


def save_form(team, item):
    team.client.post(item.get_absolute_url(), team.form(item.get_absolute_url()))


def test_choosing_a_judge_in_the_form_checks_it_once(team, suite):
    for _ in range(2):
        save_form(team, suite)
        do_jobs()
    assert len(team.server.judge.requests) == 40
    run = team.play(suite)
    assert (run.judge_fitness, decision()) == ("fit", "passed")
    assert "40 of 40 right" in team.client.get("/judges/").text


def test_a_suite_with_only_exact_checks_spends_nothing_on_the_check(team):
    save_form(team, team.suite(**team.connect_models()))
    assert not Job.objects.exists()


def test_a_judge_known_to_be_unfit_leaves_the_gate_inconclusive(team, suite):
    team.server.judge.replies(judging())
    earlier = team.play(suite)
    assert (earlier.judge_fitness, decision()) == ("unchecked", "passed")
    team.client.post(f"/models/{team.item('model', 'judge').pk}/check/")
    do_jobs()
    assert decision() == "inconclusive"
    assert "unfit" in team.client.get(team.play(suite).get_absolute_url()).text
    assert decision() == "inconclusive"
    team.edit(team.item("scenario", "scenario-1"), criteria=[APOLOGISES, {"says": "refund"}])
    team.play(suite)
    assert decision() == "failed"  # that needs no judge


def test_a_job_whose_worker_died_says_so(team, suite, settings):
    save_form(team, suite)
    Job.objects.update(state="working", heard_at="2020-01-01T00:00Z")
    give_up_on_the_silent()
    page = team.client.get(f"/models/{team.item('model', 'judge').pk}/check/").text
    assert "Its worker stopped" in page


def test_judging_again_uses_the_new_rubric_calls_no_agent_and_keeps_reviews(team, suite):
    team.server.judge.replies(judging(c1="fail"))
    run = team.play(team.edit(suite, trials=2))
    first, version = run.conversations.get(position=0), Verdict.objects.first().criterion
    actions.override_verdict(first, version, team.user, Result.PASS, "It did.")
    team.add("rubric", name="New", criteria=[{"says": "depot"}])
    team.client.post(f"/runs/{run.pk}/judge-again/", {"rubrics": "new", "votes": 1})
    assert "Running" in team.client.get(run.get_absolute_url()).text
    work()
    assert len(team.server.agent.requests) == 2
    assert (Judging.objects.count(), Verdict.objects.count()) == (4, 2 + 4)
    assert list(run.conversations.order_by("position").values_list("outcome", flat=True)) == [
        "passed",
        "failed",
    ]
    assert Run.objects.get().first_snapshot_id == run.snapshot_id
    assert "Says “depot”" in team.client.get(first.get_absolute_url()).text


def test_judging_again_plays_no_replacement(team):
    run = team.play(team.suite({"goal": "G"}, **team.connect_models()))
    team.server.judge.replies(judging(customer="broke"))
    team.client.post(f"/runs/{run.pk}/judge-again/", {"votes": 1})
    work()
    assert (run.conversations.get().outcome, decision()) == ("invalid", "inconclusive")


@pytest.fixture
def reviewed(team, suite):
    """Twenty conversations. The judge passes "What a shame", and reviewers fail it."""
    team.server.agent.replies(
        [f"{words} Number {n}." for n in range(10) for words in ("Sorry.", "What a shame.")]
    )

    def model(request):
        if "Reword" in request.system:
            return json.dumps(
                {
                    "wording": "The agent says sorry.",
                    "examples": [{"situation": "Only pity.", "result": "fail"}],
                }
            )
        strict = "says sorry" in request.questions["c1"]["criterion"]
        return judging(c1="fail" if strict and "shame" in str(request.turns) else "pass")(request)

    team.server.judge.replies(model)
    run, version = team.play(team.edit(suite, trials=20)), Verdict.objects.first().criterion
    for conversation in run.conversations.all():
        if "shame" in conversation.turns.last().text:
            actions.override_verdict(
                conversation, version, team.user, Result.FAIL, "Pity is no apology."
            )
        else:
            actions.agree(conversation, version, team.user)
    return version


def test_agreement_is_shown_for_each_criterion_and_judge(team, reviewed):
    (measure,) = team.client.get("/judges/").context["page"]
    assert (measure.judge, measure.reviews, measure.overrides) == ("judge", 20, 10)
    assert (measure.figures.false_passes.value, measure.figures.kappa.value) == (0.5, 0)


def test_a_proposal_is_tested_on_what_it_did_not_see_and_accepted_by_a_person(team, reviewed):
    url, asked = f"/judges/criteria/{reviewed}/", len(team.server.judge.requests)
    team.client.post(url, {"model": "judge"})
    do_jobs()
    proposing, *testing = team.server.judge.requests[asked:]
    assert "Pity is no apology." in proposing.messages[1]["content"]
    assert not any(
        request.turns[-1]["text"] in proposing.messages[1]["content"] for request in testing
    )
    page = team.client.get(url).text
    assert ("5 of 10 right" in page, "10 of 10 right" in page) == (True, True)
    assert team.item("scenario", "scenario-1").version == 1
    team.client.post(f"/judges/proposals/{Job.objects.get().pk}/accept/")
    scenario = team.item("scenario", "scenario-1")
    assert (scenario.version, scenario.content["criteria"][0]["judged"]) == (
        2,
        "The agent says sorry.",
    )


def test_an_empty_queue_offers_the_worst_criterion_until_it_is_reworded(team, reviewed):
    url = f"/judges/criteria/{reviewed}/"
    offers = team.client.get("/review/afterwards/").text
    assert (url in offers, "Publish" in offers) == (True, False)  # its gate has failed
    team.client.post(url, {"model": "judge"})
    do_jobs()
    page = team.client.post(f"/judges/proposals/{Job.objects.get().pk}/accept/", follow=True).text
    assert "Next: judge run 1 again with it" in page
    assert url not in page + team.client.get("/review/afterwards/").text


def test_improving_says_when_there_are_too_few_overrides(team, suite):
    team.play(suite)
    assert (
        "It takes 2 overrides"
        in team.client.get(f"/judges/criteria/{Verdict.objects.get().criterion}/").text
    )


def test_the_form_keeps_a_rubric_that_was_added_before(team):
    url = f"/runs/{team.play(team.suite()).pk}/judge-again/"
    team.add("rubric", name="New", criteria=[{"says": "unicorn"}])
    team.client.post(url, {"rubrics": "new", "votes": 1})
    work()
    team.client.post(url, team.form(url))
    work()
    assert decision() == "failed"


def test_a_stopped_run_that_is_judged_again_is_no_baseline(team):
    run = team.start(team.suite())
    stop_run(run.pk, "By hand.")
    team.client.post(f"/runs/{run.pk}/judge-again/", {"votes": 1})
    work()
    assert Run.objects.get().finished_at and not is_whole(run)


def test_stopping_a_new_judging_keeps_the_verdicts_that_it_had_not_reached(team, suite):
    team.server.judge.replies(judging(c1="fail"), judging())
    run = team.play(team.edit(suite, trials=2))
    before = list(run.conversations.order_by("position").values_list("outcome", flat=True))
    assert sorted(before) == ["failed", "passed"]
    team.add("rubric", name="New", criteria=[{"judged": "It is brief", "severity": "advisory"}])
    team.client.post(f"/runs/{run.pk}/judge-again/", {"rubrics": "new", "votes": 1})
    team.server.judge.replies(Reply("Too late.", delay=60))
    stop_run(run.pk, "By hand.")
    work()
    assert list(run.conversations.order_by("position").values_list("outcome", flat=True)) == before
    assert [v.result for v in Verdict.objects.filter(label="It is brief")] == ["unjudged"] * 2
