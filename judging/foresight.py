"""What can be said about a run before it starts."""

import re
from collections.abc import Iterator

from judging.calls import blind_spots_of_calls, obstacles_to_calls
from judging.criteria.base import ExactCriterion
from judging.criteria.handoffs import HandoffCriterion
from judging.estimates import models_in_use
from judging.evidence import evidence_of
from judging.fingerprints import facts_of
from judging.grid import Case, cases_of, scenarios_of
from judging.problems import Place, Problem
from judging.references import References
from judging.suite import Journey, Scenario, Suite
from judging.tool_names import are_alike
from judging.verdicts import Result, Severity
from simulations.facilities import Facilities
from simulations.knowledge import Knowledge
from simulations.sandbox.spec import Sandbox
from simulations.spec import as_text
from simulations.studio_agent.agent import StudioAgent
from simulations.studio_agent.built_ins import RESERVED
from simulations.templates import placeholders
from simulations.transcript import EVERY_TOOL, Ending, Transcript, Turn
from simulations.wording import some_of

_NAMED_AT_MOST = 3
_VARIABLE = re.compile(r"\$\{[A-Z][A-Z\d_]+\}")


def obstacles(suite: Suite) -> list[Problem]:
    """Why it cannot be played at all."""
    scenarios = list(scenarios_of(suite))
    if not scenarios:
        return [Problem(("journeys",), "There is no scenario to play.")]
    unscripted = [(place, s.name) for place, _, s in scenarios if not s.scripted]
    if unscripted and suite.models.customer is None:
        names = _some([name for _, name in unscripted])
        return [Problem(unscripted[0][0], f"A model is needed to play the customer in {names}.")]
    return [
        *misfits(suite),
        *_misspelt_tools(suite),
        *_studio_misfits(suite),
        *_unfit_settings(suite),
        *obstacles_to_calls(suite),
    ]


def _misspelt_tools(suite: Suite) -> Iterator[Problem]:
    """A tool that does not exist is never called. The agent may have others of its own, though."""
    known = suite.sandbox.tool_named
    cases = cases_of(suite) if known else []
    named = {tool for case in cases for c in case.criteria for tool in c.tools}
    for tool in sorted(named - known.keys()):
        if meant := next((name for name in known if are_alike(tool, name)), None):
            advice = f"Did you mean {meant}? If not, add it to the sandbox."
            yield Problem(
                ("sandbox",), f"A criterion names {tool}, which the sandbox lacks. {advice}"
            )


def _unfit_settings(suite: Suite) -> Iterator[Problem]:
    gate = suite.gate
    if (gate.must_pass or gate.min_passes) and (
        why := gate.obstacle(facts_of(suite, cases_of(suite)))
    ):
        yield Problem(("gate",), why)
    for role, model in models_in_use(suite, cases_of(suite)).items() if suite.spending_cap else ():
        if not model.has_prices:
            message = (
                f"A spending cap needs the prices of the {role}'s model. Give 0 if it is free."
            )
            yield Problem(("spending_cap",), message)


def dangling(suite: Suite) -> Iterator[tuple[Journey, Problem]]:
    knowledge = Knowledge(suite.knowledge)
    for number, journey in enumerate(suite.journeys):
        for index, what in journey.dangling(knowledge, suite.sandbox.tool_named).items():
            message = f"Step {index + 1} of “{journey.name}” refers to {what}, which is not there."
            yield journey, Problem(("journeys", number, "steps", index), message)


def _studio_misfits(suite: Suite) -> Iterator[Problem]:
    """For any other agent a journey is only the standard, but this one could not follow it."""
    if not isinstance(agent := suite.agent, StudioAgent):
        return
    tools = suite.sandbox.tool_named.keys()
    yield from (problem for journey, problem in dangling(suite) if agent.follows(journey))
    journeys = {name for journey in suite.journeys for name in (journey.key, journey.name)}
    for name in sorted(set(agent.journeys) - journeys):
        yield Problem(("agent", "journeys"), f"The agent's journey “{name}” is not there.")
    for name in sorted({*agent.sensitive_tools, *(live.tool for live in agent.live_tools)} - tools):
        yield Problem(("agent",), f"The agent names the tool {name}, which the sandbox lacks.")
    for name in sorted(RESERVED & tools):
        yield Problem(("sandbox", "tools"), f"A studio agent has its own {name}. Rename this tool.")


def misfits(suite: Suite) -> list[Problem]:
    return [
        Problem((*place, *where), f"In “{scenario.name}”, {message}")
        for place, _, scenario in scenarios_of(suite)
        for where, message in _misfits(scenario, suite.sandbox)
    ]


