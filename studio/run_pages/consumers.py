"""Live pages. A message only says that something changed, and the page is drawn from the rows.

So joining late, reconnecting or losing a message misses nothing and doubles nothing, and no
backlog builds up for a slow reader. What is said is drawn apart from the rest of a page, so that
a turn never waits for a region that is dear to draw.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit
from uuid import UUID

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.contrib.auth import HASH_SESSION_KEY
from django.core.exceptions import ObjectDoesNotExist
from django.db.models import Exists, OuterRef, Prefetch
from django.http import QueryDict
from django.template.loader import render_to_string

from studio.review import watching
from studio.review.models import Comment
from studio.run_pages.audience import Drawing, Pace, Seat, seated
from studio.run_pages.conversation_page import ConversationPage
from studio.run_pages.readers import Reader, ShutOut, still_members
from studio.run_pages.run_page import RunPage
from studio.runs.feed import feed_of
from studio.runs.models import Conversation, Run
from studio.runs.plans import plan_of
from studio.workspaces.choosing import memberships_of
from studio.workspaces.models import Member
from studio.workspaces.permissions import VIEWER, Can
from studio.workspaces.scope import inside

log = logging.getLogger(__name__)

LOOK_ANYWAY_SECONDS = 4
STALLED_SECONDS = 20
REFUSED, TRY_AGAIN = 4403, 1013  # the browser reconnects after the second

Parts = dict[Pace, Callable[[Member, Drawing], str]]


class LivePage(AsyncWebsocketConsumer):
    least_role = VIEWER

    def feed(self) -> str:
        raise NotImplementedError

    def parts(self) -> Parts:
        """Each is drawn at its own pace, so no two may share a region."""
        raise NotImplementedError

    async def connect(self) -> None:
        self.pk = self.scope["url_route"]["kwargs"]["pk"]
        self.query = self.scope["query_string"]
        self._shown: dict[str, str] = {}
        self._painter: asyncio.Task[None] | None = None
        admit = database_sync_to_async(self._admitted, thread_sensitive=False)
        if not self._from_our_page() or (admitted := await admit()) is None:
            await self.close(REFUSED)
            return
        reader, member, feed = admitted
        followed = self.pk if isinstance(self.pk, UUID) else None
        self._seats = {pace: Seat(reader, draw, followed) for pace, draw in self.parts().items()}
        self.groups = [member.feed]
        await self.channel_layer.group_add(member.feed, self.channel_name)
        await self.accept()
        self._painter = asyncio.create_task(self._keep_up(feed))

    async def disconnect(self, code: int) -> None:
        if self._painter:
            self._painter.cancel()
            await asyncio.wait([self._painter])

    async def changed(self, message: dict[str, Any]) -> None:
        """What this reader may see."""
        for seat in self._seats.values():
            seat.stale.set()

    def redrawn(
        self, templates: list[str], drawing: Drawing, page: dict[str, Any], **reader: Hashable
    ) -> str:
        """The regions that differ from what this reader was last sent."""
        drawn = {name: self.rendered(name, drawing, page, **reader) for name in templates}
        fresh = [html for name, html in drawn.items() if html != self._shown.get(name)]
        self._shown |= drawn
        return "".join(fresh)

    def rendered(self, name: str, drawing: Drawing, page: dict[str, Any], **own: Hashable) -> str:
        """Once for all readers of this address whose `own` part of the context is the same."""
        key = name, self.pk, self.query, *own.items()
        return drawing.once(key, lambda: render_to_string(name, page | own))

    async def _keep_up(self, feed: str) -> None:
        code = REFUSED
        try:
            async with asyncio.TaskGroup() as parts:
                for pace, seat in self._seats.items():
                    parts.create_task(self._keep_part_up(seat, feed, pace))
        except* ShutOut:
            pass
        except* Exception as errors:
            log.warning("A live page was cut off, and will reconnect: %r", errors.exceptions[0])
            code = TRY_AGAIN
        with suppress(Exception):
            await self.close(code)

    async def _keep_part_up(self, seat: Seat, feed: str, pace: Pace) -> None:
        async with seated(seat, feed, pace) as audience:
            while True:
                if html := await audience.drawn_for(seat):
                    async with asyncio.timeout(STALLED_SECONDS):
                        await self.send(html)
                with suppress(TimeoutError):
                    async with asyncio.timeout(LOOK_ANYWAY_SECONDS):
                        await seat.stale.wait()

    def _from_our_page(self) -> bool:
        """Browsers send cookies with a socket that any site opens, so the origin must be ours."""
        headers = {name: value.decode("latin-1") for name, value in self.scope["headers"]}
        origin = headers.get(b"origin", "")
        own = urlsplit(origin).netloc == headers.get(b"host")
        return own or origin in settings.CSRF_TRUSTED_ORIGINS

    def _admitted(self) -> tuple[Reader, Member, str] | None:
        """By whichever of the reader's workspaces the row is in, and from then on by no other."""
        scope: Any = self.scope
        session = scope["session"]
        readers = [
            Reader(member.pk, self.least_role, session.session_key, session.get(HASH_SESSION_KEY))
            for member in memberships_of(scope["user"])
        ]
        for reader, member in still_members(readers).items():
            with inside(member.workspace_id), suppress(ObjectDoesNotExist):
                return reader, member, self.feed()
        return None


