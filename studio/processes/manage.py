"""What `manage.py` does around Django's own commands."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from django.core.management import BaseCommand, ManagementUtility

from studio.hosting import project, services, signals
from studio.hosting.errors import StartError
from studio.hosting.home import Home
from studio.hosting.programs import POSTGRESQL
from studio.hosting.tuning import exit_quickly
from studio.processes import runserver

NEED_NO_SERVICES = {"help", "--help", "-h", "version", "--version", "startapp", "findstatic"}


class Utility(ManagementUtility):
    def fetch_command(self, subcommand: str) -> BaseCommand:
        if subcommand == "runserver":
            return runserver.Command()
        return super().fetch_command(subcommand)


def main(argv: list[str]) -> None:
    signals.unwind_on(signal.SIGTERM, signal.SIGHUP)
    project.choose_settings()
    exit_quickly()
    try:
        with _surroundings(argv):
            Utility(argv).execute()
    except StartError as error:
        error.show()
        sys.exit(error.exit_code)


def _surroundings(argv: list[str]) -> AbstractContextManager[object]:
    if len(argv) < 2 or argv[1] in NEED_NO_SERVICES or {"--help", "-h"} & set(argv):
        return nullcontext()
    if argv[1] == "runserver":
        return runserver.surroundings(argv[2:])
    if argv[1] == "dbshell" and "DATABASE_URL" in services.unset_urls():
        return _with_embedded_psql()
    return project.environment()


@contextmanager
def _with_embedded_psql() -> Iterator[None]:
    with project.environment():
        programs = POSTGRESQL.install(Home.from_environment())
        os.environ["PATH"] = os.pathsep.join([str(programs), *os.get_exec_path()])
        yield
