"""From what a person chose to the parts that will be read. No model is called here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Case, When

from judging.drafting import parts
from judging.drafting.coverage import Coverage, CoverageRow, Standing
from judging.drafting.passages import document
from judging.outcomes import Outcome
from judging.problems import Unfit
from simulations.wording import some_of
from studio.authoring.kinds import KINDS
from studio.authoring.models import Item
from studio.drafting.covering import coverage_now
from studio.drafting.models import Batch, Part
from studio.runs.models import Conversation, Run
from studio.runs.stored import read_transcripts
from studio.workspaces.models import User
from studio.workspaces.scope import current_workspace_id

MOST_CALLS = 2000


@dataclass(frozen=True)
class Order:
    articles: Sequence[Item]
    journeys: Sequence[Item]
    run: Run | None
    conversations: int
    only_gaps: bool
    model: Item
    sandbox: Item | None
    into: Item | None
    paths: list[str]


@transaction.atomic
def plan(order: Order, author: User) -> Batch:
    names = [item.name for item in (*order.articles, *order.journeys)]
    names += [f"Run {order.run.number}"] if order.run else []
    if not names:
        raise Unfit.because("Upload a document, or choose something to read.")
    past, left_out = _of_run(order.run, order.conversations) if order.run else ([], "")
    found = [*_of_items(order, coverage_now()), *past]
    if not found:
        if order.only_gaps:
            raise Unfit.because("All of that has scenarios already.")
        raise Unfit.because("That has no steps, guardrails or conversations to read.")
    if len(found) > MOST_CALLS:
        limit = f"That takes {len(found):,} calls, and the most at once is {MOST_CALLS:,}."
        raise Unfit.because(f"{limit} Choose less.")
    place = {"workspace_id": current_workspace_id()}
    batch = Batch.objects.create(
        **place,
        title=some_of(names, 3),
        model=order.model,
        sandbox=order.sandbox,
        paths=order.paths,
        left_out=left_out,
        author=author,
    )
    into = order.into.key if order.into else ""
    Part.objects.bulk_create(
        Part(
            **place,
            batch=batch,
            run=order.run if part.source == "conversation" else None,
            content=part.model_dump() | {"journey": part.journey or into},
        )
        for part in found
    )
    return batch


def _of_items(order: Order, coverage: Coverage) -> Iterator[parts.Part]:
    def wanted(line: CoverageRow) -> bool:
        return line.standing == Standing.NONE or not order.only_gaps

    for item in order.articles:
        covered = {line.digest for line in coverage.of_article(item.key) if not wanted(line)}
        yield from parts.article_parts(item.name, document(item.key, item.content["text"]), covered)
    for item in order.journeys:
        lines = filter(wanted, coverage.of_journey(KINDS["journey"].parse(item.content)))
        yield from parts.journey_parts(item.key, item.name, [line.text for line in lines])


def _of_run(run: Run, most: int) -> tuple[list[parts.Part], str]:
    rows = run.conversations.filter(replaced=False, turn_count__gt=0)
    failed_first = Case(When(outcome=Outcome.FAILED, then=0), default=1)
    chosen = list(
        rows.order_by(failed_first, "trial", "position").values_list("pk", "position")[:most]
    )
    transcripts = read_transcripts(Conversation.objects.filter(pk__in=dict(chosen)))
    found: dict[str, parts.Part] = {}
    for pk, position in chosen:
        name = f"Run {run.number}, conversation {position + 1}"
        for part in parts.conversation_parts(str(pk), name, transcripts[pk]):
            found.setdefault(part.text, part)  # the same words are paid for once
    unread = rows.count() - len(chosen)
    left_out = f"{unread:,} of the run's {rows.count():,} conversations are past your limit."
    return list(found.values()), left_out if unread else ""
