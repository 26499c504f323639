"""What a benchmark case is given, and what it yields."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from bench.peers.meter import Run, measured
from bench.served import Served, Server

__all__ = ["Bench", "Case", "Comparison", "Peer", "Run", "Scale", "fastest", "measured"]

PEERS = Path(__file__).parent / "peers"

type Scale = Literal["small", "usual", "large"]


@dataclass(frozen=True)
class Peer:
    """`script_seconds` runs from the start of Python to the first answer."""

    name: str
    seconds: float
    megabytes: float | None = None
    script_seconds: float | None = None
    answer: Any = None


@dataclass(frozen=True)
class Comparison:
    """One row of the table. `target` is the least acceptable ratio of the peer's time to ours.

    Ours is the library's, or that of HTTP for work which only a server does.
    """

    work: str
    library: Run | None
    peer: Peer
    agreement: str
    served: Served | None = None
    target: float = 2


@dataclass(frozen=True)
class Bench:
    """`folder` is empty, and the server holds no data, at the start of each case."""

    scale: Scale
    folder: Path
    server: Server

    def sized[T](self, small: T, usual: T, large: T) -> T:
        return {"small": small, "usual": usual, "large": large}[self.scale]

    def public(self, name: str) -> Path | None:
        """A real file. Each has one size, so it counts among the usual ones."""
        folder = os.environ.get("ATTRACTORY_PUBLIC_DATA")
        return Path(folder, name) if folder and self.scale == "usual" else None

    def peer(self, name: str, script: str, *arguments: object, **arrays: np.ndarray) -> Peer:
        """Run `peers/<script>.py` in the environment that its header declares.

        It gets the arguments, and these arrays and earlier ones, through `peers/protocol.py`.
        """
        for key, array in arrays.items():
            np.save(self.folder / f"{key}.npy", array)
        uv = [sys.executable, "-m", "uv", "run", "--quiet", "--compile-bytecode", "--script"]
        command = [*uv, f"{script}.py", self.folder, json.dumps(arguments)]
        subprocess.run(command, cwd=PEERS, check=True)
        with np.load(self.folder / "answer.npz") as saved:
            answer = {key: saved[key][()] for key in saved.files}
        return Peer(name, *answer.pop("cost"), answer)


type Case = Callable[[Bench], Iterable[Comparison]]


def fastest(peers: Iterable[Peer]) -> Peer:
    return min(peers, key=lambda peer: peer.seconds)
