"""A conversation's verdicts as they stand after review."""

from dataclasses import dataclass

from judging.outcomes import needs_replacing
from judging.reviews import (
    AS_RESULT,
    CUSTOMER,
    Opinions,
    as_reviewed,
    opinions_in,
    with_audit_reviewed,
)
from judging.verdicts import UNMET_FIRST, Judging, Result, Severity, Verdict
from simulations.transcript import Ending
from studio.review.models import Review
from studio.runs.models import Conversation, State
from studio.runs.stored import latest_judging, outcome_columns


@dataclass(frozen=True)
class Reviewed:
    verdict: Verdict
    opinions: Opinions[Review]

    @property
    def result(self) -> Result:
        return self.opinions.result or self.verdict.result

    @property
    def overridden(self) -> bool:
        return self.result != self.verdict.result or self.opinions.in_conflict

    @property
    def is_of_the_customer(self) -> bool:
        return self.verdict.criterion == CUSTOMER

    @property
    def override(self) -> Review | None:
        differing = (r for r in self.opinions.reviews if r.result != self.verdict.result)
        return next(differing, None)


@dataclass(frozen=True)
class StandingVerdicts:
    original: Judging
    judging: Judging  # as reviewed
    verdicts: list[Reviewed]
    audit: Reviewed | None  # the finding on the simulated customer, as a verdict

    @property
    def findings(self) -> list[Reviewed]:
        """A doubt about the customer comes first, since the rest hangs on it."""
        if self.audit and self.audit.verdict.result != Result.PASS:
            return [self.audit, *self.verdicts]
        return [*self.verdicts, *filter(None, [self.audit])]

    def find(self, criterion: str) -> Reviewed | None:
        return next((r for r in self.findings if r.verdict.criterion == criterion), None)


def standing_of(conversation: Conversation) -> StandingVerdicts | None:
    if (judging := latest_judging(conversation)) is None:
        return None
    opinions = opinions_in(
        Review.objects.filter(conversation=conversation).select_related("author")
    )
    # By the judge's result, so that an override does not move its verdict away.
    ordered = sorted(
        with_audit_reviewed(judging, opinions).verdicts,
        key=lambda v: (UNMET_FIRST.index(v.result), list(Severity).index(v.severity)),
    )
    verdicts = [Reviewed(v, opinions.get(v.criterion, Opinions())) for v in ordered]
    audit = None
    if result := AS_RESULT.get(judging.audit):
        label = "The simulated customer kept to its brief"
        finding = Verdict(CUSTOMER, label, Severity.REQUIRED, False, result, judging.audit_reason)
        audit = Reviewed(finding, opinions.get(CUSTOMER, Opinions()))
    return StandingVerdicts(judging, as_reviewed(judging, opinions), verdicts, audit)


def restate(conversation: Conversation) -> bool:
    """Brings its trial into line with its judgings and reviews. Says whether its results moved."""
    attempts = [conversation]
    if conversation.run_id:
        same_trial = Conversation.objects.filter(
            run=conversation.run_id, position=conversation.position
        )
        attempts = list(same_trial.order_by("attempt"))
    settled = all(attempt.state == State.DONE for attempt in attempts)
    counted, moved = None, False
    for attempt in attempts:
        if attempt.state != State.DONE or (standing := standing_of(attempt)) is None:
            continue
        ending = Ending(attempt.ending)
        # An attempt that turns out to have been sound is the one that counts, not its replacement.
        if attempt is attempts[-1] or not needs_replacing(1, ending, standing.judging):
            counted = counted or attempt
        results = outcome_columns(ending, standing.judging)
        results["replaced"] = attempt is not counted if settled else attempt.replaced
        moved |= any(getattr(attempt, name) != value for name, value in results.items())
        Conversation.objects.filter(pk=attempt.pk).update(
            overridden=any(finding.overridden for finding in standing.findings),
            in_conflict=any(finding.opinions.in_conflict for finding in standing.findings),
            **results,
        )
    return moved
