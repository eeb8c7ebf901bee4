from typing import Any
from uuid import uuid4

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now
from django.urls import reverse

from judging.waivers import Waiver
from studio.authoring.models import Item
from studio.fields import OrderedJSONField
from studio.workspaces.models import User, WorkspaceRow


class Snapshot(WorkspaceRow):
    """A frozen `judging.suite.Suite`, shared by every run that has the same inputs."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    hash = models.CharField(max_length=64)
    content: Any = OrderedJSONField()

    class Meta:
        constraints = [models.UniqueConstraint("workspace", "hash", name="one_snapshot_a_hash")]


class Run(WorkspaceRow):
    number = models.PositiveIntegerField()
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, related_name="+")
    # Judging again gives it a snapshot with other criteria or another judge. This is the first.
    first_snapshot = models.ForeignKey(Snapshot, models.PROTECT, null=True, related_name="+")
    judge = models.TextField(default="")  # its fingerprint, if the run needs a judge
    judge_fitness = models.TextField(default="")
    versions = models.JSONField(default=dict)  # of each item in the snapshot, by the item's id
    journeys = models.JSONField(default=list)  # each one's name, version and whether published
    # Neither is set for a suite file that was sent to be played.
    suite = models.ForeignKey(Item, models.PROTECT, null=True, related_name="+")
    agent = models.ForeignKey(Item, models.PROTECT, null=True, related_name="+")
    suite_key = models.TextField()  # which runs share a baseline, waivers and a trend
    suite_name = models.TextField()
    agent_name = models.TextField()
    agent_identity = models.TextField(db_default="")  # runs with the same share its limit
    trials = models.PositiveIntegerField()  # in all
    concurrency = models.PositiveIntegerField()
    partial = models.BooleanField(default=False)  # only some of the suite's trials
    published = models.BooleanField(default=False)  # it asked for published journeys, not drafts
    tags = ArrayField(models.TextField(), default=list)  # only the scenarios that have one
    agent_url = models.TextField(default="")  # in place of the agent's own
    label = models.TextField(default="")  # the agent's version or commit
    idempotency_key = models.TextField(null=True)  # noqa: DJ001  (null, so that it can be unique)
    is_baseline = models.BooleanField(default=False)
    baseline = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    # The baseline's results, as they stood at the start, or once it had been judged again.
    held_to = models.JSONField(null=True)
    waivers = models.JSONField(default=list)
    spending_cap = models.FloatField(null=True)
    spent = models.FloatField(default=0)
    rerun_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    started_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)
    stopped_because = models.TextField(default="")
    summary: Any = models.JSONField(null=True)  # kept from the finish on, so lists need not count
    revision = models.UUIDField(default=uuid4)  # new whenever its summary is kept anew
    indexed_as_of = models.DateTimeField(null=True)  # its finish, once all of it can be searched

    class Meta:
        constraints = [
            models.UniqueConstraint("workspace", "number", name="one_run_a_number"),
            models.UniqueConstraint("workspace", "idempotency_key", name="one_run_a_request"),
        ]
        indexes = [
            models.Index("id", name="open_runs", condition=Q(finished_at=None)),
            models.Index("workspace", "suite_key", "number", name="runs_of_a_suite"),
        ]

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @classmethod
    def next_number(cls) -> int:
        """The caller has locked the workspace."""
        return int(cls.objects.aggregate(last=models.Max("number", default=0))["last"]) + 1

    @property
    def imported(self) -> bool:
        """Past conversations, which have no suite and no agent, and are only judged."""
        return not self.suite_key

    @property
    def half_judged(self) -> bool:
        """Judging it again was stopped. It shows its failures, and too few of its passes."""
        return bool(self.first_snapshot_id and self.stopped_because)

    @property
    def awaits_baseline(self) -> bool:
        """It started while its baseline was being judged again, and is not yet held to it."""
        return self.baseline_id is not None and self.held_to is None


class StoredWaiver(WorkspaceRow):
    suite_key = models.TextField()
    content = models.JSONField()
    expires = models.DateTimeField()  # earlier than the content says, if it was ended
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def waiver(self) -> Waiver:
        return Waiver.model_validate(self.content)


class Publication(WorkspaceRow):
    journey = models.ForeignKey(Item, models.CASCADE, related_name="+")
    version = models.PositiveIntegerField()
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+")  # that allowed it
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)


class State(models.TextChoices):
    QUEUED = "queued"
    PLAYING = "playing"
    JUDGING = "judging"
    ABANDONED = "abandoned"  # its worker is gone: it is judged as it stands, and never resumed
    DONE = "done"
    SKIPPED = "skipped"


HELD = (State.PLAYING, State.JUDGING)
WAITING = (State.QUEUED, State.ABANDONED)
IS_CALL = Q(channel="voice")


class Conversation(WorkspaceRow):
    """One attempt at a trial, or a try with no run. It is also the unit of work."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    run = models.ForeignKey(
        Run, models.CASCADE, null=True, related_name="conversations", db_index=False
    )
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, related_name="+", db_index=False)
    position = models.PositiveIntegerField(db_default=0)  # of its trial in the run
    attempt = models.PositiveSmallIntegerField(db_default=1)
    journey = models.TextField()
    scenario = models.TextField()
    persona = models.TextField()
    channel = models.TextField()
    trial = models.PositiveIntegerField(db_default=1)
    extra = models.BooleanField(db_default=False)  # played to tell a flake from a regression

    state = models.TextField(choices=State, db_default=State.QUEUED)
    lease = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)
    created_at = models.DateTimeField(db_default=Now())
    typed = ArrayField(models.TextField(), null=True)  # by whoever plays it in the playground

    turn_count = models.PositiveIntegerField(db_default=0)
    ending = models.TextField(db_default="")
    problem = models.TextField(db_default="")
    reached_sandbox = models.BooleanField(db_default=False)
    details = models.JSONField(db_default={})  # the rest of its transcript, as `stored` writes it
    handed_off = models.BooleanField(db_default=False)
    waits = ArrayField(models.FloatField(), db_default=[])  # seconds, for each reply of the agent's
    calls = models.PositiveIntegerField(db_default=0)  # to models
    tokens = models.PositiveBigIntegerField(db_default=0)
    cost = models.FloatField(db_default=0)

    # These follow from the latest judging and the reviews, and are kept for counting.
    outcome = models.TextField(db_default="")
    critical = models.BooleanField(db_default=False)
    failed_criteria = ArrayField(models.TextField(), db_default=[])
    unmet = ArrayField(models.TextField(), db_default=[])
    awaits_reach = models.BooleanField(db_default=False)
    in_conflict = models.BooleanField(db_default=False)
    overridden = models.BooleanField(db_default=False)
    replaced = models.BooleanField(db_default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint("run", "position", "attempt", name="one_of_each_attempt")
        ]
        indexes = [
            models.Index("run", "position", name="waiting", condition=Q(state__in=WAITING)),
            models.Index("run", "position", name="calls", condition=Q(state__in=WAITING) & IS_CALL),
            models.Index("workspace", "created_at", name="chats", condition=Q(typed__isnull=False)),
            models.Index("run", name="held", condition=Q(state__in=HELD)),
        ]

    def get_absolute_url(self) -> str:
        return reverse("conversation", args=[self.pk])


