"""What a run adds to the queue as it finishes, beyond what did not pass."""

from math import ceil

from django.db.models import Exists, OuterRef

from judging.outcomes import Outcome
from judging.verdicts import Result
from studio.review.models import Review
from studio.review.search import index_later
from studio.review.tickets import change_tickets
from studio.runs.models import Conversation, Run, Verdict
from studio.runs.plans import plan_of

SHARE_CHECKED = 0.1
FEWEST_CHECKED, MOST_CHECKED = 3, 20


def take_in(run: Run) -> None:
    draw_spot_checks(run)
    _queue_splits(run)
    index_later()


def draw_spot_checks(run: Run) -> None:
    """Ids are random, so the lowest are a random sample, and the same one at each drawing."""
    passes = Conversation.objects.filter(
        run=run, outcome=Outcome.PASSED, replaced=False, overridden=False
    )
    size = min(MOST_CHECKED, max(FEWEST_CHECKED, ceil(SHARE_CHECKED * passes.count())))
    change_tickets(passes.order_by("pk")[:size], spot_check=True)


def _queue_splits(run: Run) -> None:
    """A split on an advisory criterion leaves its conversation passed, yet needs a person."""
    if plan_of(run.snapshot_id).suite.judge_votes == 1:
        return
    reviews = Review.objects.filter(
        conversation=OuterRef("judging__conversation"), criterion=OuterRef("criterion")
    )
    undecided = Verdict.objects.filter(
        ~Exists(reviews),
        judging__conversation__run=run,
        judging__snapshot=run.snapshot_id,
        result=Result.UNJUDGED,
        exact=False,
    )
    passes = Conversation.objects.filter(outcome=Outcome.PASSED, replaced=False)
    split = passes.filter(pk__in=undecided.values("judging__conversation"))
    change_tickets(split, split=True, done_by_id=None)
