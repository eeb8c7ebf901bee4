"""`greenroom run --server`: a studio plays the suite, and this waits for its report."""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from judging.formats.summary import Report, one_line
from judging.problems import Unfit
from judging.selection import selected
from judging.suite import Suite
from judging.suite_file import WrongFile, parse_suite, read_suite
from judging.suite_writer import suite_as_yaml
from studio.cli import terminal
from studio.cli.client import ApiRefusal, Client
from studio.cli.exits import NoAnswer, WrongCall
from studio.cli.options import CommandOptions, with_waivers
from studio.cli.outputs import Outputs

LONGEST_PAUSE = 1
SECONDS_TO_STOP = 30
SECONDS_FOR_A_POLL = 15


def run_there(server: str, options: CommandOptions, outputs: Outputs) -> Report | None:
    """There is no report where only an estimate was asked for."""
    waivers = options.waivers()
    request: dict[str, Any] = {
        "tags": options.tags,
        "trials": options.trials,
        "label": options.label,
        "baseline": _run_number(options.baseline),
        "waivers": [waiver.content() for waiver in waivers],
        "concurrency": options.concurrency,
    }
    if options.suite_file:
        suite = _as_sent(options.suite_file, options)
        with_waivers(suite, waivers)  # only to refuse one that names no scenario
        _estimate(suite, options)
        if options.estimate:
            return None
        name, request["file"] = suite.name, suite_as_yaml(suite, with_secrets=True)
    else:
        name = request["suite"] = str(options.suite)
        request |= {"agent": options.agent, "published": options.published}
        request["agent_url"] = options.agent_url
    if not options.estimate:
        outputs.prepare(filter(None, [options.suite_file]))
    with Client(server, options.patience) as client:
        if options.suite:
            _estimate_kept_suite(client, name, options)
        given = {key: value for key, value in request.items() if value}
        return None if options.estimate else _Run(client, name).play(given)


def _as_sent(suite_file: Path, options: CommandOptions) -> Suite:
    """The other address goes in the file, since a studio ties each secret to the one beside it."""
    return selected(read_suite(suite_file, os.environ), (), options.agent_url)


def _run_number(baseline: str | None) -> int | None:
    if baseline is None:
        return None
    if not (number := baseline.removeprefix("#")).isdecimal() or not int(number):
        raise WrongCall("--baseline: With --server, give a run's number, such as 12.")
    return int(number)


def _estimate_kept_suite(client: Client, name: str, options: CommandOptions) -> None:
    if options.agent or options.published:
        return  # the suite's file has its own agent and its drafts
    # Unasked, it must not stand in the way of a run. The run's own refusal says more.
    with suppress(*(() if options.estimate else (ApiRefusal, WrongFile, Unfit))):
        _estimate(parse_suite(name, client.suite_file(name)), options)


def _estimate(suite: Suite, options: CommandOptions) -> None:
    chosen = selected(suite, options.tags, None, options.trials)
    terminal.show_estimate(chosen, asked=options.estimate)


class _Run:
    def __init__(self, client: Client, name: str) -> None:
        self._client, self._name = client, name
        self._interrupted = False

    def play(self, request: dict[str, Any]) -> Report:
        with self._noting_interruptions():
            run = self._client.post("runs", request, headers={"Idempotency-Key": str(uuid4())})
            terminal.out.print(one_line(f"Run {run['number']}: {run['url']}"))
            for note in run["notes"]:
                terminal.warn(note)
            try:
                self._wait_for(run)
                return self._client.get(f"runs/{run['id']}/report") | {"url": run["url"]}
            except NoAnswer as error:
                raise NoAnswer(f"{error}\nThe run may go on, at {one_line(run['url'])}") from None

    def _wait_for(self, run: dict[str, Any]) -> None:
        path, pause, stopped_at = f"runs/{run['id']}", 0.05, None
        with terminal.progress(self._name) as show:
            while not run["finished"]:
                if self._interrupted and stopped_at is None:
                    terminal.warn("Stopping the run.")
                    self._client.post(f"{path}/stop", {}, timeout=SECONDS_FOR_A_POLL)
                    stopped_at, pause = time.monotonic(), 0.05
                if stopped_at and time.monotonic() - stopped_at > SECONDS_TO_STOP:
                    raise NoAnswer("The studio was told to stop the run, and has not yet done so.")
                time.sleep(pause := min(pause * 1.3, LONGEST_PAUSE))
                run = self._client.get(path, timeout=SECONDS_FOR_A_POLL)
                show(run["done"], run["trials"], run["counts"])

    @contextmanager
    def _noting_interruptions(self) -> Iterator[None]:
        """Raised in the middle of the start, one would leave a run that nobody can stop."""

        def note(number: int, frame: object) -> None:
            if self._interrupted:
                raise KeyboardInterrupt
            self._interrupted, self._client.patience = True, min(self._client.patience, 3)

        before = {stop: signal.signal(stop, note) for stop in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            for stop, handler in before.items():
                signal.signal(stop, handler)
