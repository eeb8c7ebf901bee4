"""One action on many conversations of the queue."""

from collections import Counter
from collections.abc import Callable

from judging.problems import Unfit
from judging.reviews import Action
from judging.verdicts import Result
from studio.review.actions import Reviewer, reviewing
from studio.review.queue import Listed, QueueKind
from studio.runs.models import Conversation
from studio.workspaces.models import User

MOST_REVIEWED = 200
Refusals = Counter[str]  # how many were left as they were, by the reason


def agree_with_all(chosen: list[Listed], author: User) -> Refusals:
    """With the verdict that each is listed under, or with all of a pass's verdicts."""

    def agree(reviewer: Reviewer, row: Conversation, listed: Listed) -> None:
        if listed.kind in (QueueKind.SPOT_CHECK, QueueKind.PASSED) and not listed.criterion:
            reviewer.agree_with_the_rest(row)
        else:
            reviewer.agree(row, _criterion_of(listed))

    return _each(chosen, author, agree)


def override_all(chosen: list[Listed], author: User, result: Result, reason: str) -> Refusals:
    def override(reviewer: Reviewer, row: Conversation, listed: Listed) -> None:
        reviewer.decide(Action.OVERRIDE, row, _criterion_of(listed), result, reason)

    return _each(chosen, author, override)


def _criterion_of(listed: Listed) -> str:
    if not listed.criterion:
        raise Unfit.because("Open it to choose the verdict: it is not listed under one.")
    return listed.criterion


def _each(
    chosen: list[Listed], author: User, review: Callable[[Reviewer, Conversation, Listed], None]
) -> Refusals:
    if len(chosen) > MOST_REVIEWED:
        limit = f"At most {MOST_REVIEWED} verdicts can be reviewed at once. Narrow the filters."
        raise Unfit.because(limit)
    rows, refusals = Conversation.objects.in_bulk([listed.pk for listed in chosen]), Refusals()
    with reviewing(rows.values(), author) as reviewer:
        for listed in sorted(chosen):
            try:
                review(reviewer, rows[listed.pk], listed)
            except Unfit as unfit:
                refusals[str(unfit)] += 1
    return refusals
