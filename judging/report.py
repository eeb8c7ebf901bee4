"""The report of a run, as `--report` writes it."""

from collections import Counter
from dataclasses import asdict
from statistics import fmean
from typing import Any

from judging.baseline import Baseline
from judging.comparison import compare
from judging.engine import Attempt
from judging.judge_check import Fitness
from judging.outcomes import Outcome
from judging.results import Results, Trial
from judging.statistics import flaky_scenarios, pass_rate, percentiles, rates_by
from judging.verdicts import Result, Verdict
from simulations.spending import Spending
from simulations.transcript import Turn
from simulations.voice.measures import latencies, talk_overs, yields
from simulations.voice.record import CallRecord


def report_of(results: Results) -> dict[str, Any]:
    suite, totals, grounds = results.suite, results.totals, results.grounds
    counts = {outcome.value: totals.counts[outcome] for outcome in Outcome}
    counts[Outcome.UNJUDGED] += totals.unplayed
    rate, suggestion = pass_rate(totals), suite.gate.suggest(totals, grounds)
    changes = compare(grounds.baseline, totals, grounds.facts) if grounds.baseline else []
    unfit = results.judge_fitness == Fitness.UNFIT
    return {
        "suite": suite.name,
        "label": results.label,
        "gate": results.ruling.decision,
        "gate_reason": results.ruling.reason,
        "gate_suggestion": suggestion and suggestion.reason,
        "judge_fitness": results.judge_fitness or None,
        "waivers": [waiver.content() for waiver in results.ruling.waivers],
        "stopped_because": results.stopped_because,
        "counts": counts,
        "pass_rate": rate and rate.value,
        "pass_rate_interval": rate and [rate.low, rate.high],
        "pass_k": {str(k): round(chance, 6) for k, chance in totals.pass_k().items()},
        "statistics": _statistics(results),
        "comparison": [
            {
                "scenario": c.name,
                "change": c.change,
                "before": c.before._asdict(),
                "after": c.after._asdict(),
            }
            for c in changes
        ],
        "conversations": [_trial(trial) for trial in results.trials if not trial.extra],
        "extra_trials": [_trial(trial) for trial in results.trials if trial.extra],
        "baseline": Baseline.of(totals, grounds.facts, unfit).content(),
    }


def _statistics(results: Results) -> dict[str, Any]:
    totals, facts = results.totals, results.grounds.facts
    last = [attempt for trial in results.trials if not trial.extra and (attempt := trial.last)]
    decided = [a for a in last if a.outcome in (Outcome.PASSED, Outcome.FAILED)]
    failures = Counter(
        v.label for a in decided for v in a.judging.verdicts if v.result == Result.FAIL
    )
    scenarios = {cell[:2]: known.scenario for cell, known in facts.items()}
    spending = sum((a.spending for trial in results.trials for a in trial.attempts), Spending())
    return {
        "flaky": [
            {"scenario": scenarios[key], **s._asdict()}
            for key, s in flaky_scenarios(totals).items()
        ],
        "failures_by_criterion": dict(failures.most_common()),
        **{f"by_{part}": _rates(results, part) for part in ("journey", "persona", "channel")},
        "handoff_rate": fmean(bool(a.transcript.handoffs) for a in decided) if decided else None,
        "latency": {
            f"p{p}": s
            for p, s in percentiles(w for a in last for w in a.transcript.waits()).items()
        },
        **asdict(spending),
    }


def _rates(results: Results, part: Any) -> list[dict[str, Any]]:
    names = {
        getattr(c, part): getattr(known, part, c.channel)
        for c, known in results.grounds.facts.items()
    }
    rates = rates_by(results.totals, part)
    return [{"name": names[key], **rate.score._asdict()} for key, rate in rates.items()]


def _trial(trial: Trial) -> dict[str, Any]:
    unplayed = {"outcome": Outcome.UNJUDGED, "ending": "not_played", "turns": [], "verdicts": []}
    return {
        "journey": trial.case.journey.name,
        "scenario": trial.case.scenario.name,
        "persona": trial.case.persona.name,
        "channel": trial.case.channel,
        "trial": trial.number,
        **(_attempt(trial.last) if trial.last else unplayed),
        "attempts": [_attempt(a) for a in trial.attempts if a is not trial.last],
    }


def _attempt(attempt: Attempt) -> dict[str, Any]:
    transcript, judging = attempt.transcript, attempt.judging
    return {
        "id": attempt.id,
        "outcome": attempt.outcome,
        "ending": transcript.ending,
        "problem": transcript.problem or judging.problem,
        "customer_audit": {"result": judging.audit, "reason": judging.audit_reason},
        "handoffs": transcript.handoffs,
        "sandbox_changes": transcript.sandbox_changes,
        **({"call": _call(transcript.voice)} if transcript.voice else {}),
        "turns": [_turn(turn) for turn in transcript.turns],
        "verdicts": [_verdict(verdict) for verdict in judging.verdicts],
    }


def _call(call: CallRecord) -> dict[str, Any]:
    readings = {
        "latency": latencies(call),
        "yielding": yields(call),
        "talking_over": talk_overs(call),
    }
    return {name: part for name, part in asdict(call).items() if name != "peaks"} | {
        name: [{"turn": r.turn, "seconds": r.value, "at_least": r.at_least} for r in own]
        for name, own in readings.items()
    }


def _turn(turn: Turn) -> dict[str, Any]:
    return {
        "number": turn.number,
        "role": turn.role,
        "text": turn.text,
        "visit": turn.visit,
        "started": turn.started,
        "first_token": turn.first_token,
        "ended": turn.ended,
        **({"call": turn.call} if turn.call else {}),
    }


def _verdict(verdict: Verdict) -> dict[str, Any]:
    return {
        "criterion": verdict.label,
        "severity": verdict.severity,
        "result": verdict.result,
        "reason": verdict.reason,
        "turns": verdict.turns,
    }
