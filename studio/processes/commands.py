"""Commands that start the studio, or one part of it."""

import os
import socket
import sys
from typing import Literal

import click

PORTS = click.IntRange(0, 65535)
MOST_WORKERS = 6  # each may hold a dozen of the embedded database's 100 connections

host_option = click.option(
    "--host",
    envvar="GREENROOM_HOST",
    default="127.0.0.1",
    show_default=True,
    show_envvar=True,
    help="The address to listen on.",
)
port_option = click.option(
    "--port",
    envvar="GREENROOM_PORT",
    type=PORTS,
    metavar="PORT",
    default=8000,
    show_default=True,
    show_envvar=True,
    help="The port to listen on; 0 takes a free one.",
)
inherited_socket_option = click.option("--fd", type=int, hidden=True)


@click.command()
@host_option
@port_option
@click.option(
    "--workers",
    envvar="GREENROOM_WORKERS",
    type=click.IntRange(1, MOST_WORKERS),
    metavar="N",
    default=min(os.cpu_count() or 1, 4),
    show_default="one for each core, up to 4",
    show_envvar=True,
    help="How many worker processes play conversations. Each can use one core.",
)
def up(host: str, port: int, workers: int) -> None:
    """Start the whole studio. Its data is kept in GREENROOM_HOME."""
    from studio.processes.up import up

    up(host, port, workers)


@click.command()
@host_option
@port_option
@inherited_socket_option
def web(host: str, port: int, fd: int | None) -> None:
    """Start only the web server."""
    from studio.hosting import network, project
    from studio.processes import web

    with project.django_project():
        if fd is not None:
            web.serve(socket.socket(fileno=fd))
            return
        with network.listen(host, port) as listener:
            project.require_database()
            web.announce("Greenroom's pages are", listener)
            web.serve(listener)


@click.command()
def worker() -> None:
    """Start only a worker, which plays and judges conversations."""
    from studio.hosting import project

    with project.django_project():
        from studio.processes.worker import work

        sys.exit(work())


@click.command()
def scheduler() -> None:
    """Start only the scheduler, which has abandoned work picked up again."""
    from studio.hosting import project, signals

    signals.unwind_on(*signals.STOP_SIGNALS, status=0)
    with project.environment():
        from studio.processes.scheduler import schedule

        schedule()


@click.command()
def migrate() -> None:
    """Bring the database's tables up to date."""
    from studio.hosting import project

    with project.django_project():
        project.migrate()
    click.echo("The database is up to date.")


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=PORTS,
    metavar="PORT",
    default=8001,
    show_default=True,
    help="The port to listen on.",
)
@click.option(
    "--studio",
    envvar="_GREENROOM_LOCAL_URL",
    help="The studio whose sandbox it calls. Without it, any on this machine that a request names.",
)
@inherited_socket_option
def sample_agent(host: str, port: int, studio: str | None, fd: int | None) -> None:
    """Start only the sample shop's rule-based agent."""
    from aiohttp.web import run_app

    from studio.hosting import network
    from studio.sample.agent import create_app

    if fd is None:
        listener = network.listen(host, port, hint="--port")
        click.echo(f"The sample agent is at {network.local_url(listener)}")
    else:
        listener = socket.socket(fileno=fd)
    run_app(create_app(studio), sock=listener, print=None, access_log=None, shutdown_timeout=1)


@click.command()
@click.argument("role", type=click.Choice(["worker", "scheduler"]))
def health(role: Literal["worker", "scheduler"]) -> None:
    """Exit 0 if this machine's worker or scheduler is alive, for a container's health check."""
    from redis import RedisError

    from studio.hosting import presence

    if not (redis_url := os.environ.get("REDIS_URL")):
        raise click.UsageError("Set REDIS_URL. Under `greenroom up`, ask /healthz instead.")
    try:
        if not presence.is_present(presence.connect(redis_url), role, here=True):
            raise click.ClickException(f"No {role} is alive on this machine.")
    except (RedisError, ValueError) as error:
        raise click.ClickException(f"Cannot reach Redis at REDIS_URL: {error}") from None
    click.echo(f"The {role} is alive.")


COMMANDS: list[click.Command] = [up, web, worker, scheduler, migrate, sample_agent, health]
