from collections.abc import Iterable
from dataclasses import dataclass

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from judging.drafting.coverage import Coverage, CoverageRow, Standing, change_in, tally
from judging.drafting.passages import Change
from judging.problems import Unfit
from studio.authoring.kinds import KINDS
from studio.authoring.models import Item
from studio.drafting import covering
from studio.drafting.models import Draft
from studio.parameters import typed_number
from studio.workspaces.access import SignedIn

PAGE = 50
_COVERED = ["journey", "article"]
_TONES = {Standing.PASSING: "passed", Standing.FAILING: "failed", Standing.UNPROVEN: "unjudged"}


@dataclass(frozen=True)
class CoverageSummary:
    title: str
    lines: list[CoverageRow]
    item: Item | None = None

    @property
    def gaps(self) -> int:
        return tally(self.lines)[Standing.NONE]

    @property
    def covered(self) -> int:
        return len(self.lines) - self.gaps

    @property
    def stretches(self) -> list[tuple[str, float, float]]:
        """The tone, start and width of each part of its bar."""
        counts, found, start = tally(self.lines), [], 0.0
        for standing in filter(counts.__getitem__, _TONES):
            found.append((_TONES[standing], start, 100 * counts[standing] / len(self.lines)))
            start += found[-1][2]
        return found

    @property
    def words(self) -> str:
        counts = tally(self.lines)
        said = {s: s.lower() for s in Standing} | {Standing.NONE: "with no scenario"}
        return " · ".join(f"{counts[s]:,} {said[s]}" for s in Standing if counts[s])


def _summary(item: Item, coverage: Coverage) -> CoverageSummary:
    if item.kind == "article":
        return CoverageSummary(item.name, coverage.of_article(item.key), item)
    return CoverageSummary(
        item.name, coverage.of_journey(KINDS["journey"].parse(item.content)), item
    )


def coverage(request: SignedIn) -> HttpResponse:
    if request.method == "POST":
        cleared = covering.clear_distant_flags(request.user)
        messages.success(request, f"Cleared the flags of {cleared} scenario{'s' * (cleared != 1)}.")
        return redirect("coverage")
    now = covering.coverage_now()
    items = Item.objects.filter(kind__in=_COVERED, archived=False).defer("words")
    summaries = [_summary(item, now) for item in items.order_by("-kind", Lower("name"))]
    lines = [line for summary in summaries for line in summary.lines]
    flags = now.flags()
    titles = {"step": "Journey steps", "guardrail": "Guardrails", "passage": "Document passages"}
    context = {
        "tiles": [
            CoverageSummary(t, [x for x in lines if x.what == what]) for what, t in titles.items()
        ],
        "summaries": summaries,
        "gaps": any(summary.gaps for summary in summaries),
        "flags": Paginator(flags, 20).get_page(request.GET.get("page")),
        "distant": any(flag.change == Change.ELSEWHERE for flag in flags),
        "unplaced": now.unplaced(),
    }
    return render(request, "drafting/coverage.html", context)


def coverage_of(request: SignedIn, pk: int) -> HttpResponse:
    item = get_object_or_404(Item.objects, kind__in=_COVERED, archived=False, pk=pk)
    now = covering.coverage_now()
    summary, only_gaps = _summary(item, now), "gaps" in request.GET
    lines = [line for line in summary.lines if line.standing == Standing.NONE or not only_gaps]
    context = {
        "item": item,
        "summary": summary,
        "only_gaps": only_gaps,
        "page": Paginator(lines, PAGE).get_page(request.GET.get("page")),
        "unplaced": [s for s in now.unplaced() if (item.kind, item.key) == ("journey", s.journey)],
    }
    return render(request, "drafting/coverage_of.html", context)


def scenario_covers(request: SignedIn, pk: int) -> HttpResponse:
    item = get_object_or_404(Item.objects, kind="scenario", pk=pk)
    journey = Item.objects.get(kind="journey", key=item.content["journey"])
    spec, covers, documents = (
        KINDS["journey"].parse(journey.content),
        covering.covers_of(item),
        covering.documents(),
    )
    offered = {
        "steps": [step.text for step in spec.steps],
        "guardrails": [guardrail.describe() for guardrail in spec.guardrails],
    }
    if request.method == "POST":
        ticked = {name: _ticked(own, request.POST.getlist(name)) for name, own in offered.items()}
        covers = covers.model_copy(update=ticked)
        if "_confirm" in request.POST:
            covers = covering.confirmed(covers, documents)
        try:
            covering.set_covers(item, covers, request.user, typed_number(request.POST, "_version"))
            messages.success(request, f"Saved what “{item.name}” covers.")
        except Unfit as unfit:
            messages.error(request, str(unfit))
        return redirect(request.path)
    articles = {a.key: a for a in Item.objects.filter(kind="article").only("kind", "key", "name")}
    citations = [(c, articles.get(c.article), change_in(documents, c)) for c in covers.passages]
    context = {
        "item": item,
        "journey": journey,
        "choices": [(name, own, getattr(covers, name)) for name, own in offered.items()],
        "citations": citations,
        "flagged": any(change for _, _, change in citations),
        "origin": Draft.objects.filter(item=item).first(),
    }
    return render(request, "drafting/covers.html", context)


def _ticked(offered: list[str], posted: Iterable[str]) -> list[str]:
    """A browser sends line breaks in its own way."""
    chosen = {tuple(text.split()) for text in posted}
    return [text for text in dict.fromkeys(offered) if tuple(text.split()) in chosen]
