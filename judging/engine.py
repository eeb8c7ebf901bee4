"""Plays and judges one attempt. Celery workers and the command line both run this."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from judging.assessment import Assessment
from judging.calls import noise_for
from judging.evidence import as_if_reached, evidence_of
from judging.grid import Case
from judging.judge import Judge
from judging.outcomes import Outcome, failed_critically, needs_replacing, outcome_of
from judging.references import References
from judging.suite import Suite
from judging.verdicts import Judging
from judging.votes import merged
from simulations.agents.line import Line
from simulations.briefs import Visit
from simulations.channels import VOICE
from simulations.conversation import Conversation
from simulations.customers import Customer
from simulations.customers.modelled import ModelledCustomer, instructions
from simulations.customers.scripted import ScriptedCustomer
from simulations.facilities import Facilities
from simulations.knowledge import Knowledge
from simulations.model import Model, ModelClient, endpoint_of
from simulations.secrets import Vault
from simulations.spending import Spending, meter
from simulations.transcript import Ending, Transcript, Turn
from simulations.voice.record import Clip

T = TypeVar("T")
log = logging.getLogger(__name__)


@dataclass(slots=True)
class Attempt:
    id: str
    case: Case
    number: int = 1
    transcript: Transcript = field(default_factory=Transcript)
    judging: Judging = field(default_factory=Judging)
    person: Customer | None = None  # who plays the customer, if it is played by hand
    spending: Spending = field(default_factory=Spending)
    lost_before: int = 0  # earlier attempts at its trial that were lost with their worker

    @property
    def outcome(self) -> Outcome:
        return outcome_of(self.transcript.ending, self.judging)

    @property
    def critical(self) -> bool:
        return failed_critically(self.judging)

    @property
    def needs_replacing(self) -> bool:
        return needs_replacing(self.number, self.transcript.ending, self.judging, self.lost_before)


def past_cap(spent: float, cap: float | None) -> str:
    return f"It went past its spending cap of {cap:g}." if cap is not None and spent > cap else ""


class Engine:
    def __init__(self, suite: Suite, shared: Facilities, vault: Vault) -> None:
        self.suite = suite
        self.stopped_because: str | None = None
        self.sandbox_was_reached = False
        self.clips: list[Clip] = []  # of an earlier call, for its caller to send again
        self._spent = 0.0
        self._shared = shared
        self._vault = vault
        self._references = References(suite.sandbox, shared)
        self._agent_throttle = shared.throttle(endpoint_of(suite.agent))
        self._waits: set[asyncio.Timeout] = set()
        customer, judge = suite.models.customer, suite.models.judge
        self._customer_model = self._client(customer)
        client = self._customer_model if judge == customer else self._client(judge)
        knowledge = Knowledge(suite.knowledge)
        self._judge = Judge(client, knowledge) if client else None
        self._speech_models = [
            *map(self._client, (suite.models.speech, suite.models.transcription))
        ]
        self._agent = suite.agent.following(suite.journeys, knowledge)

    def expect_answers(self) -> None:
        """Its agent and models have answered another worker, so an outage is waited out."""
        self._agent_throttle.answers += 1
        judge = self._judge.client if self._judge else None
        for model in filter(None, (self._customer_model, judge)):
            model.throttle.answers += 1

    def stop(self, because: str) -> None:
        """Ends what is under way at once. What was said is kept, and still checked exactly."""
        if self.stopped_because is None:
            self.stopped_because = because
            for wait in self._waits:
                wait.reschedule(0)

    async def play(self, attempt: Attempt, on_turn: Callable[[Turn], None] | None = None) -> None:
        case, transcript, shared = attempt.case, attempt.transcript, self._shared
        line = Line.to(
            self.suite.sandbox, case.scenario, shared, self._vault, self._agent_throttle, attempt.id
        )
        line.channel = case.channel
        meter.set(partial(self._charge, attempt))
        try:
            conversation = self._conversation(line, attempt, on_turn)
            await self._unless_stopped(
                conversation.play(
                    case.scenario, partial(self._customer, attempt), shared.switchboard
                )
            )
        except TimeoutError:
            transcript.ending = Ending.STOPPED
        except Exception:
            log.exception("Conversation %s crashed", attempt.id)
            transcript.ending = Ending.CRASHED
            transcript.problem = "Greenroom met a fault of its own. Its log has the details."
        self.sandbox_was_reached |= transcript.reached_sandbox
        if transcript.halts_run:
            self.stop(transcript.problem)

    def _conversation(
        self, line: Line, attempt: Attempt, on_turn: Callable[[Turn], None] | None
    ) -> Conversation:
        case = attempt.case
        if case.channel != VOICE:
            return Conversation(self._agent, line, attempt.transcript, on_turn)
        # Audio needs NumPy, which a suite without calls need not load.
        from simulations.voice.call import Booth, Call
        from simulations.voice.engines import speech_by

        speech = speech_by(*self._speech_models)
        noise, recordings = noise_for(case.scenario, self.suite), self._shared.recordings
        booth = Booth(speech, case.persona, case.scenario.call, noise, recordings, self.clips)
        return Call(self._agent, line, attempt.transcript, on_turn, booth)

    def _charge(self, attempt: Attempt, spending: Spending) -> None:
        attempt.spending += spending
        self._spent += spending.cost
        if because := past_cap(self._spent, self.suite.spending_cap):
            self.stop(because)

    async def judge(self, attempt: Attempt) -> None:
        meter.set(partial(self._charge, attempt))
        try:
            attempt.judging = await self._assess(await self._assessment(attempt))
            if self.sandbox_was_reached and attempt.judging.awaits_reach:
                attempt.judging = attempt.judging.now_reached()
        except Exception:
            log.exception("Judging conversation %s crashed", attempt.id)
            attempt.judging = Judging(problem="Greenroom met a fault of its own while judging.")
        if attempt.judging.halts_run:
            self.stop(attempt.judging.problem)

    async def _assessment(self, attempt: Attempt) -> Assessment:
        case, transcript = attempt.case, attempt.transcript
        if transcript.opening:
            case = case.filled(transcript.opening)
        if any(turn.call and turn.call.live for turn in transcript.turns):
            transcript = replace(transcript, reached_sandbox=False)  # which shows only a part
        evidence = await evidence_of(self.suite, case, transcript, self._references)
        if transcript.reached_sandbox or not self.suite.agent.needs_gateway:
            return Assessment(case, evidence)
        reached = replace(evidence, transcript=as_if_reached(transcript, self.suite.sandbox))
        if self.sandbox_was_reached:
            return Assessment(case, reached)
        return Assessment(case, evidence, reached)

    async def _assess(self, assessment: Assessment) -> Judging:
        if self._judge is None:
            return assessment.without_judge()
        try:
            return await self._unless_stopped(self._votes(assessment, self._judge))
        except TimeoutError:
            return assessment.without_answers("The run was stopped before the judge answered.")

    async def _votes(self, assessment: Assessment, judge: Judge) -> Judging:
        votes = [await assessment.with_judge(judge, self._vault)]
        while len(votes) < self.suite.judge_votes and votes[0].judge and not votes[-1].problem:
            votes.append(await assessment.with_judge(judge, self._vault))
        return merged(votes) if len(votes) > 1 else votes[0]

    async def _unless_stopped(self, work: Coroutine[Any, Any, T]) -> T:
        if self.stopped_because is not None:
            work.close()
            raise TimeoutError
        async with asyncio.timeout(None) as wait:
            self._waits.add(wait)
            try:
                return await work
            finally:
                self._waits.remove(wait)

    def _customer(
        self, attempt: Attempt, visits: Sequence[Visit], earlier: Sequence[Turn]
    ) -> Customer:
        if attempt.person:
            return attempt.person
        case = attempt.case
        if visits[-1].has_script:
            return ScriptedCustomer(visits[-1])
        assert self._customer_model, "`obstacles` refuses such a suite before it is played"
        brief = instructions(visits, case.persona, case.channel, earlier)
        return ModelledCustomer(self._customer_model, brief)

    def _client(self, model: Model | None) -> ModelClient | None:
        return ModelClient(model, self._shared, self._vault) if model else None
