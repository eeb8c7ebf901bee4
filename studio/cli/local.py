"""`greenroom run` in this process."""

import asyncio
import os
import signal
import socket
from contextlib import AsyncExitStack
from pathlib import Path

import uvloop

from judging.baseline import Baseline, baseline_in_report
from judging.engine import Engine
from judging.estimates import judge_of
from judging.foresight import blind_spots, idle_spots
from judging.formats.summary import Report
from judging.grid import cases_of
from judging.local_run import LocalRun
from judging.report import report_of
from judging.selection import selected
from judging.suite import Suite
from judging.suite_file import read_suite
from simulations.facilities import facilities
from simulations.outbound.guard import Guard
from simulations.sandbox.switchboard import gateway_url
from simulations.secrets import Vault
from studio.cli import terminal
from studio.cli.exits import WrongCall
from studio.cli.judge_checks import fitness_here
from studio.cli.options import CommandOptions, with_waivers
from studio.cli.outputs import Outputs
from studio.cli.recordings import FolderOfRecordings
from studio.hosting import network
from studio.hosting.tuning import WHILE_PLAYING, tune_interpreter


def run_here(suite_file: Path, options: CommandOptions, outputs: Outputs) -> Report | None:
    """There is no report where only an estimate was asked for."""
    tune_interpreter(WHILE_PLAYING)
    suite = with_waivers(read_suite(suite_file, os.environ), options.waivers())
    suite = selected(suite, options.tags, options.agent_url, options.trials)
    earlier = [Path(options.baseline)] if options.baseline else []
    baseline = next(map(_baseline_in, earlier), None)
    terminal.show_estimate(suite, asked=options.estimate)
    if options.estimate:
        return None
    outputs.prepare([suite_file, *earlier])
    if options.recordings:
        options.recordings.mkdir(parents=True, exist_ok=True)
    listener = None
    if suite.agent.needs_gateway:
        listener = network.listen(options.sandbox_host, options.sandbox_port, "--sandbox-port")
    return report_of(uvloop.run(_play(suite, baseline, options, listener)).results())


def _baseline_in(path: Path) -> Baseline:
    if path.name.isdigit() and not path.exists():
        raise WrongCall("--baseline: A run's number needs --server. Here, give a report file.")
    try:
        return baseline_in_report(path.read_bytes())
    except ValueError as error:
        raise WrongCall(f"{path}: {error}") from None


async def _play(
    suite: Suite, baseline: Baseline | None, options: CommandOptions, listener: socket.socket | None
) -> LocalRun:
    async with AsyncExitStack() as stack:
        sample = os.environ.get("GREENROOM_SAMPLE_AGENT_URL") or network.USUAL_SAMPLE_AGENT_URL
        guard = Guard(allow_private=True, own_services={network.SAMPLE_AGENT_HOST: sample})
        recordings = FolderOfRecordings(options.recordings) if options.recordings else None
        shared = await stack.enter_async_context(facilities(guard, recordings=recordings))
        if listener:
            from studio.cli.gateway import serving

            shared.switchboard.url = gateway_url(options.sandbox_url or network.local_url(listener))
            await stack.enter_async_context(serving(shared.switchboard, listener))
        fitness = fitness_here(judge) if (judge := judge_of(suite)) else ""
        run = LocalRun(Engine(suite, shared, Vault()), baseline, options.label, fitness)
        cases, totals = cases_of(suite), run.totals
        for spot in blind_spots(suite, cases) + await idle_spots(suite, cases, shared):
            terminal.warn(spot)
        for stop in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(stop, run.engine.stop, "Interrupted.")
        with terminal.progress(suite.name) as show:
            show(0, totals.trials, {})
            await run.play(
                options.concurrency or suite.agent.concurrency,
                lambda: show(totals.done, totals.trials, totals.counts),
            )
    return run
