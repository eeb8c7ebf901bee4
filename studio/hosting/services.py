"""The database and Redis: the operator's where their URL is set, else embedded ones."""

import json
import os
import secrets
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from studio.hosting import account, postgres, valkey
from studio.hosting.children import keeping
from studio.hosting.home import Home
from studio.hosting.ledger import Ledger

SERVICES = {"DATABASE_URL": postgres, "REDIS_URL": valkey}

# Not TMPDIR, which may be private to root, or too long: a socket's path has about 100 bytes.
SOCKETS_PARENT = Path("/tmp")


def unset_urls() -> list[str]:
    return [name for name in SERVICES if not os.environ.get(name)]


def new_sockets_path() -> Path:
    return SOCKETS_PARENT / f"greenroom-{secrets.token_hex(8)}"


def urls(sockets: Path, names: Collection[str] = SERVICES) -> dict[str, str]:
    return {name: SERVICES[name].url(sockets) for name in names}


@contextmanager
def claimed(home: Home) -> Iterator[None]:
    """Takes the data folder, and clears away whatever a killed holder left."""
    with home.locked():
        _offer_file(home).unlink(missing_ok=True)
        Ledger(home).stop_leftovers(last={postgres.NAME, valkey.NAME})
        _remove_sockets(home)
        yield


@contextmanager
def embedded(home: Home, names: Collection[str], sockets: Path) -> Iterator[dict[str, str]]:
    """Runs the services named by their variables, on a claimed folder, and yields their URLs."""
    with _private_folder(home, sockets), keeping(Ledger(home)) as keepers:
        addresses = urls(sockets, names)
        keepers.start(*[SERVICES[name].child(home, sockets) for name in names])
        for name in names:
            keepers.wait_until(partial(_answers, name, addresses[name]), SERVICES[name].NAME)
        yield addresses


@contextmanager
def offered(home: Home, variables: Mapping[str, str]) -> Iterator[None]:
    """Tells other commands on this data folder how to join in."""
    draft = _offer_file(home).with_suffix(".new")
    draft.touch(mode=0o600)
    draft.write_text(json.dumps(variables))
    draft.replace(_offer_file(home))
    try:
        yield
    finally:
        _offer_file(home).unlink(missing_ok=True)


def offer(home: Home) -> dict[str, str] | None:
    try:
        return dict(json.loads(_offer_file(home).read_text()))
    except FileNotFoundError:
        return None


def _offer_file(home: Home) -> Path:
    return home.path / "running.json"


def _answers(name: str, url: str) -> bool:
    return SERVICES[name].refusal(url) is None


@contextmanager
def _private_folder(home: Home, sockets: Path) -> Iterator[None]:
    sockets.mkdir(mode=0o700)
    try:
        (home.path / "sockets").symlink_to(sockets)
        account.hand_over(sockets)
        yield
    finally:
        _remove_sockets(home)


def _remove_sockets(home: Home) -> None:
    link = home.path / "sockets"
    if link.is_symlink():
        # A copy of a running studio's folder carries this link too, and those sockets must stay.
        sockets = link.readlink()
        if sockets.parent == SOCKETS_PARENT and not any(
            _answers(name, url) for name, url in urls(sockets).items()
        ):
            shutil.rmtree(sockets, ignore_errors=True)
        link.unlink()
