"""What the transcript viewer shows."""

from functools import cached_property

from django.db.models import Exists, OuterRef, Prefetch, QuerySet

from judging.verdicts import Result
from simulations.transcript import Ending
from studio.authoring.models import Item
from studio.hosting.health import worker_is_ready
from studio.review.filters import IS_DONE
from studio.review.models import Comment, Replay, Ticket
from studio.review.replays import can_be_replayed
from studio.review.standing import StandingVerdicts, standing_of
from studio.run_pages.sandbox_table import Row, sandbox_table
from studio.runs.models import WAITING, Conversation, Judging, Turn, Verdict
from studio.runs.plans import plan_of
from studio.runs.stored import read_transcript
from studio.voice.player import Player


class ConversationPage:
    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self._plan = plan_of(conversation.snapshot_id)
        case = self._plan.case_of(conversation)
        opening = conversation.details.get("opening", {})
        self.case = case.filled(opening)
        self.trials = self._plan.suite.trials
        self.agent_knows = list(self.case.scenario.agent_knows.items())

    def turns(self, after: int = 0) -> QuerySet[Turn]:
        own = Turn.objects.filter(conversation=self.conversation)
        earlier = own.filter(visit=OuterRef("visit"), number__lt=OuterRef("number"))
        return own.filter(number__gt=after).annotate(opens_visit=~Exists(earlier))

    @cached_property
    def player(self) -> Player | None:
        if not self.conversation.details.get("voice"):
            return None
        transcript = read_transcript(self.conversation)
        assert transcript.voice
        return Player(transcript, transcript.voice, self.case.persona.language)

    @cached_property
    def standing(self) -> StandingVerdicts | None:
        return standing_of(self.conversation) if self.conversation.outcome else None

    @cached_property
    def blamed_turns(self) -> set[int]:
        verdicts = self.standing.verdicts if self.standing else []
        return {n for v in verdicts if v.result == Result.FAIL for n in v.verdict.turns}

    @cached_property
    def sandbox_rows(self) -> list[Row]:
        verdicts = list(self.standing.original.verdicts) if self.standing else []
        return sandbox_table(self.conversation.details.get("sandbox_changes", {}), verdicts)

    @property
    def status(self) -> str:
        this = self.conversation
        if this.typed is None:
            return this.outcome or this.state
        return "ended" if this.ending else "open"

    @property
    def agent_is_due(self) -> bool:
        last = Turn.objects.filter(conversation=self.conversation).last()
        return bool(last and last.role != "agent")

    @property
    def handoffs(self) -> list[dict[str, object]]:
        return list(self.conversation.details.get("handoffs", []))

    @property
    def ending(self) -> str:
        return Ending(self.conversation.ending).label if self.conversation.ending else ""

    @property
    def no_worker(self) -> bool:
        return self.conversation.state in WAITING and not worker_is_ready()

    @cached_property
    def scenario_item(self) -> Item | None:
        scenarios = Item.objects.filter(kind="scenario").only("kind")
        return scenarios.filter(key=self.conversation.scenario).first()

    @cached_property
    def attempts(self) -> list[Conversation]:
        this = self.conversation
        if this.attempt == 1 and not this.replaced:
            return []
        same_trial = Conversation.objects.filter(run=this.run_id, position=this.position)
        return list(same_trial.order_by("attempt"))

    @cached_property
    def ticket(self) -> Ticket | None:
        own = Ticket.objects.filter(conversation=self.conversation)
        return own.select_related("assignee", "done_by").first()

    @property
    def is_done(self) -> bool:
        own = Conversation.objects.filter(pk=self.conversation.pk)
        return own.alias(is_done=IS_DONE).filter(is_done=True).exists()

    @cached_property
    def comments(self) -> list[Comment]:
        return list(Comment.objects.filter(conversation=self.conversation).select_related("author"))

    @property
    def loose_comments(self) -> list[Comment]:
        """On the whole of it, or on a verdict that the latest judging no longer has."""
        shown = {f.verdict.criterion for f in self.standing.findings} if self.standing else set()
        return [c for c in self.comments if c.turn is None and c.criterion not in shown]

    @cached_property
    def earlier_judgings(self) -> list[Judging]:
        own = Judging.objects.filter(conversation=self.conversation).order_by("-created_at")
        verdicts = Prefetch("verdicts", Verdict.objects.all())
        return list(own.prefetch_related(verdicts)[1:])

    @property
    def can_be_replayed(self) -> bool:
        return can_be_replayed(self.conversation)

    @cached_property
    def replay(self) -> Replay | None:
        own = Replay.objects.filter(conversation=self.conversation)
        return own.select_related("author", "origin__run").first()

    @cached_property
    def replays(self) -> list[Replay]:
        own = Replay.objects.filter(origin=self.conversation).order_by("conversation__created_at")
        return list(own.select_related("author", "conversation"))
