import sys
from contextlib import redirect_stdout

import click


@click.command()
def token() -> None:
    """Print a new API token, with every scope, for the first workspace."""
    from studio.hosting import project

    # A script takes all that is printed for the token, so news of starting goes elsewhere.
    with redirect_stdout(sys.stderr), project.django_project():
        project.migrate()
        text = _issue()
    click.echo(text)


def _issue() -> str:
    from studio.accounts.setup import first_workspace
    from studio.api.models import Scope  # models load only after django.setup()
    from studio.api.tokens import issue_token
    from studio.workspaces.scope import inside

    with inside(first_workspace().pk):
        return issue_token("greenroom token", Scope.values, member=None)
