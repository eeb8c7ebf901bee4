"""The types of stored items, where they differ from a suite file's: they refer to each other."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from judging.suite import PLAYING, Journey, Names, Scenario, SuiteSettings
from simulations.agents import AnyAgent
from simulations.model import Model
from simulations.sandbox.spec import Collection, Sandbox
from simulations.spec import Ask, Name, Named
from simulations.studio_agent.agent import StudioAgent
from simulations.studio_agent.settings import Behaviour
from simulations.voice.speech_models import SynthesisModel, TranscriptionModel

_SOME = "Choose scenarios by tag, or one by one"
_MODELS = "Models"
_FIRST = "With none chosen, your first model does."
_LOCAL = "With none chosen, your first one under Voice does, or else local speech."


class ModelItem(Model, Named):
    pass


class SynthesiserItem(SynthesisModel, Named):
    temperature: None = None


class TranscriberItem(TranscriptionModel, Named):
    temperature: None = None


class SandboxItem(Sandbox, Named):
    collections: Annotated[
        list[Collection], Field(max_length=100)
    ] = []  # these have their own pages


class JourneyItem(Journey):
    sandbox: Annotated[
        Name | None,
        Ask(
            "Sandbox",
            "The records and tools that its scenarios are played on.",
            section="Check what the agent does, in a sandbox",
            folded=True,
            refers="sandbox",
        ),
    ] = None


class StudioAgentItem(Behaviour, Named):
    title: ClassVar[str] = StudioAgent.title
    summary: ClassVar[str] = StudioAgent.summary
    first: ClassVar[tuple[str, ...]] = ("name", "model")

    kind: Literal["studio"]
    model: Annotated[
        Name | None, Ask("Model", f"One that can call tools. {_FIRST}", refers="model")
    ] = None
    journeys: Annotated[
        Names,
        Field(min_length=1),
        Ask("Its journeys", "It picks the one that fits each customer.", refers="journey"),
    ]
    concurrency: Annotated[
        int, Field(ge=1, le=10_000), Ask("Conversations at once", folded=True)
    ] = 10


AgentItem = Annotated[AnyAgent | StudioAgentItem, Field(discriminator="kind")]


class ScenarioItem(Scenario):
    journey: Annotated[Name, Ask("Journey", "The procedure that this tests.", refers="journey")]


class SuiteItem(SuiteSettings, Named):
    first: ClassVar[tuple[str, ...]] = ("name", "journeys", "personas", "trials", "channels")

    agent: Annotated[
        Name | None,
        Ask("Its usual agent", "You can choose another for a run.", folded=True, refers="agent"),
    ] = None
    journeys: Annotated[Names, Ask("Every scenario of these journeys", refers="journey")] = []
    tags: Annotated[
        Names, Ask("Every scenario with these tags", section=_SOME, folded=True, refers="tag")
    ] = []
    scenarios: Annotated[
        Names, Ask("These scenarios", section=_SOME, folded=True, refers="scenario")
    ] = []
    personas: Annotated[
        Names,
        Ask(
            "Personas",
            "Each plays every scenario that has no script and no personas of its own. With none, "
            "one neutral customer does.",
            section=PLAYING,
            refers="persona",
        ),
    ] = []
    customer_model: Annotated[
        Name | None,
        Ask("Plays the customer", _FIRST, section=_MODELS, folded=True, refers="model"),
    ] = None
    judge_model: Annotated[
        Name | None, Ask("Judges", _FIRST, section=_MODELS, folded=True, refers="model")
    ] = None
    speech_model: Annotated[
        Name | None,
        Ask("Speaks, in calls", _LOCAL, section=_MODELS, folded=True, refers="synthesiser"),
    ] = None
    transcription_model: Annotated[
        Name | None,
        Ask("Transcribes, in calls", _LOCAL, section=_MODELS, folded=True, refers="transcriber"),
    ] = None

    @model_validator(mode="after")
    def _chooses_something(self) -> Self:
        if not (self.journeys or self.tags or self.scenarios):
            raise ValueError("Choose at least one journey, tag or scenario.")
        return self
