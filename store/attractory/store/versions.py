"""What computed a number, and the digests that say when two requests are the same."""

import hashlib
import json
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import attractory.core


def digest(plain: Any) -> str:
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()


@cache
def versions() -> dict[str, str]:
    """`source` is a hash of the numerical code, which changes between releases too."""
    root = Path(attractory.core.__file__).parents[1]
    source = hashlib.sha256()
    for package in ("core", "analyses"):
        for path in sorted((root / package).rglob("*.py")):
            source.update(path.read_bytes())
    libraries = {name: version(name) for name in ("attractory", "numpy", "scipy", "numba")}
    return libraries | {"python": platform.python_version(), "source": source.hexdigest()[:16]}
