"""Commands for whoever runs the server, about the people who sign in to it."""

import click


@click.command()
@click.argument("email")
@click.option(
    "--clear-two-factor", is_flag=True, help="For somebody who has also lost their codes."
)
def reset_password(email: str, clear_two_factor: bool) -> None:
    """Print a one-time link with which somebody chooses a new password."""
    from studio.hosting import project

    with project.django_project():
        from studio.accounts.adapters import reset_by_operator
        from studio.workspaces.models import User

        project.migrate()
        if (user := User.objects.filter(email=email.strip().lower()).first()) is None:
            raise click.BadParameter(f"Nobody signs in as {email}.", param_hint="EMAIL")
        link = reset_by_operator(user, clear_two_factor)
    if clear_two_factor:
        click.echo("Two-factor sign-in is now off for this account.")
    click.echo(f"Give {user.email} this link. It works once, within two hours:\n  {link}")
