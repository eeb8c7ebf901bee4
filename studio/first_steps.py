"""The way from an empty workspace to its first run, and the offer of each next step."""

from dataclasses import dataclass

from django.urls import reverse
from django.utils.html import format_html

from studio.authoring.starters import SAMPLE, own_items
from studio.runs.models import Run


@dataclass(frozen=True)
class FirstStep:
    title: str
    about: str
    url: str
    done: bool = False


def first_steps() -> list[FirstStep]:
    """None once the team has run a suite of its own."""
    if Run.objects.exclude(suite_key="").exclude(suite_key__startswith=SAMPLE).exists():
        return []
    latest = dict(own_items().order_by("kind", "-pk").distinct("kind").values_list("kind", "pk"))
    new = {k: reverse("new_item", args=[k]) for k in ("model", "scenario", "agent", "suite")}
    by_hand = "journey" in latest
    steps = [
        FirstStep(
            "Connect a model",
            "It drafts scenarios, plays the customers and judges.",
            new["model"],
            "model" in latest,
        ),
        FirstStep(
            "Add a scenario" if by_hand else "Draft scenarios from a document",
            "A procedure, such as Returns, is a journey. Each customer who tests it is a scenario.",
            new["scenario"] if by_hand else reverse("generate"),
            "scenario" in latest,
        ),
        FirstStep(
            "Connect your agent",
            "Give its address. If you have no agent yet, build one here from your journeys.",
            new["agent"],
            "agent" in latest,
        ),
        FirstStep(
            "Run your suite" if "suite" in latest else "Make a suite, and run it",
            "A suite is the scenarios that are played together.",
            reverse("new_run", args=[latest["suite"]]) if "suite" in latest else new["suite"],
        ),
    ]
    scripted = "scenario" in latest and "model" not in latest  # which needs no model
    return steps[1:] if scripted else steps


def with_next(news: str, title: str, url: str) -> str:
    return format_html('{} <a href="{}">Next: {}</a>', news, url, title[0].lower() + title[1:])


def with_next_first_step(news: str) -> str:
    step = next((step for step in first_steps() if not step.done), None)
    return with_next(news, step.title, step.url) if step else news
