"""Finds the programs that tests need: on the PATH, where Debian puts them, else on conda-forge."""

import asyncio
import os
import shutil
import sys
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

CONDA_PACKAGES = {
    "initdb": "postgresql",
    "postgres": "postgresql",
    "redis-server": "redis-server",
    "weed": "seaweedfs",
    "octave": "octave",
    "curl": "curl",
    "jq": "jq",
    "docker-compose": "docker-compose",
}
IS_ROOT = os.geteuid() == 0
# Postgres refuses to run as root, so root's copies must lie where another user can read them.
INSTALLS = Path("/var/cache/attractory-tests") if IS_ROOT else user_cache_path("attractory-tests")


@cache
def program(name):
    """The program's path. It raises, and so fails the test, where there is no way to get it."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = os.pathsep.join([os.environ["PATH"], *map(str, debian)])
    return shutil.which(name, path=folders) or str(_installed(CONDA_PACKAGES[name]) / "bin" / name)


def shell_path():
    """A PATH with what the manual's shell recipes call."""
    folders = [Path(program(name)).parent for name in ("curl", "jq")]
    return os.pathsep.join(
        [str(Path(sys.executable).parent), os.environ["PATH"], *map(str, folders)]
    )


def _installed(package):
    prefix = INSTALLS / package
    INSTALLS.mkdir(parents=True, exist_ok=True)
    with FileLock(INSTALLS / "install.lock"):
        if not (prefix / "complete").exists():
            asyncio.run(_install(package, prefix))
            (prefix / "complete").touch()
    return prefix


async def _install(package, prefix):
    from rattler import VirtualPackage, install, solve

    records = await solve(["conda-forge"], [package], virtual_packages=VirtualPackage.detect())
    await install(records, prefix, cache_dir=INSTALLS / "packages", show_progress=False)
