"""Rotating the secret key. At every moment, the keys that are kept can read every secret."""

from contextlib import nullcontext

import click
from django.conf import settings
from django.db import transaction

from studio.audit.log import record
from studio.hosting.health import worker_is_ready
from studio.hosting.home import Home, new_secret_key
from studio.upkeep.keys import Tally, encrypt_again
from studio.workspaces.models import Workspace
from studio.workspaces.scope import inside
from studio.workspaces.secrets import cipher


def move_to_the_given_key() -> Tally:
    if not settings.SECRET_KEY_FALLBACKS:
        raise click.ClickException(
            "The secret key comes from GREENROOM_SECRET_KEY, so it is yours to change. Put a new "
            "key there and the old one in GREENROOM_SECRET_KEY_FALLBACKS, for every process, and "
            "then run this again."
        )
    return _move()


def replace_the_folders_key(held: Home | None) -> Tally:
    """`held` is the data folder, if this process holds it already."""
    home = held or Home.from_environment()
    with nullcontext() if held else home.locked():
        if worker_is_ready():
            raise click.ClickException("Stop Greenroom first: its workers would keep the old key.")
        old, new = home.secret_key().splitlines(), new_secret_key()
        home.keep_secret_keys([new, *old])
        settings.SECRET_KEY = new
        settings.SECRET_KEY_FALLBACKS = [*old, *settings.SECRET_KEY_FALLBACKS]
        tally = _move()
        home.keep_secret_keys([new])
    return tally


@transaction.atomic(durable=True)
def _move() -> Tally:
    for workspace in Workspace.objects.values_list("pk", flat=True):
        with inside(workspace):
            record(None, "rotated", "the secret key")
    return encrypt_again(cipher())
