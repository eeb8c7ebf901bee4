"""Judging a run's stored conversations again, without calling the agent."""

from typing import Annotated, Any

from django.db import transaction
from django.db.models import Q
from pydantic import Field, TypeAdapter

from judging.problems import Unfit, validate
from judging.suite import Names, Suite
from simulations.spec import Ask, Name, Spec
from simulations.transcript import Ending
from studio.authoring.catalogue import Catalogue
from studio.authoring.kinds import Content
from studio.playing.finishing import settle_run
from studio.runs.feed import announce_on_commit, feed_of
from studio.runs.fitness import judge_columns
from studio.runs.lanes import Lane, wake_on_commit
from studio.runs.models import Run, State
from studio.runs.plans import freeze, plan_of

# The parts of a scenario and of a journey that bear on judging, and not on what was played.
OF_A_SCENARIO = ("criteria", "rubrics", "resolution")
OF_A_JOURNEY = ("guardrails",)
_CUT_OFF = Q(state=State.SKIPPED) | Q(ending=Ending.STOPPED)


_OTHERWISE = "With another judge, more rubrics or more votes"


class Again(Spec):
    judge: Annotated[
        Name | None,
        Ask("Judge", "None: the one that it had.", section=_OTHERWISE, folded=True, refers="model"),
    ] = None
    rubrics: Annotated[
        Names,
        Ask(
            "Add these rubrics to every scenario",
            "For this run alone.",
            section=_OTHERWISE,
            folded=True,
            refers="rubric",
        ),
    ] = []
    votes: Annotated[
        int,
        Field(ge=1, le=9),
        Ask(
            "Times that the judge is asked",
            "Where its votes split, a person decides.",
            section=_OTHERWISE,
            folded=True,
        ),
    ] = 1


def as_last_time(run: Run) -> Content:
    """What the form opens on, so that a rubric that was added is not dropped unawares."""
    suite = plan_of(run.snapshot_id).suite
    first = plan_of(run.first_snapshot_id or run.snapshot_id).suite
    return {"votes": suite.judge_votes, "rubrics": sorted(_shared(suite) - _shared(first))}


def _shared(suite: Suite) -> set[str]:
    each = (scenario.rubrics for journey in suite.journeys for scenario in journey.scenarios)
    return {rubric.key for rubric in suite.rubrics}.intersection(*each)


@transaction.atomic
def judge_again(run: Run, how: Again) -> None:
    """By the criteria as they are now. Earlier judgings stay, and reviews go on counting."""
    run = Run.objects.select_for_update(no_key=True).get(pk=run.pk)
    if not run.finished_at:
        raise Unfit.because("Wait until this run has finished.")
    suite = validate(TypeAdapter(Suite), _rejudged(run, how))
    snapshot = freeze(suite)
    Run.objects.filter(pk=run.pk).update(
        first_snapshot=run.first_snapshot_id or run.snapshot_id,
        snapshot=snapshot,
        finished_at=None,
        summary=None,
        stopped_because="",
        partial=run.partial or run.conversations.filter(_CUT_OFF).exists(),
        **judge_columns(suite),
    )
    run.conversations.update(snapshot=snapshot)
    run.conversations.filter(state=State.DONE).update(state=State.ABANDONED)
    settle_run(run.pk)  # in case there is nothing to judge
    wake_on_commit(Lane.RUNS)
    announce_on_commit(feed_of(run.pk))


def _rejudged(run: Run, how: Again) -> Content:
    catalogue = Catalogue()
    has_items = bool(run.suite_id or run.imported)  # a suite that was sent as a file has none
    records_left_out: Any = {"sandbox": {"collections": {"__all__": {"records"}}}}
    content = plan_of(run.snapshot_id).suite.model_dump(mode="json", exclude=records_left_out)

    def now(kind: str, own: Content, names: tuple[str, ...]) -> Content:
        item = catalogue.get(kind, own["key"]) if has_items else None
        return {name: item.content[name] for name in names} if item else {}

    rubrics = {rubric["key"]: rubric for rubric in content["rubrics"]}
    for journey in content["journeys"]:
        journey |= now("journey", journey, OF_A_JOURNEY)
        for scenario in journey["scenarios"]:
            scenario |= now("scenario", scenario, OF_A_SCENARIO)
            scenario["rubrics"] = list(dict.fromkeys([*scenario["rubrics"], *how.rubrics]))
            current = scenario["rubrics"] if has_items else how.rubrics
            rubrics |= {key: catalogue.content_of("rubric", key) for key in current}
    if how.judge:
        content["models"]["judge"] = catalogue.content_of("model", how.judge)
    elif judge := content["models"]["judge"]:
        judge |= now("model", judge, tuple(judge))
    elif has_items and (models := catalogue.active("model")):
        content["models"]["judge"] = models[0].content
    if has_items:
        content["knowledge"] = catalogue.knowledge_for(content["journeys"])
    return content | {"rubrics": list(rubrics.values()), "judge_votes": how.votes}
