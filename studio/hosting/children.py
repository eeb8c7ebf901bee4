"""Child processes that are started again when they die."""

import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from studio.hosting.errors import StartError
from studio.hosting.forking import Forked
from studio.hosting.ledger import GRACE_SECONDS, Ledger

DEATHS_THAT_FAIL_A_START = 4
START_SECONDS = 180


@dataclass
class Child:
    name: str
    command: Sequence[str | Path]
    options: dict[str, Any] = field(default_factory=dict)
    stop_signal: int = signal.SIGTERM
    log: Path | None = None
    prepare: Callable[[], None] = lambda: None
    main: Callable[[], object] | None = None  # run in a fork, in place of the command


class Keeper(threading.Thread):
    """Signals interrupt only the main thread, so here none falls between a start and its record."""

    def __init__(self, child: Child, ledger: Ledger) -> None:
        super().__init__(name=child.name, daemon=True)
        self.child = child
        self.deaths = 0
        self.last_ending = ""
        self.has_tried = threading.Event()
        self._ledger = ledger
        self._stopping = threading.Event()

    def run(self) -> None:
        pause = 0.25
        while not self._stopping.is_set():
            started = time.monotonic()
            self.last_ending = self._run_once()
            if self._stopping.is_set():
                return
            self.deaths += 1
            _say(f"The {self.name} process {self.last_ending}. Starting it again.")
            pause = 0.25 if time.monotonic() - started > 10 else min(pause * 2, 5)
            self._stopping.wait(pause)

    def stop(self) -> None:
        self._stopping.set()

    def _run_once(self) -> str:
        try:
            process = self._spawn()
        except OSError as error:
            return f"could not start ({error})"
        finally:
            self.has_tried.set()
        try:
            self._ledger.add(self.name, process.pid, self.child.stop_signal)
        except OSError as error:  # a full disk must not leave the child without its keeper
            _say(f"Could not record the {self.name} process: {error}")
        while (code := process.poll()) is None:
            if self._stopping.wait(0.2):
                self._end(process)
        self._ledger.remove(self.name)
        return f"was ended by signal {-code}" if code < 0 else f"exited with status {code}"

    def _spawn(self) -> subprocess.Popen[bytes] | Forked:
        self.child.prepare()
        if self.child.main:
            return Forked(self.child.main, self.child.options.get("pass_fds", ()))
        with ExitStack() as stack:
            log = stack.enter_context(self.child.log.open("ab")) if self.child.log else None
            return subprocess.Popen(
                self.child.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # Ctrl-C then reaches us alone, and we choose the order of stopping.
                start_new_session=True,
                **self.child.options,
            )

    def _end(self, process: subprocess.Popen[bytes] | Forked) -> None:
        process.send_signal(self.child.stop_signal)
        try:
            process.wait(GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            _say(f"The {self.name} process did not stop in time, so it is killed.")
            process.send_signal(signal.SIGKILL)
            process.wait()


class Keepers:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._keepers: list[Keeper] = []

    def start(self, *children: Child) -> None:
        for child in children:
            self._keepers.append(keeper := Keeper(child, self._ledger))
            keeper.start()
            keeper.has_tried.wait()  # a fork would copy whatever lock this thread held meanwhile

    def wait_until(self, ready: Callable[[], bool], what: str) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not ready():
            for keeper in self._keepers:
                if keeper.deaths >= DEATHS_THAT_FAIL_A_START:
                    raise StartError(_obituary(keeper))
            if time.monotonic() > deadline:
                raise StartError(f"{what} was not ready after {START_SECONDS} seconds.")
            time.sleep(0.05)

    def stop(self) -> None:
        for keeper in self._keepers:
            keeper.stop()
        for keeper in self._keepers:
            if keeper.is_alive():
                keeper.join()


@contextmanager
def keeping(ledger: Ledger) -> Iterator[Keepers]:
    keepers = Keepers(ledger)
    try:
        yield keepers
    finally:
        keepers.stop()


def _say(news: str) -> None:
    with suppress(OSError):  # a full disk or a closed pipe must not end a child's keeper
        click.echo(news, err=True)


def _obituary(keeper: Keeper) -> str:
    message = f"The {keeper.name} process keeps failing: it {keeper.last_ending}."
    if (log := keeper.child.log) and log.exists():
        tail = log.read_text(errors="replace").splitlines()[-8:]
        return "\n".join([f"{message} The end of {log}:", *tail])
    return message
