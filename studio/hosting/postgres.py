"""The embedded PostgreSQL."""

import shutil
import signal
import subprocess
from pathlib import Path
from urllib.parse import quote

import click
import psycopg

from studio.hosting import account
from studio.hosting.children import Child
from studio.hosting.errors import StartError
from studio.hosting.home import Home
from studio.hosting.programs import POSTGRESQL

NAME = "postgres"
SETTINGS = {
    "listen_addresses": "",
    "jit": "off",  # compiling a query costs more than any of ours gains
    "shared_buffers": "64MB",  # beyond these, it reads from the cache of the system
    "log_checkpoints": "off",
    # A failed statement would bring its values, and so people's data, into the log.
    "log_min_error_statement": "panic",
}


def url(sockets: Path) -> str:
    return f"postgresql://greenroom@{quote(str(sockets), safe='')}:5432/greenroom"


def child(home: Home, sockets: Path) -> Child:
    programs = POSTGRESQL.install(home)
    data = home.path / "postgres"
    if not data.exists():
        _create(programs, data)
    account.hand_over(data)
    settings = SETTINGS | {"unix_socket_directories": str(sockets)}
    flags = [f"--{name}={value}" for name, value in settings.items()]
    return Child(
        NAME,
        [programs / "postgres", "-D", account.path_from_within(data), *flags],
        options=account.process_options(data),
        stop_signal=signal.SIGINT,  # SIGTERM would wait for every client to leave
        log=home.log(NAME),
        prepare=lambda: _remove_stale_locks(data, sockets),
    )


def refusal(database_url: str) -> str | None:
    """Why the database takes no connection, or None where it does."""
    try:
        psycopg.connect(database_url, connect_timeout=5).close()
    except psycopg.Error as error:
        return str(error)
    return None


def _create(programs: Path, data: Path) -> None:
    click.echo(f"Creating the database in {data}...")
    # Under another name until it is whole, so that an interrupted start leaves no half.
    draft = data.with_suffix(".new")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    account.hand_over(draft, account.named_user())
    place = ["-D", account.path_from_within(draft)]
    # The built-in locale knows Unicode's cases, and no system update can change its order.
    text = [
        "--encoding=UTF8",
        "--locale=C",
        "--locale-provider=builtin",
        "--builtin-locale=C.UTF-8",
    ]
    # The only way in is a socket in a private folder.
    access = ["--username=greenroom", "--auth-local=trust", "--auth-host=reject"]
    _run([programs / "initdb", *place, *text, *access], draft)
    _run(
        [programs / "postgres", "--single", *place, "postgres"], draft, "CREATE DATABASE greenroom"
    )
    draft.rename(data)


def _run(command: list[str | Path], folder: Path, statement: str = "") -> None:
    try:
        options = account.process_options(folder, account.named_user())
        done = subprocess.run(command, input=statement, capture_output=True, text=True, **options)
    except OSError as error:
        raise StartError(f"Could not create the database: {error}") from None
    if done.returncode:
        raise StartError(f"Could not create the database:\n{done.stderr.strip()}")


def _remove_stale_locks(data: Path, sockets: Path) -> None:
    """After a crash these may name a reused process id, and PostgreSQL would then refuse to start.

    The data folder's own lock keeps a second server out, as does PostgreSQL's shared memory.
    """
    (data / "postmaster.pid").unlink(missing_ok=True)
    (sockets / ".s.PGSQL.5432.lock").unlink(missing_ok=True)
