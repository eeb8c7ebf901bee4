from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from studio.cli.exits import BY_GATE, exit_codes

SUITE_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)
OUTPUTS = {
    "report": "Write every conversation and verdict to this JSON file.",
    "junit": "Write the gate and each trial as test cases, in JUnit XML.",
    "markdown": "Write a summary, for a pull request or a job's page.",
    "html": "Write the whole report as one page that needs no server.",
    "csv": "Write a row for each trial, for a spreadsheet.",
}
SERVER_HELP = "A studio's address. Its API token is taken from GREENROOM_TOKEN."

patience_option = click.option(
    "--patience",
    type=click.IntRange(0),
    default=120,
    show_default=True,
    metavar="SECONDS",
    help="How long an outage of the studio may last.",
)


def _output_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, text in reversed(OUTPUTS.items()):
        command = click.option(f"--{name}", type=OUTPUT_FILE, help=text)(command)
    return command


@click.command()
@click.argument("suite_file", type=SUITE_FILE, required=False)
@click.option("--server", metavar="URL", help=SERVER_HELP)
@click.option("--suite", metavar="NAME", help="Play this suite of the studio's, and no file.")
@click.option("--agent", metavar="NAME", help="With --suite: test this agent of the studio's.")
@click.option("--published", is_flag=True, help="With --suite: published journeys, not drafts.")
@_output_options
@click.option(
    "--tag",
    "tags",
    metavar="TAG",
    multiple=True,
    help="Only scenarios with this tag. Repeat it for more.",
)
@click.option("--agent-url", metavar="URL", help="The agent is here, as in a preview deployment.")
@click.option(
    "--trials",
    type=click.IntRange(1, 100),
    metavar="N",
    help="Play each at least this often, as for a baseline.",
)
@click.option("--label", default="", help="The agent's version or commit, for the report.")
@click.option(
    "--baseline",
    metavar="FILE|NUMBER",
    help="Compare with a file that --report wrote, or with --server a run's number.",
)
@click.option(
    "--waive", metavar="REASON", help="Pass the gate in spite of any failure that is not critical."
)
@click.option("--waive-until", metavar="DATE", help="When that runs out, in UTC: 2026-03-31 14:00.")
@click.option(
    "--waive-scenario", metavar="NAME", multiple=True, help="Waive only this one. Repeat for more."
)
@click.option(
    "--waive-by",
    metavar="NAME",
    envvar=["GITHUB_ACTOR", "GITLAB_USER_LOGIN", "USER", "USERNAME"],
    show_envvar=True,
    default="CI",
    help="Who allows it. Without it, whoever started the job.",
)
@click.option(
    "--recordings",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    help="Keep each call in this folder, as a WAV file. A studio keeps its own.",
)
@click.option("--estimate", is_flag=True, help="Print the calls and cost, and play nothing.")
@click.option(
    "--concurrency",
    type=click.IntRange(1, 10_000),
    metavar="N",
    help="Conversations at once. Without it, the agent's own setting, which is 10 by default.",
)
@patience_option
@click.option(
    "--sandbox-host",
    default="127.0.0.1",
    show_default=True,
    help="Where to listen for an agent that calls the sandbox itself.",
)
@click.option(
    "--sandbox-port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="PORT",
    help="The port for that. Without it, a free one.",
)
@click.option(
    "--sandbox-url",
    envvar="GREENROOM_SANDBOX_URL",
    show_envvar=True,
    help="The address by which the agent reaches that port, if it is another.",
)
def run(**given: Any) -> None:
    """Play a suite: a file here, or with --server in a studio.

    Exits 0 if the gate passed, 1 if it failed, 2 for a wrong call or file, and 3 if the gate is
    inconclusive or the studio is out of reach.
    """
    with exit_codes():
        from studio.cli import terminal
        from studio.cli.options import CommandOptions
        from studio.cli.outputs import Outputs

        terminal.tolerate_any_encoding()
        outputs = Outputs({name: given.pop(name) for name in OUTPUTS})
        options = CommandOptions(**given)
        if options.server:
            from studio.cli.remote import run_there

            report = run_there(options.server, options, outputs)
        else:
            from studio.cli.local import run_here

            report = run_here(given["suite_file"], options, outputs)
        if report is not None:
            try:
                outputs.write(report)
            finally:
                terminal.summarise(report)
            raise SystemExit(BY_GATE[report["gate"]])
