"""Why a run is waiting, for its page."""

from dataclasses import dataclass

from judging.suite import Suite
from simulations.model import Model, endpoint_of
from simulations.outbound.allowance import Limit
from studio.allowances import holding_back
from studio.runs.models import HELD, WAITING, Conversation, Run


@dataclass(frozen=True)
class HeldBack:
    limit: Limit
    model: Model | None = None  # none for the agent
    plays: str = ""

    @property
    def stated(self) -> float | None:
        """The limit's size, if it is one of the model's settings."""
        return self.model.limits.get(self.limit) if self.model else None


def limits_in_the_way(run: Run, suite: Suite) -> list[HeldBack]:
    customer, judge = suite.models.customer, suite.models.judge
    called: dict[str, tuple[Model | None, str]] = {}
    if _calls_its_agent(run):
        called[endpoint_of(suite.agent)] = None, ""
        if customer:
            called[endpoint_of(customer)] = customer, "customer"
    if judge:
        both = customer and endpoint_of(customer) == endpoint_of(judge)
        called[endpoint_of(judge)] = judge, "customer and the judge" if both else "judge"
    limits = holding_back(list(called)) if called else []
    return [
        HeldBack(limit, *who) for limit, who in zip(limits, called.values(), strict=True) if limit
    ]


def runs_in_the_way(run: Run) -> list[Run]:
    """The others that have its agent's places, while it has conversations waiting for one."""
    if not _calls_its_agent(run):
        return []
    others = Run.objects.filter(
        agent_identity=run.agent_identity, finished_at=None, first_snapshot=None
    )
    busy = Conversation.objects.filter(state__in=HELD).values("run")
    found = list(others.exclude(pk=run.pk).filter(pk__in=busy).only("number").order_by("number"))
    own = Conversation.objects.filter(run=run)
    short = found and own.filter(state__in=HELD).count() < run.concurrency
    return found if short and own.filter(state__in=WAITING).exists() else []


def _calls_its_agent(run: Run) -> bool:
    return bool(run.agent_identity and not run.first_snapshot_id)
