from typing import Annotated, Literal

from django.contrib.postgres.fields import ArrayField
from django.db import transaction
from django.db.models import F, Func, TextField, Value

from judging.problems import Problem, Unfit
from simulations.agents.speaking import SpeakingAgent
from simulations.channels import CHANNEL_NAMES, VOICE
from simulations.spec import Ask, Name, OptionalText, Spec, Values
from simulations.studio_agent.built_ins import RESERVED
from simulations.transcript import Transcript
from studio.authoring.actions import save_item
from studio.authoring.catalogue import Catalogue
from studio.authoring.kinds import KINDS, Content
from studio.authoring.models import Item
from studio.authoring.specs import SuiteItem
from studio.authoring.starters import PRESELECTED_RUBRIC
from studio.playing.person import GOODBYE
from studio.runs.models import Conversation
from studio.runs.plans import plan_of
from studio.runs.starting import NO_AGENT, start_alone
from studio.runs.stored import read_transcript
from studio.workspaces.models import User

MOST_MESSAGES = 200
_IN_WRITING = tuple((channel, name) for channel, name in CHANNEL_NAMES if channel != VOICE)


class Setup(Spec):
    agent: Annotated[Name, Ask("Agent", refers="agent")]
    sandbox: Annotated[
        Name | None,
        Ask("Sandbox", "A studio agent has that of its journeys anyway.", refers="sandbox"),
    ] = None
    channel: Annotated[Literal["chat", "email", "sms"], Ask("Channel", options=_IN_WRITING)] = (
        "chat"
    )
    agent_knows: Annotated[
        Values,
        Ask("The agent knows at the start", "Such as customer_id, C-17.", noun="detail"),
    ] = {}
    published: Annotated[bool, Ask("Use the published journeys, not the drafts")] = False


class Keeping(Spec):
    name: Annotated[Name, Ask("The scenario's name")]
    journey: Annotated[Name, Ask("Journey", refers="journey")]
    goal: Annotated[
        OptionalText,
        Ask("The customer's goal", "If you give one, a model judges whether it is reached."),
    ] = ""
    as_expected: Annotated[
        bool, Ask("The agent did the right things here, so expect them again")
    ] = True


@transaction.atomic
def start_chat(setup: Setup) -> Conversation:
    catalogue = Catalogue(setup.published)
    if (agent := catalogue.get("agent", setup.agent)) is None:
        raise Unfit([NO_AGENT])
    if issubclass(KINDS["agent"].spec_for(agent.content), SpeakingAgent):
        raise Unfit([Problem(("agent",), "It only takes calls. Try a scenario by phone instead.")])
    if setup.sandbox and catalogue.get("sandbox", setup.sandbox) is None:
        raise Unfit([Problem(("sandbox",), "There is no such sandbox.")])
    scenario = {"name": "Playground", "script": ["…"], "max_turns": MOST_MESSAGES}
    scenario |= {"agent_knows": setup.agent_knows, "personas": [], "rubrics": []}
    journey = {"name": "Playground", "key": "(playground)", "sandbox": setup.sandbox}
    suite = SuiteItem(name="Playground", journeys=["none"], channels=[setup.channel])
    snapshot = catalogue.snapshot_of(suite, agent, [journey | {"scenarios": [scenario]}])
    return start_alone(snapshot, typed=[])


def say(chat: Conversation, text: str) -> None:
    """The worker that holds the chat picks it up from the row."""
    appended = Func(
        F("typed"), Value(text), function="array_append", output_field=ArrayField(TextField())
    )
    Conversation.objects.filter(pk=chat.pk, ending="", typed__len__lte=MOST_MESSAGES).update(
        typed=appended
    )


def end_chat(chat: Conversation) -> None:
    say(chat, GOODBYE)


def keep_as_scenario(chat: Conversation, keeping: Keeping, author: User) -> Item:
    transcript = read_transcript(chat)
    if not (script := [turn.text for turn in transcript.messages("customer")]):
        raise Unfit.because("Send a message first.")
    judged = keeping.goal and Item.objects.filter(kind="rubric", key=PRESELECTED_RUBRIC).exists()
    data = {
        **keeping.model_dump(exclude={"as_expected"}),
        "script": script,
        "agent_knows": plan_of(chat.snapshot_id).case_of(chat).scenario.agent_knows,
        "rubrics": [PRESELECTED_RUBRIC] if judged else [],
        "criteria": _expectations(transcript) if keeping.as_expected else [],
    }
    return save_item(KINDS["scenario"], data, author)


def _expectations(transcript: Transcript) -> list[Content]:
    calls = [turn.call for turn in transcript.turns if turn.call and turn.took_effect]
    if transcript.reached_sandbox:
        actions = [{"tool": c.name, "arguments": c.arguments or {}} for c in calls if c.changed]
        criteria: list[Content] = [{"ends_like": actions}]
    else:
        criteria = [
            {"calls": name}
            for name in dict.fromkeys(c.name for c in calls if c.name not in RESERVED)
        ]
    return criteria + [{"hands_off": True, "queue": h.queue[:200]} for h in transcript.handoffs]
