"""The geometry of small charts, which templates draw as SVG."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

from judging.outcomes import Outcome

WIDTH, TOP, BOTTOM, MARGIN = 200, 16, 46, 16
MOST_POINTS = 6
MOST_LABELS = 10


@dataclass(frozen=True)
class Point:
    k: int
    percent: int
    x: float
    y: float


@dataclass(frozen=True)
class Stretch:
    name: str
    start: float
    width: float


def line(chances: Mapping[int, float]) -> list[Point]:
    """On the full scale from 0 to 100%, so that a small drop looks small."""
    ks = list(chances)
    ks = ks if len(ks) <= MOST_POINTS else [*ks[: MOST_POINTS - 1], ks[-1]]
    if len(ks) < 2:
        return []
    step = (WIDTH - 2 * MARGIN) / (len(ks) - 1)
    return [
        Point(k, percent(chances[k]), MARGIN + i * step, BOTTOM - chances[k] * (BOTTOM - TOP))
        for i, k in enumerate(ks)
    ]


def bar(counts: Mapping[str, int], whole: int) -> list[Stretch]:
    stretches, start = [], 0.0
    for name in Outcome:  # stored counts have lost their order
        if count := counts.get(name):
            stretches.append(Stretch(name, start, 100 * count / whole))
            start += stretches[-1].width
    return stretches


def percent(share: float) -> int:
    """Only all is 100, and only none is 0."""
    return round(share * 100) if share in (0, 1) else min(99, max(1, round(share * 100)))


@dataclass(frozen=True)
class PlottedShare:
    """One share on a plot. Those of one series are joined by a line."""

    caption: str
    title: str
    share: float
    interval: Sequence[float] = ()
    series: str = ""
    tone: str = ""
    link: str = ""


@dataclass(frozen=True)
class Dot:
    """Places are percentages of the plot, so it fits any width and its text keeps its size."""

    reading: PlottedShare
    x: str
    y: str
    ends: list[str]
    labelled: bool


@dataclass(frozen=True)
class Plot:
    dots: list[Dot]
    series: dict[str, list[tuple[Dot, Dot]]]  # its steps; a lone dot steps to itself


def plot(readings: Sequence[PlottedShare]) -> Plot:
    every, last = ceil(len(readings) / MOST_LABELS), len(readings) - 1
    dots = [
        Dot(
            reading,
            f"{(i + 0.5) / len(readings):.2%}",
            _height(reading.share),
            [_height(end) for end in reading.interval],
            labelled=(last - i) % every == 0,
        )
        for i, reading in enumerate(readings)
    ]
    series = defaultdict(list)
    for dot in dots:
        series[dot.reading.series].append(dot)
    return Plot(
        dots, {name: list(pairwise(own)) or [(own[0], own[0])] for name, own in series.items()}
    )


def _height(share: float) -> str:
    return f"{1 - share:.2%}"
