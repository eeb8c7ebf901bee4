"""The studio's own processes, as children of `up` or `runserver`."""

import socket
import sys
from dataclasses import replace
from functools import partial

import click

from studio.hosting import network
from studio.hosting.children import Child
from studio.processes.commands import COMMANDS

# -P: files in the current folder must not stand in for modules.
_RUN = (sys.executable, "-P", "-m", "studio.processes")


def child(command: str, listener: socket.socket | None = None) -> Child:
    """A server inherits its socket, so its port is held even while it restarts."""
    call = [*_RUN, command]
    if listener is None:
        return Child(command, call)
    descriptor = listener.fileno()
    return Child(command, [*call, f"--fd={descriptor}"], options={"pass_fds": [descriptor]})


def as_copy(child: Child) -> Child:
    """The same command, in a fork of this process. That must hold no connection, and be idle."""
    arguments = [str(part) for part in child.command[len(_RUN) :]]
    return replace(child, main=partial(click.Group(commands=COMMANDS), arguments))


def background(sample: socket.socket, workers: int = 1) -> list[Child]:
    more = [replace(child("worker"), name=f"worker-{n}") for n in range(2, workers + 1)]
    return [child("worker"), *more, child("sample-agent", sample), child("scheduler")]


def variables(pages_host: str, pages_url: str, sample: socket.socket) -> dict[str, str]:
    return {
        network.LISTENING_ON: pages_host,
        network.LOCAL_URL: pages_url,
        "GREENROOM_SAMPLE_AGENT_URL": network.local_url(sample),
    }
