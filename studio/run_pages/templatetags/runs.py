from math import floor, log10

import orjson
from django import template

from judging.gate import CHOICES
from judging.outcomes import Outcome
from simulations.spec import as_text
from studio.figures import charts
from studio.run_pages.comparison_page import side_by_side_url
from studio.run_pages.statistics_page import duration

register = template.Library()

WORDS = {
    "pass": "✓ Pass",
    "fail": "✕ Fail",
    "not_applicable": "Does not apply",
    "queued": "Waiting",
    "abandoned": "Waiting",
    "skipped": "Not played",
    "test_changed": "The test itself changed",
    "undecided": "Cannot be compared",
    **{choice: label.partition(":")[0] for choice, label in CHOICES},
}

register.filter(charts.percent)
register.filter(charts.bar)
register.filter(as_text)
register.filter(duration)
register.simple_tag(side_by_side_url)


@register.filter
def word(status: str) -> str:
    return WORDS.get(status, status.capitalize())


@register.filter
def in_words(counts: dict[str, int]) -> str:
    return " · ".join(
        f"{count:,} {outcome}{'s' if outcome == Outcome.ERROR and count > 1 else ''}"
        for outcome in Outcome
        if (count := counts[outcome])
    )


@register.filter
def across(share: float) -> str:
    """A place or a width in a chart."""
    return f"{share:.2%}"


@register.filter
def money(amount: float) -> str:
    """A small amount keeps two digits that say something."""
    places = min(1 - floor(log10(amount)), 8) if 0 < amount < 0.1 else 2
    return f"{amount:,.{places}f}"


@register.filter
def roughly(seconds: int) -> str:
    return f"{max(seconds, 1)} s" if seconds < 90 else f"{round(seconds / 60)} min"


@register.filter
def indented(value: object) -> str:
    return orjson.dumps(value, option=orjson.OPT_INDENT_2).decode()


@register.filter
def clock(seconds: float) -> str:
    """A place in a recording."""
    return f"{int(seconds // 60)}:{int(seconds % 60):02}"
