"""`greenroom up`: the whole studio from one command."""

import gc
import http.client
import socket
import time
import urllib.request
from contextlib import ExitStack

import click
import django
from django.conf import settings
from django.urls import get_resolver

from studio.hosting import network, project, services, signals, valkey
from studio.hosting.children import Keepers, keeping
from studio.hosting.errors import StartError
from studio.hosting.home import Home
from studio.hosting.ledger import Ledger
from studio.processes import parts, web


def up(host: str, port: int, workers: int) -> None:
    signals.unwind_on(*signals.STOP_SIGNALS, status=0)
    project.choose_settings()
    home = Home.from_environment()
    # The stack unwinds backwards, so the studio's processes stop before the database does.
    with ExitStack() as stack:
        stack.enter_context(services.claimed(home))
        pages = stack.enter_context(network.listen(host, port))
        sample = stack.enter_context(network.listen("127.0.0.1", 0))
        stack.enter_context(
            project.hosted(
                home, parts.variables(pages.getsockname()[0], network.local_url(pages), sample)
            )
        )
        keepers = stack.enter_context(keeping(Ledger(home)))
        _start(keepers, pages, sample, workers)
        web.announce("Greenroom is ready", pages)
        click.echo(f"Its data is in {home.path}. Press Ctrl-C to stop.")
        project.disconnect()
        while True:
            time.sleep(0.5)  # `signal.pause` would sleep through a signal that another thread took


def _start(keepers: Keepers, pages: socket.socket, sample: socket.socket, workers: int) -> None:
    # This also reads the settings, so that a bad one is reported once and not by every child.
    if refusal := valkey.refusal(settings.REDIS_URL):
        raise StartError(f"Cannot reach Redis at REDIS_URL: {refusal}")
    django.setup()
    project.migrate()
    project.disconnect()
    _import_for_children()
    children = [parts.child("web", pages), *parts.background(sample, workers)]
    keepers.start(*map(parts.as_copy, children))
    keepers.wait_until(lambda: _is_healthy(pages) and _is_healthy(sample), "Greenroom")


def _import_for_children() -> None:
    from studio.celery import app
    from studio.processes import worker  # noqa: F401

    app.loader.import_default_modules()
    get_resolver().url_patterns  # noqa: B018
    gc.freeze()  # a collection in a child would write to every page that they share


def _is_healthy(listener: socket.socket) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        direct.open(f"{network.local_url(listener)}/healthz", timeout=2).close()
    except (OSError, http.client.HTTPException):
        return False
    return True
