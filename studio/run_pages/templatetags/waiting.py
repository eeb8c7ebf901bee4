from typing import Any

from django import template

from studio.run_pages.waiting import limits_in_the_way, runs_in_the_way
from studio.runs.models import Run
from studio.runs.plans import plan_of

register = template.Library()


@register.inclusion_tag("runs/waiting.html")
def why_waiting(run: Run) -> dict[str, Any]:
    if run.finished_at or run.stopped_because:
        return {}
    limits = limits_in_the_way(run, plan_of(run.snapshot_id).suite)
    return {"run": run, "limits": limits, "rivals": runs_in_the_way(run)}
