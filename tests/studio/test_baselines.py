"""Baselines, extra trials and the gate's suggestion."""

import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from studio.judges.again import Again, judge_again
from studio.playing.finishing import settle_run, stop_run
from studio.run_pages.run_page import RunPage
from studio.runs.models import Run
from studio.runs.totals import grounds_of, totals_of
from tests.hosting.launching import wait_for
from tests.stand_in import Reply
from tests.studio.releasing import (
    ALWAYS,
    WRONG,
    decision,
    passes,
    read,
    shop,
    through_every_round,
    with_baseline,
    words,
)
from tests.studio.team import work, working


def extra(run):
    return list(run.conversations.filter(extra=True).values_list("scenario", flat=True))


def test_extra_trials_catch_a_regression_that_the_planned_ones_only_hint_at(team):
    suite = with_baseline(team, then=2)
    passes(team, Lamp=[True, *[False] * 30])
    run = through_every_round(team, suite)
    assert set(extra(run)) == {"lamp"}
    assert decision(run) == "failed"
    page = read(team, run.get_absolute_url())
    assert "“Lamp” got worse" in page
    assert "Since run 1" in page
    assert page.count("Regressed") == 1


def test_extra_trials_clear_a_flake(team):
    suite = with_baseline(team, then=2)
    passes(team, Lamp=[False])
    run = through_every_round(team, suite)
    assert set(extra(run)) == {"lamp"}
    assert decision(run) == "passed"
    assert "Flaky" in read(team, run.get_absolute_url())


def test_extra_trials_enter_no_count_rate_or_pass_k(team):
    suite = with_baseline(team, then=2)
    passes(team, Lamp=[True, *[False] * 30])
    run = through_every_round(team, suite)
    assert (run.summary["counts"]["passed"], run.summary["counts"]["failed"]) == (5, 1)
    assert run.summary["rate"][0] == pytest.approx(5 / 6)
    assert totals_of(run).pass_k() == pytest.approx({1: 5 / 6, 2: 2 / 3})
    page = team.client.get(run.get_absolute_url()).context["page"]
    assert [len(page.listed), page.causes[0].count] == [1, 1]
    assert "failed in 1 " in read(team, f"/runs/{run.pk}/statistics/")
    apart = team.client.get(run.get_absolute_url(), {"outcome": "extra"}).context["page"]
    assert len(apart.listed) == len(extra(run)) > 0


def test_progress_says_when_extra_trials_are_being_played(team):
    suite, go_on = with_baseline(team, then=1), threading.Event()
    team.server.agent.replies(WRONG, "depot", "depot", Reply("depot", wait=go_on))
    run = team.start(suite)
    with working():
        wait_for(lambda: extra(run))
        page = read(team, run.get_absolute_url())
        go_on.set()
    assert "3 of 3" in page
    assert "Playing extra trials 0 of 2" in page


def test_a_steady_agent_gets_no_extra_trials(team):
    run = team.play(with_baseline(team))
    assert (decision(run), extra(run)) == ("passed", [])


def test_with_no_baseline_it_is_inconclusive_and_the_form_warns(team):
    suite = shop(team, trials=4, gate="no_regression")
    assert "needs a baseline and has none" in read(team, f"/suites/{suite.pk}/run/")
    assert decision(run := team.play(suite)) == "inconclusive"
    assert "no baseline" in run.summary["reason"]


def test_with_a_small_baseline_it_is_inconclusive_and_the_form_warns(team):
    suite = with_baseline(team, trials=2)
    assert "Run 1 has too few trials" in read(team, f"/suites/{suite.pk}/run/")
    assert decision(run := team.play(suite)) == "inconclusive"
    assert "too few trials" in run.summary["reason"]


def test_a_new_baseline_holds_for_later_runs_only(team):
    suite = with_baseline(team, trials=1, then=1)
    second = team.play(suite)
    team.client.post(f"/runs/{second.pk}/baseline/")
    team.start(suite)
    runs = Run.objects.order_by("number").values_list("is_baseline", "baseline__number")
    assert list(runs) == [(False, None), (True, 1), (False, 2)]


def test_no_run_passes_by_a_baseline_whose_judge_was_unfit(team):
    suite = with_baseline(team, trials=3, then=1)
    Run.objects.update(judge_fitness="unfit")
    run = team.play(suite)
    assert decision(run) == "inconclusive" and "baseline's judge" in run.summary["reason"]


