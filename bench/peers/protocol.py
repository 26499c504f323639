"""How a peer's script gets its input and hands back its answer. Runs on Python 3.11 too."""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from meter import measured

FOLDER = Path(sys.argv[1])
ARGUMENTS = json.loads(sys.argv[2])


def given(name: str) -> np.ndarray:
    return np.load(FOLDER / f"{name}.npy")


def answer(work: Callable[[], dict[str, Any]]) -> None:
    """Time the work, and save what it returns.

    Work that does a share of the job returns the `seconds` that all of it would take.
    """
    start_up, times = _age(), []

    def timed() -> dict[str, Any]:
        started = time.perf_counter()
        arrays = work()
        times.append(arrays.pop("seconds", time.perf_counter() - started))
        return arrays

    run = measured(timed)
    cost = np.array([min(times), run.megabytes, start_up + times[0]])
    np.savez(FOLDER / "answer.npz", cost=cost, **run.answer)


def _age() -> float:
    ticks = int(Path("/proc/self/stat").read_text().rpartition(")")[2].split()[19])
    return time.clock_gettime(time.CLOCK_BOOTTIME) - ticks / os.sysconf("SC_CLK_TCK")
