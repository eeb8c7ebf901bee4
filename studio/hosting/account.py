"""Who runs the embedded services. PostgreSQL refuses root, so root hands them to another user."""

import os
import pwd
import sys
from pathlib import Path
from typing import Any

from studio.hosting.errors import StartError

# Debian and systemd give this number to no account. Whatever else ran under the services' user
# could read their data, and many programs run as `nobody`.
OWN_USER = 65527


def is_root() -> bool:
    return os.geteuid() == 0


def named_user() -> int:
    """For making a database, which PostgreSQL does only as a user with a name."""
    try:
        return pwd.getpwnam("nobody").pw_uid if is_root() else os.geteuid()
    except KeyError:
        raise StartError(
            "PostgreSQL will not run as root, and this system has no `nobody` account. "
            "Start Greenroom as an ordinary user, or set DATABASE_URL and REDIS_URL."
        ) from None


def process_options(folder: Path, user: int = OWN_USER) -> dict[str, Any]:
    """Arguments for `subprocess` that run a service in `folder`, with none of our secrets."""
    options = {"cwd": folder, "env": {"PATH": os.defpath, "LC_ALL": "C"}, "umask": 0o077}
    if not is_root():
        return options
    return options | {"user": user, "group": OWN_USER, "extra_groups": []}


def path_from_within(folder: Path) -> str:
    """The name by which a service that runs in `folder` can reach it.

    Its user may not pass through a private parent such as /root. But a child enters its working
    folder before it gives up root, and Linux offers a way straight there.
    """
    return "/proc/self/cwd" if is_root() and sys.platform == "linux" else str(folder)


def hand_over(folder: Path, user: int = OWN_USER) -> None:
    """Also mends a folder that root has copied or restored."""
    folder.chmod(0o700)
    if is_root() and folder.stat().st_uid != user:
        for path in [*folder.rglob("*"), folder]:
            os.chown(path, user, OWN_USER, follow_symlinks=False)
