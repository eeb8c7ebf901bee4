"""The snapshot: every input of a run as one typed value. A suite file is this, as YAML."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from judging.criteria import Criteria
from judging.drafting.covers import Covers
from judging.gate import Gate
from judging.waivers import Waiver
from simulations.agents import AnyAgent
from simulations.briefs import Brief
from simulations.channels import CHANNEL_NAMES, Channel
from simulations.knowledge import Article
from simulations.model import Model
from simulations.personas import Persona
from simulations.procedures import Procedure
from simulations.sandbox.spec import Sandbox
from simulations.spec import Ask, Name, Named, OneOrMany, OptionalName, OptionalText, Spec, Values
from simulations.studio_agent.agent import StudioAgent
from simulations.voice.settings import Noise
from simulations.voice.speech_models import SynthesisModel, TranscriptionModel

Names = Annotated[list[Name], OneOrMany, Field(max_length=10_000)]
_JUDGING = "How it is judged"
PLAYING = "How they are played"


class Rubric(Named):
    description: Annotated[OptionalText, Ask("What it is for")] = ""
    criteria: Annotated[
        Criteria,
        Field(min_length=1),
        Ask("Criteria", "Each makes one demand.", noun="criterion", section="Criteria"),
    ]


class Scenario(Brief):
    rubrics: Annotated[
        Names,
        Ask(
            "Rubrics", "Lists of criteria that scenarios share.", section=_JUDGING, refers="rubric"
        ),
    ] = []
    criteria: Annotated[
        Criteria,
        Ask(
            "Its own criteria",
            "Checked beside its rubrics and its journey's guardrails.",
            noun="criterion",
            section=_JUDGING,
        ),
    ] = []
    resolution: Annotated[
        OptionalText,
        Ask(
            "The right resolution",
            "Only the judge sees this.",
            example="A full refund to the original card.",
            section=_JUDGING,
        ),
    ] = ""
    personas: Annotated[
        Names,
        Ask(
            "Only for these personas",
            "None chosen: the suite's personas play it.",
            folded=True,
            refers="persona",
        ),
    ] = []
    channels: Annotated[
        list[Channel],
        OneOrMany,
        Ask(
            "Only on these channels",
            "None chosen: the suite's.",
            folded=True,
            options=CHANNEL_NAMES,
        ),
    ] = []
    tags: Annotated[
        Names, Ask("Tags", "One on each line. A suite can choose by tag.", folded=True)
    ] = []
    covers: Covers = Covers()  # it has a page of its own


class Journey(Procedure):
    guardrails: Annotated[
        Criteria,
        Ask(
            "Guardrails",
            "What must hold in every conversation of this journey, such as never reading a card "
            "number aloud.",
            noun="guardrail",
            section="Guardrails",
        ),
    ] = []


class JourneyWithScenarios(Journey):
    scenarios: Annotated[list[Scenario], Ask("Scenarios")] = []


class Labelled(Spec):
    """A name and key are optional here. They tell a studio which of its items this is."""

    name: Annotated[OptionalName, Ask("Name")] = ""
    key: OptionalName = ""


class SuiteModel(Model, Labelled):
    pass


class SuiteSynthesiser(SynthesisModel, Labelled):
    pass


class SuiteTranscriber(TranscriptionModel, Labelled):
    pass


class SuiteSandbox(Sandbox, Labelled):
    pass


class Models(Spec):
    customer: Annotated[SuiteModel | None, Ask("Plays the customers that have no script")] = None
    judge: Annotated[SuiteModel | None, Ask("Judges criteria in plain words")] = None
    speech: Annotated[
        SuiteSynthesiser | None, Ask("Speaks, in calls", "Without it, local speech.")
    ] = None
    transcription: Annotated[
        SuiteTranscriber | None, Ask("Transcribes, in calls", "Without it, local speech.")
    ] = None


class Exported(Spec):
    """What a studio adds to a file, so that importing it loses nothing and overwrites nobody."""

    suite: Values = {}
    versions: dict[str, Name] = {}


class SuiteSettings(Spec):
    trials: Annotated[
        int,
        Field(ge=1, le=100_000),
        Ask(
            "Trials",
            "How often each is played. Agents vary, so a few show more than one.",
            section=PLAYING,
        ),
    ] = 1
    channels: Annotated[
        list[Channel],
        OneOrMany,
        Field(min_length=1),
        Ask("Channels", section=PLAYING, options=CHANNEL_NAMES),
    ] = ["chat"]
    gate: Annotated[Gate, Ask("Release gate", section="Release gate")] = Gate()
    judge_votes: Annotated[
        int,
        Field(ge=1, le=9),
        Ask(
            "Times that the judge is asked",
            "With more than one, a verdict on which its votes split is left for a person.",
            folded=True,
        ),
    ] = 1
    spending_cap: Annotated[
        float | None,
        Field(gt=0, le=10**9),
        Ask(
            "Spending cap",
            "In the currency of your models' prices. A run that goes past it stops, inconclusive.",
            folded=True,
        ),
    ] = None


def _version(given: object) -> object:
    return 1 if given in ("1", "1.0") else given


class Suite(SuiteSettings):
    greenroom: Annotated[Literal[1], BeforeValidator(_version), Ask("The format's version")]
    name: Annotated[Name, Ask("Name")] = "Suite"
    key: OptionalName = ""
    models: Annotated[Models, Ask("Models")] = Models()
    agent: Annotated[AnyAgent | StudioAgent, Field(discriminator="kind"), Ask("What is tested")]
    sandbox: Annotated[SuiteSandbox, Ask("Records and tools")] = SuiteSandbox()
    knowledge: Annotated[list[Article], Ask("Articles", "For the judge and a studio agent.")] = []
    personas: Annotated[list[Persona], Ask("Personas", "None: one neutral customer.")] = []
    usual_personas: Annotated[
        Names | None, Ask("Those that play a scenario which names none", "Without it, all of them.")
    ] = None
    rubrics: Annotated[list[Rubric], Ask("Rubrics", "Used by the scenarios that name them.")] = []
    noises: Annotated[
        list[Noise],
        Field(max_length=50),
        Ask("Noises", "For calls. `audio` is a sound file in base64."),
    ] = []
    journeys: Annotated[list[JourneyWithScenarios], Ask("Journeys")]
    waivers: Annotated[list[Waiver], Field(max_length=200), Ask("Waivers")] = []
    exported: Exported = Exported()

    @model_validator(mode="after")
    def _items_differ(self) -> Self:
        _check_keys("personas", self.personas)
        _check_keys("articles", self.knowledge)
        _check_keys("rubrics", self.rubrics)
        _check_keys("noises", self.noises)
        _check_keys("journeys", self.journeys)
        for journey in self.journeys:
            _check_keys(f"scenarios of “{journey.name}”", journey.scenarios)
        return self


def _check_keys(what: str, items: Iterable[Named]) -> None:
    for key, count in Counter(item.key for item in items).most_common(1):
        if count > 1:
            raise ValueError(f"Two {what} are both “{key}”. Give one another name or key.")
