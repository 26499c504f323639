"""How a peer's script gets its input and hands back its answer. Runs on Python 3.11 too."""

import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

FOLDER = Path(sys.argv[1])
ARGUMENTS = json.loads(sys.argv[2])


def given(name: str) -> np.ndarray:
    return np.load(FOLDER / f"{name}.npy")


def answer(work: Callable[[], dict[str, Any]], repeats: int = 1) -> None:
    """Time the work, which may report its own `seconds`, and save what it returns."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        arrays = work()
        times.append(time.perf_counter() - started)
    # Unlike getrusage, this does not inherit the parent's peak.
    kilobytes = re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]
    measured = {"seconds": min(times), "megabytes": int(kilobytes) / 1024}
    np.savez(FOLDER / "answer.npz", **(measured | arrays))
