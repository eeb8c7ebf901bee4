"""What a suite would come to, shown before it is run."""

import asyncio
from dataclasses import dataclass, field, replace
from functools import lru_cache
from math import inf

import orjson

from judging.estimates import Estimate, estimate_of
from judging.foresight import blind_spots, idle_spots, misfits, obstacles
from judging.grid import Case, cases_of
from judging.problems import Unfit
from judging.suite import Suite
from studio.authoring.catalogue import Catalogue, NoModel, snapshot_from
from studio.authoring.models import Item
from studio.authoring.records import suite_with_records
from studio.authoring.specs import SuiteItem
from studio.outbound import studio_facilities
from studio.runs.starting import Options
from studio.workspaces.scope import current_workspace_id


@dataclass
class Outlook:
    agent: Item | None
    agents: list[Item]
    trials: int
    channels: int
    scripted: int = 0
    modelled: int = 0
    personas: int = 0
    conversations: int = 0
    models: dict[str, str] = field(default_factory=dict)
    has_published: bool = False  # some journey has a published version that is not its draft
    needs_model: bool = False
    estimate: Estimate | None = None
    spending_cap: float | None = None
    obstacles: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def over_cap(self) -> bool:
        return bool(self.estimate and self.estimate.total.cost > (self.spending_cap or inf))


def outlook_of(
    suite: SuiteItem, options: Options | None = None, catalogue: Catalogue | None = None
) -> Outlook:
    catalogue, options = catalogue or Catalogue(), options or Options()
    agent, agents = catalogue.agent_for(suite, options.agent), catalogue.active("agent")
    agents = [agent, *agents] if agent and agent.archived else agents
    outlook = Outlook(agent, agents, suite.trials, len(suite.channels))
    try:
        content = orjson.dumps(catalogue.snapshot_content(suite, agent))
        hashable = replace(options, tags=tuple(options.tags), label="", waivers=())
        snapshot, cases, outlook.estimate = _reckoned(content, hashable)
    except Unfit as unfit:
        outlook.obstacles = [str(unfit)]
        outlook.needs_model = isinstance(unfit, NoModel)
        return outlook
    outlook.has_published = any(i.published not in (None, i.version) for i in catalogue.used)
    modelled = [case for case in cases if not case.scenario.scripted]
    outlook.modelled = len({case.scenario.key for case in modelled})
    outlook.scripted = len({case.scenario.key for case in cases}) - outlook.modelled
    outlook.personas = len({case.persona.key for case in modelled})
    outlook.trials, outlook.conversations = snapshot.trials, len(cases) * snapshot.trials
    outlook.spending_cap = snapshot.spending_cap
    judged = any(criterion.needs_judge for case in cases for criterion in case.criteria)
    customer, judge = snapshot.models.customer, snapshot.models.judge
    if modelled and customer:
        outlook.models["Plays the customer"] = customer.model
    if (modelled or judged) and judge:
        outlook.models["Judges"] = judge.model
    outlook.needs_model = bool(modelled or judged) and not outlook.models
    outlook.obstacles = [problem.message for problem in obstacles(snapshot)]
    outlook.notes = blind_spots(snapshot, cases)
    if not outlook.obstacles:
        outlook.notes += _idle(snapshot, cases)
    if archived := catalogue.archived_in(suite):
        outlook.notes.append(f"Archived, and so left out: {', '.join(archived)}.")
    return outlook


@lru_cache(maxsize=4)
def _reckoned(content: bytes, options: Options) -> tuple[Suite, list[Case], Estimate]:
    """Kept by all that it follows from, so that any edit is seen at once."""
    snapshot = options.applied_to(snapshot_from(orjson.loads(content)))
    cases = cases_of(snapshot)
    return snapshot, cases, estimate_of(snapshot, cases)


def warnings_for(scenario: Item) -> list[str]:
    """What its author should know, whichever agent plays it."""
    alone = SuiteItem(name=scenario.name, scenarios=[scenario.key])
    snapshot = Catalogue().snapshot(alone, None, [scenario.content])
    return [problem.message for problem in misfits(snapshot)] or _idle(snapshot, cases_of(snapshot))


def _idle(suite: Suite, cases: list[Case]) -> list[str]:
    return asyncio.run(_idle_spots(suite_with_records(suite, current_workspace_id()), cases))


async def _idle_spots(suite: Suite, cases: list[Case]) -> list[str]:
    async with studio_facilities() as shared:
        return await idle_spots(suite, cases, shared)
