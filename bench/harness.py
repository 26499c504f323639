"""What a benchmark case is, and how it times us and a peer."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

PEERS = Path(__file__).parent / "peers"

type Scale = Literal["small", "usual", "large"]


@dataclass(frozen=True)
class Comparison:
    """One row of the table. `target` is the least acceptable peer time over our time."""

    work: str
    interface: Literal["library", "HTTP", "command line"]
    seconds: float
    peer: str
    peer_seconds: float
    target: float = 2.0
    agreement: str = ""
    megabytes: float | None = None
    peer_megabytes: float | None = None


type Case = Callable[[Path, Scale], Iterable[Comparison]]


def fastest[T](work: Callable[[], T], repeats: int = 3) -> tuple[float, T]:
    """The least time of several runs, so that one-off compilation does not count."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - started)
    return min(times), answer


def run_peer(script: str, folder: Path, *arguments: object, **arrays: np.ndarray) -> dict[str, Any]:
    """Run `peers/<script>.py` in the environment that its header declares.

    The script gets the arrays and the arguments through `peers/protocol.py`, and answers with
    its `seconds`, its peak `megabytes`, and arrays of its own.
    """
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)
    command = [sys.executable, "-m", "uv", "run", "--quiet", "--script", f"{script}.py"]
    subprocess.run([*command, str(folder), json.dumps(arguments)], cwd=PEERS, check=True)
    with np.load(folder / "answer.npz") as answer:
        return {name: answer[name][()] for name in answer.files}
