"""Installs PostgreSQL and Valkey from conda-forge."""

import asyncio
import fcntl
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import click
import platformdirs

from studio.hosting import account
from studio.hosting.errors import StartError
from studio.hosting.home import Home

# Conda packages have room for an install path of 255 bytes.
LONGEST_PATH = 200


@dataclass(frozen=True)
class Program:
    name: str
    spec: str

    def folder(self, home: Home) -> Path:
        return _programs_folder(home) / self.spec.replace(" ", "-").removesuffix(".*")

    def install(self, home: Home) -> Path:
        """Returns the folder of its executables."""
        folder = self.folder(home)
        if not _is_installed(folder):
            click.echo(f"Installing {self.name} into {folder} (once only)...")
            # Apart, so that the umask is its own and rattler's threads and memory go with it.
            command = [sys.executable, "-P", "-m", __name__, self.spec, str(folder)]
            subprocess.run(command, umask=0o022)
            # Not by its exit status: rattler now and then crashes as Python exits, with all done.
            if not _is_installed(folder):
                raise StartError(
                    f"Could not install {self.name}. The first start needs to reach conda-forge, "
                    "or a mirror in GREENROOM_CONDA_CHANNEL. To use services of your own, set "
                    "DATABASE_URL and REDIS_URL."
                )
        return folder / "bin"


POSTGRESQL = Program("PostgreSQL", "postgresql 18.*")
VALKEY = Program("Valkey", "valkey-server")


def _programs_folder(home: Home) -> Path:
    if account.is_root():
        # PostgreSQL finds its files by their real path, which its user must be able to follow.
        return Path("/var/cache/greenroom")
    if len(os.fsencode(home.path)) > LONGEST_PATH:
        return platformdirs.user_cache_path("greenroom")
    return home.path / "programs"


def _is_installed(folder: Path) -> bool:
    """Programs have their path built in, so those of a data folder that was moved do not count."""
    mark = folder / "installed-at"
    return mark.exists() and mark.read_bytes() == os.fsencode(folder)


async def _download(spec: str, folder: Path) -> None:
    import rattler

    channel = os.environ.get("GREENROOM_CONDA_CHANNEL") or "conda-forge"
    system = rattler.VirtualPackage.detect()
    records = await rattler.solve([channel], [spec], virtual_packages=system)
    megabytes = sum(record.size or 0 for record in records) / 1e6
    click.echo(f"  {len(records)} packages, {megabytes:.0f} MB to fetch")
    await rattler.install(records, folder, show_progress=True, execute_link_scripts=False)


def _install(spec: str, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (folder.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _is_installed(folder):
            shutil.rmtree(folder, ignore_errors=True)
            asyncio.run(_download(spec, folder))
            (folder / "installed-at").write_bytes(os.fsencode(folder))


if __name__ == "__main__":
    try:
        _install(sys.argv[1], Path(sys.argv[2]))
    except KeyboardInterrupt:
        sys.exit(1)
    except Exception as error:  # rattler's errors have no common base
        sys.exit(f"  {error}")
