"""The `greenroom` command. Commands import what they need when called, so each starts quickly."""

import click

from studio.cli import (
    accounts,
    backups,
    judges,
    keys,
    run,
    speech,
    suites,
    tau2,
    token,
    transcripts,
)
from studio.hosting.tuning import exit_quickly
from studio.processes import commands


@click.group(
    commands=[
        run.run,
        accounts.reset_password,
        judges.check_judge,
        keys.rotate_key,
        speech.speech,
        tau2.tau2,
        token.token,
        transcripts.transcripts,
        *suites.COMMANDS,
        *backups.COMMANDS,
        *commands.COMMANDS,
    ]
)
@click.version_option(package_name="greenroom")
def main() -> None:
    """Test customer-facing AI agents before customers meet them."""
    exit_quickly()
