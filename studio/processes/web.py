"""The web server."""

import socket

import click
import uvicorn
from django.conf import settings
from django.db import ProgrammingError, connection
from django.urls import get_resolver

from studio.hosting import network
from studio.hosting.errors import StartError
from studio.hosting.tuning import WHILE_SERVING, tune_interpreter


class NotMigrated(StartError):
    pass


def serve(listener: socket.socket) -> None:
    if settings.ALLOW_PRIVATE_NETWORKS and not network.is_loopback(listener.getsockname()[0]):
        raise StartError(
            "The running Greenroom trusts private networks because it listens on loopback alone, "
            "so a web server that joins it must do the same."
        )
    config = uvicorn.Config(
        "studio.asgi:application",
        lifespan="off",
        log_config=None,  # Django's LOGGING holds
        access_log=False,  # links carry tokens
        server_header=False,
        proxy_headers=bool(settings.TRUSTED_PROXIES),
        forwarded_allow_ips=settings.TRUSTED_PROXIES,
        ws_max_size=1024 * 1024,
        timeout_keep_alive=620,  # longer than any client's, or a sandbox call could be dropped
        timeout_graceful_shutdown=3,
    )
    # Import the views now: a broken one should stop the start, not the first visitor.
    get_resolver().url_patterns  # noqa: B018
    tune_interpreter(WHILE_SERVING)
    uvicorn.Server(config).run(sockets=[listener])


def announce(news: str, listener: socket.socket) -> None:
    local = network.local_url(listener)
    address = settings.PUBLIC_URL or local
    path = _setup_path()
    click.echo(f"{news} at {address}" + (f" (listening on {local})" if address != local else ""))
    if path:
        click.echo(f"Create the first account with this one-time link:\n  {address}{path}")
    if listener.getsockname()[0] in ("0.0.0.0", "::") and not settings.PUBLIC_URL:
        click.echo(
            "To open it from other machines, set GREENROOM_PUBLIC_URL to their address for it."
        )


def _setup_path() -> str | None:
    from studio.accounts.setup import setup_path  # models load only after django.setup()

    try:
        return setup_path()
    except ProgrammingError:
        raise NotMigrated("The database has no tables yet. Run `greenroom migrate`.") from None
    finally:
        connection.close()
