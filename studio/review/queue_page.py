"""What the queue shows: on its own page, and beside a conversation."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from django.core.paginator import Paginator
from django.db.models import Q

from judging.reviews import CUSTOMER
from studio.review import search
from studio.review.entries import Entry, Heading, entries_of, labels_in
from studio.review.filters import OUTCOMES, STATUSES, Filters
from studio.review.queue import Queue
from studio.review.tickets import reviewers
from studio.runs.models import Conversation, Run
from studio.workspaces.models import User

PAGE = 50
RUNS_OFFERED = 30


@dataclass(frozen=True)
class FilterBox:
    name: str
    label: str
    options: dict[str, str]
    chosen: str


class QueuePage:
    def __init__(self, filters: Filters, user: User, number: int) -> None:
        self.filters = filters
        self.all_indexed = search.catch_up() if filters.q else True
        self._groups, listed = Queue(filters, user).page(number, PAGE)
        self.total = sum(group.size for group in self._groups)
        self.pages = Paginator(range(self.total), PAGE).get_page(number)
        self.entries = entries_of(listed, user, filters.q)

    @property
    def groups(self) -> list[tuple[Heading, int, list[Entry]]]:
        sizes = {(group.kind, group.criterion): group.size for group in self._groups}
        return [
            (heading, sizes.get((heading.kind, heading.criterion), 0), list(entries))
            for heading, entries in groupby(self.entries, lambda entry: entry.heading)
        ]

    @property
    def with_the_done(self) -> str:
        return replace(self.filters, status="any").query

    @property
    def is_filtered(self) -> bool:
        return bool(replace(self.filters, q="").query)

    @cached_property
    def reviewers(self) -> list[User]:
        return list(reviewers())

    @property
    def choices(self) -> list[FilterBox]:
        outcomes = {name: label for name, (label, _) in OUTCOMES.items()}
        people = {str(user.pk): str(user) for user in self.reviewers}
        played = Run.objects.exclude(suite_key="")
        suites = played.order_by("suite_key", "-number").distinct("suite_key")
        offered = {
            "suite": {"": "Any suite"} | dict(suites.values_list("suite_key", "suite_name")),
            "run": {"": "Any run"} | self._runs(),
            "criterion": {"": "Any criterion"} | self._criteria(),
            "outcome": {"": "Any to review"} | outcomes,
            "assignee": {"": "Any assignee", "me": "Me", "nobody": "Nobody"} | people,
            "status": STATUSES,
        }
        return [self._choice(name, options) for name, options in offered.items()]

    def _choice(self, name: str, options: dict[str, str]) -> FilterBox:
        chosen = str(getattr(self.filters, name) or "")
        options = options | {chosen: options.get(chosen, "The one in the link")}
        return FilterBox(name, name.capitalize(), options, chosen)

    def _runs(self) -> dict[str, str]:
        runs = Run.objects.order_by("-number")
        of_suite = runs.filter(suite_key=self.filters.suite) if self.filters.suite else runs
        offered = Q(pk__in=of_suite.values("pk")[:RUNS_OFFERED]) | Q(pk=self.filters.run or 0)
        rows = runs.filter(offered).values_list("pk", "number", "suite_name")
        return {str(pk): f"Run {number} · {suite}" for pk, number, suite in rows}

    def _criteria(self) -> dict[str, str]:
        groups = [group for group in self._groups if group.criterion not in ("", CUSTOMER)]
        labels, sizes = labels_in([group.example for group in groups]), Counter[str]()
        for group in groups:
            sizes[group.criterion] += group.size
        return {key: f"{labels.get(key, key)} ({size:,})" for key, size in sizes.most_common()}


class Beside:
    """The part of the queue around one conversation."""

    def __init__(self, conversation: Conversation, filters: Filters, user: User) -> None:
        self.filters = filters
        self.place = Queue(filters, user).place_of(conversation)
        self.entries = entries_of(self.place.around, user)
        ids = [listed.pk for listed in self.place.around]
        self.holds_it = conversation.pk in ids
        before = ids[: self.place.before]
        after = [pk for pk in ids[self.place.before :] if pk != conversation.pk]
        self.previous = before[-1] if before else None
        self.next = after[0] if after else None