class _Previews(RunPage):
    """No more of the page than its previews need, which spares counting the run."""

    def __init__(self, run: Run) -> None:
        self.run, self.plan = run, plan_of(run.snapshot_id)
        self._last_attempts = Conversation.objects.filter(run=run, replaced=False)


class RunConsumer(LivePage):
    regions_pace, previews_pace = Pace(0.25, 9), Pace(0.05, 4)
    regions = [
        f"runs/run/{name}.html" for name in ("head", "tiles", "release", "grid", "causes", "listed")
    ]

    def feed(self) -> str:
        return feed_of(Run.objects.only("pk").get(pk=self.pk).pk)

    def parts(self) -> Parts:
        return {self.regions_pace: self.draw_regions, self.previews_pace: self._draw_previews}

    def draw_regions(self, member: Member, drawing: Drawing) -> str:
        run = drawing.once("run", lambda: Run.objects.defer("versions").get(pk=self.pk))
        page = drawing.once(("page", self.query), lambda: RunPage(run, QueryDict(self.query)))
        shown = self.redrawn(self.regions, drawing, {"page": page, "run": run}, can=Can.of(member))
        # The queue is the same whoever asks, so one reader's count serves all.
        context = {"run": run, "user": member.user}
        return shown + self.redrawn(["runs/run/counts.html"], drawing, context).strip()

    def _draw_previews(self, member: Member, drawing: Drawing) -> str:
        runs = Run.objects.only("snapshot", "finished_at")
        page = drawing.once("page", lambda: _Previews(runs.get(pk=self.pk)))
        return self.redrawn(["runs/run/live.html"], drawing, {"page": page, "run": page.run})


def _pages_of(conversations: set[UUID]) -> dict[UUID, ConversationPage]:
    """In two queries, which leaves each page of a conversation under way only its turns to read."""
    rows = Conversation.objects.annotate(
        commented=Exists(Comment.objects.filter(conversation=OuterRef("pk")))
    ).prefetch_related(Prefetch("run", Run.objects.defer("versions", "held_to")))
    pages = {}
    for row in rows.filter(pk__in=conversations):
        pages[row.pk] = ConversationPage(row)
        if not row.commented:
            pages[row.pk].comments = []
    return pages


class ConversationConsumer(LivePage):
    regions_pace, turns_pace = Pace(0.03, 4), Pace(0.01, 0)
    regions = [f"runs/conversation/{name}.html" for name in ("status", "ending", "verdicts")]
    review_regions = [f"runs/conversation/{name}.html" for name in ("team", "beyond", "counts")]
    _turns_sent = 0
    _marks: object = None
    _watched_at = float("-inf")

    def feed(self) -> str:
        return feed_of(Conversation.objects.get(pk=self.pk).run_id, self.pk)

    def parts(self) -> Parts:
        return {self.turns_pace: self._draw_turns, self.regions_pace: self._draw_regions}

    async def disconnect(self, code: int) -> None:
        await super().disconnect(code)
        if self._watched_at > float("-inf"):
            await database_sync_to_async(watching.leave, thread_sensitive=False)(self.channel_name)

    def _context(self, drawing: Drawing) -> dict[str, Any]:
        pages = drawing.once("pages", lambda: _pages_of(drawing.conversations))
        if (page := pages.get(self.pk)) is None:
            raise ShutOut
        compact = b"compact" in self.query
        return {"page": page, "compact": compact, "full": not compact}

    def _draw_regions(self, member: Member, drawing: Drawing) -> str:
        context = self._context(drawing)
        conversation = context["page"].conversation
        if context["compact"]:
            by_hand = conversation.typed is not None  # and so with no verdicts
            regions = self.regions[:2] if by_hand else self.regions
        else:
            regions = self.regions + self.review_regions
            regions += ["voice/player.html"] if context["page"].player else []
            if time.monotonic() - self._watched_at > watching.RENEW_SECONDS:
                self._watched_at = time.monotonic()
                watching.watch(conversation, member.user, self.channel_name)
        return self.redrawn(regions, drawing, context, user=member.user, can=Can.of(member))

    def _draw_turns(self, member: Member, drawing: Drawing) -> str:
        """New turns are added. They are drawn anew only when the marks on them change."""
        context, can = self._context(drawing), Can.of(member)
        page = context["page"]
        comments = [comment.pk for comment in page.comments if comment.turn]
        marks = page.blamed_turns, comments, can, bool(page.player)
        adding, self._marks = marks == self._marks, marks
        after = self._turns_sent if adding else 0
        if adding and page.conversation.turn_count <= after:
            return ""
        turns = drawing.once((self.pk, after), lambda: list(page.turns(after)))
        self._turns_sent = turns[-1].number if turns else after
        user = member.user if comments else None  # who matters only beside a comment
        own = {"after": after, "adding": adding, "can": can, "user": user}
        return self.rendered(
            "runs/conversation/turns.html", drawing, context | {"turns": turns}, **own
        )
