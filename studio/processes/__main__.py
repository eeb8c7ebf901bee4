"""How `greenroom up` calls its children: by its own Python, whatever is on PATH."""

import click

from studio.processes.commands import COMMANDS

click.Group(commands=COMMANDS)()
