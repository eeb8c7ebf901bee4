from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import transaction

from judging.criteria.base import Condition
from judging.problems import Problem, Unfit
from judging.reviews import CUSTOMER, Action
from judging.verdicts import Result
from studio.audit.log import record
from studio.review.models import Review
from studio.review.standing import Reviewed, StandingVerdicts, restate, standing_of
from studio.runs.feed import announce_on_commit, feed_of
from studio.runs.models import Conversation, Run, State
from studio.runs.plans import plan_of
from studio.runs.totals import keep_summary
from studio.workspaces.models import User

_AUDITED = {Action.OVERRIDE: "overrode", Action.SETTLE: "settled", Action.UNDO: "undid"}


def possible_results(conversation: Conversation, criterion: str) -> list[Result]:
    """Only a criterion with a stated condition can be not applicable."""
    own = None if criterion == CUSTOMER else plan_of(conversation.snapshot_id).criteria[criterion]
    if own is not None and own.applies_when != Condition():
        return [Result.PASS, Result.FAIL, Result.NOT_APPLICABLE]
    return [Result.PASS, Result.FAIL]


def override_verdict(
    conversation: Conversation, criterion: str, author: User, result: Result, reason: str
) -> None:
    with reviewing([conversation], author) as reviewer:
        reviewer.decide(Action.OVERRIDE, conversation, criterion, result, reason)


def settle_conflict(
    conversation: Conversation, criterion: str, author: User, result: Result, reason: str
) -> None:
    with reviewing([conversation], author) as reviewer:
        reviewer.decide(Action.SETTLE, conversation, criterion, result, reason)


def agree(conversation: Conversation, criterion: str, author: User) -> None:
    """With the judge's or the check's verdict, whatever others have made of it."""
    with reviewing([conversation], author) as reviewer:
        reviewer.agree(conversation, criterion)


def agree_with_the_rest(conversation: Conversation, author: User) -> None:
    """With each verdict that nobody has reviewed yet."""
    with reviewing([conversation], author) as reviewer:
        reviewer.agree_with_the_rest(conversation)


def take_back_review(conversation: Conversation, criterion: str, author: User) -> None:
    """Takes back one's own review. To answer another's, review it too."""
    with reviewing([conversation], author) as reviewer:
        reviewer.undo(conversation, criterion)


def tell_watchers(conversation: Conversation) -> None:
    announce_on_commit(feed_of(conversation.run_id, conversation.pk), [conversation.pk])


@contextmanager
def reviewing(conversations: Iterable[Conversation], author: User) -> Iterator["Reviewer"]:
    """Under lock, so that reviews made at the same moment each count the other.

    A run's totals are counted once at the end, however many of its conversations were reviewed.
    """
    own_runs = Run.objects.filter(pk__in={row.run_id for row in conversations if row.run_id})
    with transaction.atomic():
        runs = list(own_runs.select_for_update(no_key=True).order_by("pk"))
        yield (reviewer := Reviewer(author))
        for run in runs:
            if run.finished_at and run.pk in reviewer.changed_runs:
                keep_summary(run)


class Reviewer:
    """Each method refuses before it writes, so a batch can go on past a refusal."""

    def __init__(self, author: User) -> None:
        self.changed_runs: set[int | None] = set()
        self._author = author

    def decide(
        self, action: Action, row: Conversation, criterion: str, result: Result, reason: str
    ) -> None:
        with self._changing(row) as standing:
            finding = _found(standing, criterion)
            if result not in possible_results(row, criterion):
                raise Unfit([Problem(("result",), "This criterion cannot have that result.")])
            if not reason.strip():
                raise Unfit([Problem(("reason",), "This is needed.")])
            if action == Action.SETTLE and not finding.opinions.in_conflict:
                raise Unfit.because("There is no conflict here any more.")
            self._add(row, finding, action, result, reason.strip())

    def agree(self, row: Conversation, criterion: str) -> None:
        with self._changing(row) as standing:
            finding = _found(standing, criterion)
            if (result := finding.verdict.result) == Result.UNJUDGED:
                raise Unfit.because("There is no verdict to agree with. Give your own.")
            own = finding.opinions.by_author.get(self._author.pk)
            if own is None or own.result != result:
                self._add(row, finding, Action.AGREE, result)

    def agree_with_the_rest(self, row: Conversation) -> None:
        with self._changing(row) as standing:
            for finding in standing.findings:
                if not finding.opinions.reviews and finding.verdict.result != Result.UNJUDGED:
                    self._add(row, finding, Action.AGREE, finding.verdict.result)

    def undo(self, row: Conversation, criterion: str) -> None:
        with self._changing(row) as standing:
            finding = _found(standing, criterion)
            if self._author.pk in finding.opinions.by_author:
                self._add(row, finding, Action.UNDO)

    @contextmanager
    def _changing(self, row: Conversation) -> Iterator[StandingVerdicts]:
        row = Conversation.objects.select_for_update(no_key=True).get(pk=row.pk)
        if row.state != State.DONE or (before := standing_of(row)) is None:
            raise Unfit.because("It is still being played or judged.")
        yield before
        after = standing_of(row)
        # Most agreements change nothing.
        if restate(row) or (after and after.judging != before.judging):
            self.changed_runs.add(row.run_id)
        tell_watchers(row)

    def _add(
        self, row: Conversation, on: Reviewed, action: Action, result: str = "", reason: str = ""
    ) -> None:
        Review.objects.create(
            workspace_id=row.workspace_id,
            conversation=row,
            criterion=on.verdict.criterion,
            author=self._author,
            action=action,
            result=result,
            reason=reason,
        )
        # An agreement that answers an override, or withdraws one, moves the gate too.
        if verb := _AUDITED.get(action, "agreed with" if on.overridden else ""):
            what = f"the verdict on “{on.verdict.label}”"
            if action == Action.UNDO:
                what = f"a review of {what}"
            link = row.get_absolute_url()
            record(self._author, verb, what, link, was=on.result, result=result, reason=reason)


def _found(standing: StandingVerdicts, criterion: str) -> Reviewed:
    if (finding := standing.find(criterion)) is None:
        raise Unfit.because("This conversation has no such verdict.")
    return finding
