"""What a run will ask of its models, reckoned before it starts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from judging.grid import Case, cases_of
from judging.judge_prompt import KNOWLEDGE_SHOWN, RULES
from judging.suite import Suite
from simulations.agents.speaking import SpeakingAgent
from simulations.channels import VOICE
from simulations.customers.modelled import instructions
from simulations.model import Model
from simulations.spec import as_text
from simulations.spending import BYTES_PER_TOKEN, Priced, Spending

# What a conversation is taken to be like. Replaced attempts and extra trials come on top.
TURNS = 5
TOKENS_A_MESSAGE = 60
TOKENS_A_VERDICT = 60
AGENT_CALLS_A_TURN = 2  # where it has tools
CHARACTERS_A_SPOKEN_MESSAGE = 100
SECONDS_A_SPOKEN_MESSAGE = 7


@dataclass(frozen=True)
class Estimate:
    by_role: dict[str, Spending]
    unpriced: list[str]  # the roles whose cost is left out

    @property
    def total(self) -> Spending:
        return sum(self.by_role.values(), Spending())


def models_in_use(suite: Suite, cases: list[Case]) -> dict[str, Priced]:
    played = any(not case.scenario.scripted for case in cases)
    judged = played or any(c.needs_judge for case in cases for c in case.criteria)
    spoken = any(case.channel == VOICE for case in cases)
    models = {
        "customer": suite.models.customer if played else None,
        "judge": suite.models.judge if judged else None,
        "agent": suite.agent,
        "synthesiser": suite.models.speech if spoken else None,
        "transcriber": suite.models.transcription if spoken else None,
    }
    return {role: model for role, model in models.items() if isinstance(model, Priced)}


def judge_of(suite: Suite) -> Model | None:
    """None where it has nothing to do."""
    return suite.models.judge if "judge" in models_in_use(suite, cases_of(suite)) else None


def estimate_of(suite: Suite, cases: list[Case]) -> Estimate:
    models = models_in_use(suite, cases)
    reckon: dict[str, Callable[[Suite, Case], tuple[int, int, int]]] = {
        "customer": _customer,
        "judge": _judge,
        "agent": _agent,
        "synthesiser": partial(_speech, CHARACTERS_A_SPOKEN_MESSAGE),
        "transcriber": partial(_speech, SECONDS_A_SPOKEN_MESSAGE),
    }
    by_role = {}
    for role, model in models.items():
        each = [reckon[role](suite, case) for case in cases]
        calls, sent, received = (sum(own[n] for own in each) * suite.trials for n in range(3))
        times = suite.judge_votes if role == "judge" else 1
        by_role[role] = model.spending(sent * times, received * times, calls * times)
    return Estimate(by_role, [role for role, model in models.items() if not model.has_prices])


def _turns(case: Case) -> int:
    return sum(
        min(v.turn_limit, len(v.script) + len(v.branches) or TURNS) for v in case.scenario.visits
    )


def _chat(calls: int, prompt: int, turns: int) -> tuple[int, int, int]:
    """Each call resends the conversation so far, which is half of it on average."""
    return (
        calls,
        calls * (prompt // BYTES_PER_TOKEN + turns * TOKENS_A_MESSAGE),
        calls * TOKENS_A_MESSAGE,
    )


def _customer(suite: Suite, case: Case) -> tuple[int, int, int]:
    if case.scenario.scripted:
        return 0, 0, 0
    prompt = len(instructions([case.scenario], case.persona, case.channel))
    return _chat(_turns(case), prompt, _turns(case))


def _agent(suite: Suite, case: Case) -> tuple[int, int, int]:
    tools = sum(len(as_text(tool.definition)) for tool in suite.sandbox.tools)
    prompt = tools + suite.agent.prompt_length + _journey(case)
    each_turn = (AGENT_CALLS_A_TURN if tools else 1) * suite.agent.calls_a_step
    return _chat(_turns(case) * each_turn, prompt, _turns(case))


def _judge(suite: Suite, case: Case) -> tuple[int, int, int]:
    asked = [criterion.describe() for criterion in case.criteria if criterion.needs_judge]
    if not (answers := len(asked) + (not case.scenario.scripted)):
        return 0, 0, 0
    knowledge = min(KNOWLEDGE_SHOWN, sum(len(article.text) for article in suite.knowledge))
    prompt = (
        len(RULES) + _journey(case) + knowledge + sum(map(len, asked)) + len(case.scenario.goal)
    )
    return (
        1,
        prompt // BYTES_PER_TOKEN + 2 * _turns(case) * TOKENS_A_MESSAGE,
        answers * TOKENS_A_VERDICT,
    )


def _speech(each: int, suite: Suite, case: Case) -> tuple[int, int, int]:
    """An agent with a voice of its own needs ours for only one side of each turn."""
    sides = 1 if isinstance(suite.agent, SpeakingAgent) else 2
    messages = _turns(case) * sides if case.channel == VOICE else 0
    return messages, messages * each, 0


def _journey(case: Case) -> int:
    return len(case.journey.goal) + sum(len(step.text) for step in case.journey.steps)