class Turn(WorkspaceRow):
    conversation = models.ForeignKey(
        Conversation, models.CASCADE, related_name="turns", db_index=False
    )
    number = models.PositiveIntegerField()
    visit = models.PositiveSmallIntegerField()
    role = models.TextField()
    text = models.TextField()
    call = models.JSONField(null=True)
    started = models.FloatField()  # seconds into the conversation
    first_token = models.FloatField(null=True)
    ended = models.FloatField()
    seen_by_customer = models.BooleanField()
    took_effect = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint("conversation", "number", name="one_turn_a_number")]
        ordering = ["number"]

    @property
    def seconds(self) -> float:
        return self.ended - self.started

    @property
    def seconds_to_first_token(self) -> float | None:
        return None if self.first_token is None else self.first_token - self.started


class Judging(WorkspaceRow):
    """Only ever added. A conversation's latest is the one that counts."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="judgings")
    # Where its criteria and its judge are written down.
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, related_name="+", db_index=False)
    judge = models.TextField(db_default="")  # the model's name
    passed = models.BooleanField(db_default=False)  # the conversation, by this judging alone
    audit = models.TextField()
    audit_reason = models.TextField()
    problem = models.TextField()
    created_at = models.DateTimeField(db_default=Now())


class Verdict(WorkspaceRow):
    judging = models.ForeignKey(Judging, models.CASCADE, related_name="verdicts")
    criterion = models.TextField()  # the criterion's version
    label = models.TextField()
    severity = models.TextField()
    exact = models.BooleanField()
    result = models.TextField()
    reason = models.TextField()
    turns = ArrayField(models.PositiveIntegerField())
    details = models.JSONField(null=True)

    class Meta:
        ordering = ["id"]
