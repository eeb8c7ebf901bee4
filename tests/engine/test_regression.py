from dataclasses import replace
from random import Random

import orjson
import pytest

from benchmarks.regression_gate import MOST_CONVERSATIONS, TARGETS, one_run
from judging.baseline import Baseline, baseline_in_report
from judging.comparison import compare
from judging.extra_trials import next_round
from judging.fingerprints import facts_of
from judging.gate import Gate
from judging.grid import cases_of
from judging.outcomes import Outcome
from judging.regression import most_extra_trials
from judging.totals import Totals
from simulations.transcript import Ending
from tests.engine.results import CLEAN, add, baseline_of, cell, run_of
from tests.engine.stage import DEPOT, REFUND_TOOL, modelled, suite_of

GATE = Gate(choice="no_regression")
BEFORE = ["pppppppf", CLEAN, CLEAN]


def followed_up(letter, *results):
    """Plays extra trials, each of which comes to `letter`, until none is wanted."""
    totals, grounds = run_of(*results, before=BEFORE)
    while needed := next_round(GATE, totals, grounds):
        assert list(needed) == [cell(0)]
        add(totals, 0, letter * needed[cell(0)], extra=True)
    return totals, GATE.rule(totals, grounds)


def facts(stage, scenario=None, **settings):
    suite = suite_of(stage.data(modelled(DEPOT, key="late") | (scenario or {}), **settings))
    return facts_of(suite, cases_of(suite))


def fingerprints(*args, **kwargs):
    return [known.fingerprint for known in facts(*args, **kwargs).values()]


def test_a_flake_is_cleared_by_extra_trials_which_enter_no_figure():
    totals, ruling = followed_up("p", "pf", "pp", "pp")
    assert ruling.decision == "passed" and totals.extra_done
    assert (totals.done, totals.pass_rate) == (6, 5 / 6)
    assert totals.pass_k() == pytest.approx({1: 5 / 6, 2: 2 / 3})


def test_what_an_unfit_judge_failed_in_the_baseline_excuses_nothing():
    totals, grounds = run_of("pp", "ff", before=[CLEAN, "f" * 8])
    assert GATE.rule(totals, grounds).decision == "passed"
    unfit = grounds.baseline.model_copy(update={"judge_was_unfit": True})
    ruling = GATE.rule(totals, replace(grounds, baseline=unfit))
    assert ruling.decision == "inconclusive" and "baseline's judge" in ruling.reason


def test_a_regression_is_confirmed_by_extra_trials():
    _, ruling = followed_up("f", "pf", "pp", "pp")
    assert ruling.decision == "failed"
    assert ruling.reason.startswith("“Scenario 0” got worse: it passed 1 of")


def test_broken_extra_trials_prove_nothing_and_come_to_an_end():
    totals, ruling = followed_up("e", "pf", "pp", "pp")
    assert (ruling.decision, totals.extra_done) == ("inconclusive", most_extra_trials(3))


def test_a_cell_that_looks_worse_does_not_pass_before_its_extra_trials():
    assert GATE.rule(*run_of("pf", "pp", "pp", before=BEFORE)).decision == "inconclusive"


def test_no_trial_is_added_where_it_would_tell_nothing():
    totals, grounds = run_of("pf", "pp", "pp", before=BEFORE)
    assert next_round(GATE, totals, grounds)
    assert not next_round(Gate(choice="tolerate_flakes"), totals, grounds)
    assert not next_round(GATE, replace(totals, trials=7), grounds)
    assert not next_round(GATE, add(totals, 1, "f", critical=True, extra=True), grounds)
    assert not next_round(GATE, *run_of("pp", "pp", "pp", before=BEFORE))


def test_a_slight_fall_everywhere_fails():
    ruling = GATE.rule(*run_of(*["pppf"] * 30, before=["pppppppf", CLEAN] * 15))
    assert ruling.decision == "failed" and "as a whole" in ruling.reason


def test_what_failed_in_the_baseline_too_is_no_regression():
    assert GATE.rule(*run_of("ff", "pp", before=["f" * 8, CLEAN])).decision == "passed"


@pytest.mark.parametrize(
    ("grounds", "words"),
    [
        ({}, "no baseline"),
        ({"before": ["pp", CLEAN]}, "too few trials of “Scenario 0”"),
        ({"before": ["e" * 8, CLEAN]}, "too few trials of “Scenario 0”"),
        ({"before": [CLEAN, CLEAN], "changed": [0, 1]}, "changed since the baseline"),
    ],
)
def test_a_baseline_that_is_missing_or_too_small_is_inconclusive(grounds, words):
    ruling = GATE.rule(*run_of("pp", "pp", **grounds))
    assert ruling.decision == "inconclusive" and words in ruling.reason


@pytest.mark.parametrize("grounds", [{"before": [CLEAN]}, {"before": BEFORE, "changed": [1]}])
def test_a_new_or_changed_test_must_pass_every_time(grounds):
    assert GATE.rule(*run_of("pp", "pp", **grounds)).decision == "passed"
    ruling = GATE.rule(*run_of("pp", "pf", **grounds))
    assert ruling.decision == "failed" and "no baseline it must pass every time" in ruling.reason


