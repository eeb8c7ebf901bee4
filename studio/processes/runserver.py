"""`manage.py runserver`: Django's reloader around the real web server, with a worker beside it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management.commands import runserver
from django.utils import autoreload

from studio.hosting import network, project
from studio.hosting.children import keeping
from studio.hosting.errors import StartError
from studio.hosting.ledger import Ledger
from studio.processes import parts, web


class Command(runserver.Command):
    help = "Starts the studio for development, and reloads the web server when code changes."
    addr: str
    port: str

    def inner_run(self, *args: Any, **options: Any) -> None:
        autoreload.raise_last_exception()
        if not options["skip_checks"]:
            self.check(display_num_errors=True)
        self.check_migrations()
        try:
            self._serve()
        except StartError as error:
            if not options["use_reloader"]:
                raise
            error.show()
            os._exit(error.exit_code)  # the reloader runs this in a thread

    def _serve(self) -> None:
        with network.listen(self.addr, int(self.port), hint="`runserver PORT`") as listener:
            try:
                web.announce("The development server is", listener)
            except web.NotMigrated:  # Django has just said so, and lets developers carry on
                self.stdout.write(f"The development server is at {network.local_url(listener)}")
            web.serve(listener)


@contextmanager
def surroundings(arguments: list[str]) -> Iterator[None]:
    """Plays runs too, unless a running `up` does, or the operator provides both services."""
    os.environ.setdefault("GREENROOM_DEBUG", "true")
    host, port = _address(arguments)
    pages = f"http://{network.bracketed(host)}:{port}"
    with (
        network.listen("127.0.0.1", 0) as sample,
        project.environment(parts.variables(host, pages, sample)) as home,
    ):
        if home is None:
            sample.close()
            yield
            return
        with keeping(Ledger(home)) as keepers:
            keepers.start(*parts.background(sample))
            yield


def _address(arguments: list[str]) -> tuple[str, str]:
    """Needed before Django reads the arguments, since the settings depend on it."""
    parser = Command().create_parser("manage.py", "runserver")
    found = re.match(runserver.naiveip_re, parser.parse_args(arguments).addrport or "")
    if found is None:
        return "127.0.0.1", "8000"
    return (found["addr"] or "127.0.0.1").strip("[]"), found["port"]
