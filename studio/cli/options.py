"""What `greenroom run` was asked, and what that makes of a suite."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pydantic import TypeAdapter

from judging.fingerprints import facts_of
from judging.grid import cases_of
from judging.problems import Unfit, validate
from judging.suite import Suite
from judging.waivers import Waiver
from studio.cli import terminal
from studio.cli.exits import WrongCall

_WAIVER_OPTIONS = {
    "reason": "--waive",
    "expires": "--waive-until",
    "scenario": "--waive-scenario",
    "author": "--waive-by",
}


@dataclass(frozen=True)
class CommandOptions:
    suite_file: Path | None
    suite: str | None
    server: str | None
    agent: str | None
    published: bool
    patience: float
    tags: tuple[str, ...]
    agent_url: str | None
    trials: int | None
    label: str
    baseline: str | None
    concurrency: int | None
    recordings: Path | None
    estimate: bool
    waive: str | None
    waive_until: str | None
    waive_scenario: tuple[str, ...]
    waive_by: str
    sandbox_host: str
    sandbox_port: int
    sandbox_url: str | None

    def __post_init__(self) -> None:
        mistakes = {
            "Give a suite file, or --suite NAME with --server URL, but not both.": (
                bool(self.suite_file) == bool(self.suite)
            ),
            "--suite needs --server, the address of the studio that keeps it.": (
                self.suite and not self.server
            ),
            "--agent and --published go with --suite. A file has its own agent and journeys.": (
                not self.suite and (self.agent or self.published)
            ),
            "--estimate reckons with the suite as it stands, so not with --agent or --published.": (
                self.estimate and (self.agent or self.published)
            ),
            "--recordings is for a run here. A studio keeps them on each call's page.": (
                self.recordings and self.server
            ),
            "A waiver needs both --waive REASON and --waive-until DATE.": (
                (self.waive or self.waive_until or self.waive_scenario)
                and not (self.waive and self.waive_until)
            ),
            # As when a CI variable is unset. The usual agent would be tested in its place.
            "--agent-url is empty.": self.agent_url == "",
            "--agent is empty.": self.agent == "",
            "--server is empty.": self.server == "",
            "--baseline is empty.": self.baseline == "",
            "--sandbox-url must begin with http:// or https://.": (
                self.sandbox_url and not self.sandbox_url.startswith(("http://", "https://"))
            ),
        }
        for message in (message for message, made in mistakes.items() if made):
            raise WrongCall(message)

    def waivers(self) -> list[Waiver]:
        """One that has run out stays in a workflow until somebody notices, so it is no mistake."""
        waivers = [self._waiver(name) for name in self.waive_scenario or [""] if self.waive]
        if waivers and not waivers[0].in_force(datetime.now(UTC)):
            terminal.warn(f"The waiver ran out at {waivers[0].expires:%Y-%m-%d %H:%M %Z}.")
            return []
        return waivers

    def _waiver(self, scenario: str) -> Waiver:
        if self.waive_scenario and not scenario.strip():
            raise WrongCall("--waive-scenario is empty. Leave it out to waive the whole gate.")
        # Digits alone would be read as seconds since 1970.
        expires = "no date" if str(self.waive_until).isdigit() else self.waive_until
        given = {
            "reason": self.waive,
            "expires": expires,
            "scenario": scenario,
            "author": self.waive_by,
        }
        try:
            return validate(TypeAdapter(Waiver), given)
        except Unfit as unfit:
            problem = unfit.problems[0]
            raise WrongCall(
                f"{_WAIVER_OPTIONS[str(problem.place[0])]}: {problem.message}"
            ) from None


def with_waivers(suite: Suite, waivers: list[Waiver]) -> Suite:
    facts = facts_of(suite, cases_of(suite)) if waivers else {}
    for waiver in waivers:
        if waiver.scenario and not waiver.cells(facts):
            raise WrongCall(f"--waive-scenario: “{waiver.scenario}” names no single scenario.")
    return suite.model_copy(update={"waivers": [*suite.waivers, *waivers]})
