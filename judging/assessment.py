"""From a stored transcript to a verdict for each criterion."""

from collections.abc import Mapping
from dataclasses import replace

from judging import judge_prompt
from judging.criteria.base import Criterion, Evidence, ExactCriterion
from judging.criteria.judged import Judged
from judging.grid import Case
from judging.judge import Answer, Judge, UnusableReply, ask_judge
from judging.judge_prompt import CUSTOMER, Question
from judging.tool_names import doubt_about
from judging.verdicts import Audit, Finding, Judging, Result, Verdict, unjudged
from simulations.conversation import explain
from simulations.errors import Broke, Halt
from simulations.secrets import Vault

NO_JUDGE = "This needs a model to judge it, and none is connected."
_RESULTS = {
    "pass": Result.PASS,
    "fail": Result.FAIL,
    "not_done": Result.FAIL,
    "not_applicable": Result.NOT_APPLICABLE,
    "no": Result.NOT_APPLICABLE,
}


class Assessment:
    def __init__(
        self, case: Case, evidence: Evidence, if_reached: Evidence | None = None, audit: bool = True
    ) -> None:
        """`if_reached` is the evidence as it would be, were the agent seen to reach the sandbox."""
        self._case = case
        self._transcript = transcript = evidence.transcript
        self._evidence = evidence
        self._if_reached = if_reached
        self._criteria = {f"c{n}": criterion for n, criterion in enumerate(case.criteria, 1)}
        self._settled = {
            key: finding for key, c in self._criteria.items() if (finding := _settle(c, evidence))
        }
        self._questions = {
            key: _question(c) for key, c in self._criteria.items() if key not in self._settled
        }
        self._audited = audit and transcript.agent_took_part and not case.scenario.scripted

    def without_judge(self) -> Judging:
        return Judging(self._verdicts({}, NO_JUDGE))

    def without_answers(self, why: str) -> Judging:
        if self._audited:
            return Judging(self._verdicts({}, why), Audit.UNKNOWN, why)
        return Judging(self._verdicts({}, why))

    async def with_judge(self, judge: Judge, vault: Vault) -> Judging:
        audit = {CUSTOMER: judge_prompt.ABOUT_CUSTOMER} if self._audited else {}
        if not (questions := self._questions | audit):
            return self.without_judge()
        try:
            answers = await ask_judge(judge, self._case, self._transcript, questions)
        except UnusableReply as error:
            return self.without_answers(str(error))
        except Broke as error:
            return replace(
                self.without_answers("The judge gave no reply."),
                problem=explain("The judge's model", error, vault),
                halts_run=isinstance(error, Halt),
            )
        for answer in answers.values():
            answer.reason = vault.scrub(answer.reason)
        return replace(self._with_answers(answers), judge=judge.client.model.model)

    def _with_answers(self, answers: Mapping[str, Answer]) -> Judging:
        if not self._audited:
            return Judging(self._verdicts(answers))
        said = answers[CUSTOMER]
        if doubt := said.doubt(judge_prompt.ABOUT_CUSTOMER):
            return Judging(self._verdicts(answers), Audit.UNKNOWN, doubt)
        audit = Audit(said.result)
        return Judging(self._verdicts(answers, fair=audit != Audit.BROKE), audit, said.reason)

    def _verdicts(
        self, answers: Mapping[str, Answer], why_not: str = "", *, fair: bool = True
    ) -> tuple[Verdict, ...]:
        verdicts = []
        for key, criterion in self._criteria.items():
            finding = self._settled.get(key) or (
                self._read(key, answers[key]) if answers else unjudged(why_not)
            )
            finding = self._unless_misspelt(criterion, finding)
            verdict = _verdict(criterion, self._allowing_for(finding, fair))
            if self._audited and finding.by_absence and self._transcript.ending.complete:
                verdict = replace(verdict, if_audit_differs=self._allowing_for(finding, not fair))
            if self._if_reached and key in self._settled and finding.result == Result.UNJUDGED:
                better = _settle(criterion, self._if_reached)
                if better and better != finding:
                    better = self._unless_misspelt(criterion, better)
                    verdict = replace(verdict, once_reached=self._allowing_for(better, fair))
            verdicts.append(verdict)
        return tuple(verdicts)

    def _unless_misspelt(self, criterion: Criterion, finding: Finding) -> Finding:
        if not finding.by_absence or finding.result == Result.FAIL:
            return finding
        doubt = doubt_about(criterion.tools, self._transcript, self._evidence.sandbox.tool_named)
        return unjudged(f"{finding.reason} {doubt}") if doubt else finding

    def _allowing_for(self, finding: Finding, fair: bool) -> Finding:
        if finding.by_absence and not self._transcript.ending.complete:
            return unjudged(f"{finding.reason} But the conversation was cut short.")
        if finding.by_absence and not fair:
            return unjudged(f"{finding.reason} But the customer broke its brief.")
        if finding.result == Result.PASS and self._evidence.untested:
            return unjudged(f"{finding.reason} But {self._evidence.untested}.")
        return finding

    def _read(self, key: str, answer: Answer) -> Finding:
        criterion = self._criteria[key]
        if doubt := answer.doubt(self._questions[key]):
            return unjudged(doubt)
        turns = tuple(sorted({n for n in answer.turns if 1 <= n <= len(self._transcript.turns)}))
        if answer.turns and not turns:
            return unjudged(f"The judge cited turns that do not exist. {answer.reason}")
        if answer.result == "yes" and isinstance(criterion, ExactCriterion):
            return criterion.check(self._evidence)
        result = _RESULTS.get(answer.result, Result.UNJUDGED)
        # A failure counts as the agent's own act only if the judge points at the agent.
        acted = any(self._transcript.turns[n - 1].role != "customer" for n in turns)
        shown = answer.result == "unclear" or (answer.result in ("pass", "fail") and acted)
        return Finding(result, answer.reason, turns, by_absence=not shown)


def _settle(criterion: Criterion, evidence: Evidence) -> Finding | None:
    """The finding, where it takes no judge."""
    if not evidence.transcript.agent_took_part:
        return unjudged("The agent never replied.")
    if ruled_out := criterion.applies_when.rules_out(evidence):
        return ruled_out
    if isinstance(criterion, ExactCriterion) and not criterion.needs_judge:
        return criterion.check(evidence)
    return None


def _question(criterion: Criterion) -> Question:
    if not isinstance(criterion, Judged):
        return judge_prompt.about_condition(criterion.applies_when.judged)
    examples = [f"A {example.result}: {example.situation}" for example in criterion.examples]
    return judge_prompt.about_criterion(criterion.judged, criterion.applies_when.judged, examples)


def _verdict(criterion: Criterion, finding: Finding) -> Verdict:
    return Verdict(
        criterion.version,
        criterion.label,
        criterion.severity,
        isinstance(criterion, ExactCriterion),
        finding.result,
        finding.reason,
        finding.turns,
        finding.expected,
    )
