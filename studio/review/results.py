"""A stored run read back whole, as its report needs it, in a fixed number of queries."""

from collections import defaultdict

from judging.engine import Attempt
from judging.results import Results, Trial
from judging.reviews import as_reviewed, opinions_in
from judging.totals import Cell
from simulations.spending import Spending
from studio.review.models import Review
from studio.runs import stored
from studio.runs.models import Conversation, Run, State
from studio.runs.plans import plan_of
from studio.runs.totals import grounds_of

_READ = (*Cell._fields, "position", "trial", "extra", "attempt", "calls", "tokens", "cost")


def results_of(run: Run) -> Results:
    plan, rows = plan_of(run.snapshot_id), Conversation.objects.filter(run=run)
    done = rows.filter(state=State.DONE)
    transcripts, judgings = stored.read_transcripts(done), stored.latest_judgings(done)
    reviews: dict[object, list[Review]] = defaultdict(list)
    for review in Review.objects.filter(conversation__run=run).order_by("pk"):
        reviews[review.conversation_id].append(review)
    trials: dict[int, Trial] = {}
    # The attempt that counts comes last. After a review, that may be the first that was played.
    for row in rows.only(*_READ).order_by("position", "-replaced", "attempt"):
        trial = trials.setdefault(row.position, Trial(plan.case_of(row), row.trial, row.extra))
        if row.pk not in judgings:
            trial.unfinished = True
            continue
        judging = judgings[row.pk]
        if row.pk in reviews:
            judging = as_reviewed(judging, opinions_in(reviews[row.pk]))
        attempt = Attempt(str(row.pk), trial.case, row.attempt, transcripts[row.pk], judging)
        attempt.spending = Spending(row.calls, row.tokens, row.cost)
        trial.attempts.append(attempt)
    return Results(
        plan.suite,
        list(trials.values()),
        grounds_of(run),
        run.stopped_because or None,
        run.partial,
        run.label,
        run.judge_fitness,
    )