def test_the_simulation_tells_an_unchanged_agent_from_a_fallen_one():
    random = Random(0)
    same, _, fallen = ([one_run(random, s) for _ in range(40)] for s, _, _ in TARGETS)
    assert sum(decision == "passed" for decision, _ in same) >= 36
    assert sum(decision == "failed" for decision, _ in fallen) >= 36
    assert max(used for _, used in same + fallen) <= MOST_CONVERSATIONS


def test_a_baseline_is_read_back_from_a_report():
    baseline = baseline_of("ppf", "pe")
    assert (
        baseline_in_report(orjson.dumps({"gate": "", "baseline": baseline.content()})) == baseline
    )


@pytest.mark.parametrize("report", [b"", b"[]", b'{"gate": "passed"}', b"[" * 100_000])
def test_a_file_with_no_baseline_is_refused(report):
    with pytest.raises(ValueError, match="no baseline"):
        baseline_in_report(report)


@pytest.mark.parametrize(
    "edit",
    [
        {"scenario": {"goal": "Something else."}},
        {"scenario": {"criteria": [{**DEPOT, "severity": "critical"}]}},
        {"personas": [{"name": "Ana", "mood": "angry"}]},
        {"channels": ["sms"]},
        {"journey": {"steps": ["Ask."]}},
        {"journey": {"guardrails": ["Safe"]}},
        {"journey": {"variants": [{"channel": "chat", "text": "Be brief."}]}},
        {"sandbox": REFUND_TOOL},
    ],
)
def test_a_fingerprint_changes_with_the_test(stage, edit):
    assert fingerprints(stage, **edit) != fingerprints(stage)


@pytest.mark.parametrize(
    "edit",
    [
        {"scenario": {"name": "Renamed", "tags": ["smoke"]}},
        {"scenario": {"criteria": [DEPOT, {"says": "sorry", "severity": "advisory"}]}},
        {"journey": {"variants": [{"channel": "sms", "text": "Be brief."}]}},
        {"trials": 9, "gate": "no_regression"},
        {"agent": {"kind": "http", "url": "http://agent.test", "reply": "answer"}},
    ],
)
def test_a_fingerprint_outlives_what_is_no_part_of_the_test(stage, edit):
    assert fingerprints(stage, **edit) == fingerprints(stage)


def test_records_count_by_their_content_wherever_they_are_kept(stage):
    def with_records(status, **more):
        orders = {"name": "orders", "records": {"A-1": {"status": status}}, **more}
        return fingerprints(stage, sandbox={"collections": [orders]})

    assert with_records("late") == with_records("late", stored="abc") != with_records("lost")


def test_a_cell_is_named_by_as_much_as_tells_it_apart(stage):
    assert [known.name for known in facts(stage).values()] == ["Late"]
    names = [known.name for known in facts(stage, channels=["chat", "sms"]).values()]
    assert names == ["Late (Chat)", "Late (SMS)"]


@pytest.mark.parametrize(
    ("before", "after", "change", "beyond_chance"),
    [
        (CLEAN, "ffffffpf", "regressed", True),
        ("p", "f", "regressed", False),
        ("ffffffff", "pppppppf", "fixed", True),
        ("f", "p", "fixed", False),
        (CLEAN, "pppf", "flaky", False),
        ("ppff", "pp", "flaky", False),
        ("pp", "ppp", "unchanged", False),
        ("ff", "ff", "unchanged", False),
        ("pp", "eu", "undecided", False),
    ],
)
def test_two_runs_are_compared_cell_by_cell(before, after, change, beyond_chance):
    totals, grounds = run_of(after)
    (scenario,) = compare(baseline_of(before), totals, grounds.facts)
    assert (scenario.change, scenario.cells[0].beyond_chance) == (change, beyond_chance)


def test_a_test_that_changed_came_or_went_is_no_regression():
    totals, grounds = run_of("ffff", "ffff", changed=[0])
    found = [compare(baseline_of(*[CLEAN] * n), totals, grounds.facts) for n in (1, 3)]
    assert [[scenario.change for scenario in each] for each in found] == [
        ["test_changed", "new"],
        ["regressed", "test_changed", "removed"],
    ]


def test_a_scenario_has_regressed_if_it_has_on_one_channel(stage):
    known, before, after = facts(stage, channels=["chat", "sms"]), Totals(16), Totals(16)
    for place, outcome in zip(known, [Outcome.PASSED, Outcome.FAILED], strict=True):
        before.add(place, Outcome.PASSED, Ending.CUSTOMER_ENDED, times=8)
        after.add(place, outcome, Ending.CUSTOMER_ENDED, times=8)
    (scenario,) = compare(Baseline.of(before, known), after, known)
    assert (scenario.name, scenario.change, scenario.after) == ("Late", "regressed", (8, 8))
    assert scenario.cells[0].name == "Late (SMS)"


def test_failing_everything_as_the_baseline_did_is_no_pass():
    totals, grounds = run_of("ff", before=["f" * 8])
    assert Gate(choice="no_regression").rule(totals, grounds).decision == "inconclusive"