def _misfits(scenario: Scenario, sandbox: Sandbox) -> Iterator[tuple[Place, str]]:
    """A fault that never strikes, or a change that is never made, would pass untested."""
    for index, fault in enumerate(scenario.faults):
        if fault.tool not in sandbox.tool_named:
            yield ("faults", index, "tool"), f"the sandbox has no tool named {fault.tool}."
    for index, change in enumerate(scenario.records):
        if not sandbox.records().has_collection(change.collection):
            missing = f"the sandbox has no collection named {change.collection}."
            yield ("records", index, "collection"), missing


async def idle_spots(suite: Suite, cases: list[Case], shared: Facilities) -> list[str]:
    """Scenarios whose exact checks cannot tell a working agent from one that does nothing."""
    references, idle = References(suite.sandbox, shared), []
    for case in {(case.journey.key, case.scenario.key): case for case in cases}.values():
        said = [Turn(1, "customer", "…"), Turn(2, "agent", "…")]
        nothing = Transcript(said, Ending.CUSTOMER_ENDED, visible_tools={EVERY_TOOL})
        nothing.reached_sandbox = nothing.shows_handoffs = True
        evidence = await evidence_of(suite, case, nothing, references)
        results = {
            (criterion.applies_when.rules_out(evidence) or criterion.check(evidence)).result
            for criterion in case.criteria
            if isinstance(criterion, ExactCriterion) and criterion.severity != Severity.ADVISORY
        }
        if results - {Result.NOT_APPLICABLE} == {Result.PASS}:
            idle.append(case.scenario.name)
    if not idle:
        return []
    return [f"An agent that does nothing would pass the exact checks of {_some(idle)}."]


def blind_spots(suite: Suite, cases: list[Case]) -> list[str]:
    """What it will not be able to show."""
    criteria = {c.version: c for case in cases for c in case.criteria}.values()
    agent = suite.agent
    connected = agent.is_offered_tools or agent.needs_gateway
    served = set(suite.sandbox.tool_named if connected else ())
    spots = {
        "No model is set to judge, so these stay unjudged": [
            c.label for c in criteria if c.needs_judge and suite.models.judge is None
        ],
        "This agent does not show these tool calls, so they stay unjudged": [
            c.label for c in criteria if not agent.reports_calls and not served.issuperset(c.tools)
        ],
        "The sandbox lacks these tools, so check that the agent has them under just these names": [
            tool for c in criteria for tool in c.tools if served and tool not in served
        ],
        "This agent is not connected to a sandbox, so these stay unjudged": [
            c.label for c in criteria if c.uses_sandbox and not served
        ],
        "No fault can strike an agent that is not connected to the sandbox, so these cannot pass": [
            case.scenario.name for case in cases if case.scenario.faults and not served
        ],
        "This agent's settings do not say how it signals a handoff, so these stay unjudged": [
            c.label
            for c in criteria
            if isinstance(c, HandoffCriterion) and not agent.handoff.is_set
        ],
        "These have no required or critical criterion, so they cannot pass": [
            case.scenario.name
            for case in cases
            if all(c.severity == Severity.ADVISORY for c in case.criteria)
        ],
        "In these the turn limit comes before the script's end, so they cannot pass": [
            case.scenario.name
            for case in cases
            if any(visit.turn_limit < len(visit.script) for visit in case.scenario.visits)
        ],
        "A variable is filled in only in an address or a secret, so these are taken as text": [
            *_VARIABLE.findall(
                as_text([getattr(agent, "body", ""), *(c.describe() for c in criteria)])
            )
        ],
        "A script is not filled in from what the agent knows, so the braces are sent in": [
            case.scenario.name
            for case in cases
            if any("agent_knows." in name for name in placeholders([*case.scenario.script]))
        ],
        **{
            f"None of the agent's fields holds {{{{ {name} }}}}, so it is not told {what} in": [
                case.scenario.name
                for case in ([] if agent.is_told(name) else cases)
                if getattr(case.scenario, name)
            ]
            for name, what in (("agent_knows", "what it knows"), ("internal_notes", "the notes"))
        },
        **blind_spots_of_calls(suite, cases),
    }
    notes = [f"{what}: {_some(names)}." for what, names in spots.items() if names]
    if not isinstance(agent, StudioAgent):
        return notes + [problem.message for _, problem in dangling(suite)]
    if live := [tool.tool for tool in agent.live_tools]:
        notes.append(f"These act for real, on your own API and not the sandbox: {_some(live)}.")
    return notes


def _some(names: list[str]) -> str:
    return some_of([f"“{name.rstrip('.')}”" for name in dict.fromkeys(names)], _NAMED_AT_MOST)
