"""Commands for suite files: their schema, and moving them out of a studio and into one."""

import os
from pathlib import Path

import click

from studio.cli.exits import WrongCall, exit_codes
from studio.cli.run import OUTPUT_FILE, SERVER_HELP, SUITE_FILE, patience_option

server_option = click.option("--server", metavar="URL", required=True, help=SERVER_HELP)


@click.command()
def schema() -> None:
    """Print the JSON Schema of a suite file, for editors."""
    from judging.schema import schema_text

    click.echo(schema_text().encode(), nl=False)


@click.command()
@click.option("--suite", metavar="NAME", required=True, help="The suite's name or key.")
@server_option
@click.option("--out", type=OUTPUT_FILE, help="Write it to this file, and not to the terminal.")
@patience_option
def export(suite: str, server: str, out: Path | None, patience: int) -> None:
    """Print a studio's suite as a file. Its secrets are left out."""
    with exit_codes():
        from studio.cli.client import Client

        with Client(server, patience) as client:
            text = client.suite_file(suite)
        if out:
            out.write_bytes(text)
        else:
            click.echo(text, nl=False)


@click.command("import")
@click.argument("suite_file", type=SUITE_FILE)
@server_option
@click.option("--overwrite", is_flag=True, help="Replace what was edited in the browser, too.")
@patience_option
def import_(suite_file: Path, server: str, overwrite: bool, patience: int) -> None:
    """Add a suite file to a studio, or bring the studio's copy up to date.

    A secret whose variable is not set keeps the value that the studio has. Exits 2, and changes
    nothing, if the file would undo an edit that was made in the browser.
    """
    with exit_codes():
        from judging.suite_file import read_for_import
        from judging.suite_writer import suite_as_yaml
        from studio.cli import terminal
        from studio.cli.client import ApiRefusal, Client

        terminal.tolerate_any_encoding()
        text = suite_as_yaml(read_for_import(suite_file, os.environ), with_secrets=True)
        try:
            with Client(server, patience) as client:
                imported = client.post("suite-files", {"file": text, "overwrite": overwrite})
        except ApiRefusal as refused:
            if refused.status != 409:
                raise
            advice = "Export the suite to keep those edits, or add --overwrite to replace them."
            raise WrongCall(f"{refused}\n{advice}") from None
        click.echo(f"{imported['summary']}\n{imported['url']}")


COMMANDS: list[click.Command] = [schema, export, import_]