def played_while_its_baseline_is_judged_again(team, suite):
    """The baseline's conversations are held back, as a slow judge would hold them."""
    baseline = Run.objects.get(is_baseline=True)
    judge_again(baseline, Again())
    baseline.conversations.update(state="judging", lease_until=timezone.now() + timedelta(1))
    run = team.play(suite)
    assert (run.finished_at, run.conversations.exclude(state="done").count()) == (None, 0)
    return baseline, run


def let_it_be_judged(baseline, run):
    baseline.conversations.update(state="abandoned")
    work()
    settle_run(run.pk)  # as the sweep does
    run.refresh_from_db()


def test_a_run_waits_for_a_baseline_that_is_judged_again_and_is_held_to_its_new_results(
    team, monkeypatch
):
    suite = with_baseline(team, then=1)
    team.edit(team.item("scenario", "lamp"), criteria=[{"says": "the depot"}])
    baseline, run = played_while_its_baseline_is_judged_again(team, suite)
    assert "the baseline, is being judged again" in read(team, f"/suites/{suite.pk}/run/")
    monkeypatch.setattr(RunPage, "no_worker", False)
    page = read(team, run.get_absolute_url())
    assert "compared with run 1" in page and "This run finishes once it can be compared" in page
    let_it_be_judged(baseline, run)
    assert decision(run) == "passed"
    grounds = grounds_of(run)
    assert [score.passed for score in grounds.baseline.scores_for(grounds.facts).values()] == [
        8
    ] * 3


def test_a_run_is_not_held_to_a_baseline_whose_judging_was_stopped(team):
    suite = with_baseline(team, trials=3, then=1)
    baseline, run = played_while_its_baseline_is_judged_again(team, suite)
    stop_run(baseline.pk, "Somebody stopped it.")
    let_it_be_judged(baseline, run)
    assert decision(run) == "inconclusive"
    assert "no baseline" in run.summary["reason"]
    assert team.start(suite).baseline is team.start(suite, baseline=baseline).baseline is None


def test_a_run_that_waits_for_its_baseline_can_be_stopped(team):
    _, run = played_while_its_baseline_is_judged_again(team, with_baseline(team, trials=1, then=1))
    team.client.post(f"/runs/{run.pk}/stop/")
    assert (decision(run), run.baseline) == ("inconclusive", None)


def test_only_a_finished_run_of_the_whole_suite_can_be_the_baseline(team):
    suite = shop(team)
    for run in (team.play(suite, tags=["lamp"]), team.start(suite)):
        assert "Make this the baseline" not in read(team, run.get_absolute_url())
        refused = team.client.post(f"/runs/{run.pk}/baseline/", follow=True)
        assert "Only a finished run of the whole suite" in words(refused)
    assert not Run.objects.filter(is_baseline=True).exists()


def test_a_rerun_keeps_the_baseline_that_was_chosen_where_the_suite_has_none(team):
    suite = shop(team)
    first = team.play(suite)
    team.client.post(f"/runs/{team.play(suite, baseline=first).pk}/again/")
    assert Run.objects.get(number=3).baseline == first


def test_the_suggestion_is_applied_to_the_suite_and_not_to_the_run(team):
    suite = shop(team, trials=4, gate={"must_pass": ["boots"]})
    passes(team, Lamp=[False])
    run = team.play(suite)
    assert "Use “Tolerate flakes” for this suite" in read(team, run.get_absolute_url())
    choice = {"choice": "tolerate_flakes"}
    page = team.client.post(f"/runs/{run.pk}/suggestion/", choice, follow=True)
    assert "The suite now uses it." in words(page)
    assert team.item("suite", "suite").content["gate"]["must_pass"] == ["boots"]
    passes(team, Lamp=[False])
    team.client.post(f"/runs/{run.pk}/again/")
    work()
    assert [decision(run) for run in Run.objects.order_by("number")] == ["failed", "passed"]


def test_choosing_no_regression_gives_the_suite_a_baseline(team):
    suite = shop(team, trials=4)
    passes(team, Lamp=[False] * 3)
    run = team.play(suite)
    team.client.post(f"/runs/{run.pk}/suggestion/", {"choice": "no_regression"})
    assert team.item("suite", "suite").content["gate"]["choice"] == "no_regression"
    assert Run.objects.get().is_baseline


def test_a_steady_failure_suggests_no_looser_gate(team):
    suite = shop(team, trials=4)
    passes(team, Lamp=ALWAYS)
    run = team.play(suite)
    team.client.post(f"/runs/{run.pk}/suggestion/", {"choice": "tolerate_flakes"})
    assert team.item("suite", "suite").version == 1
