"""The one stopwatch, for us and for the peers. It needs Linux, and runs on Python 3.11 too."""

import ctypes
import gc
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MOST_RUNS = 30
ENOUGH_SECONDS = 1.0
ONCE_ABOVE_SECONDS = 4.0


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float | None = None
    answer: Any = None


def measured(work: Callable[[], Any], most_runs: int = MOST_RUNS) -> Run:
    """The least time of several runs, and the most memory that the second added to the process.

    The first run pays for imports and compilation, so it counts alone only if it is long.
    """
    first = _with_memory(work)
    if most_runs == 1 or first.seconds > ONCE_ABOVE_SECONDS:
        return first
    second = _with_memory(work)
    times = [first.seconds, second.seconds]
    while len(times) < most_runs and sum(times[1:]) < ENOUGH_SECONDS:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return Run(min(times), second.megabytes, second.answer)


def _with_memory(work: Callable[[], Any]) -> Run:
    # Memory that was freed but kept would hide what the work needs.
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before, started = _peak_megabytes(), time.perf_counter()
    answer = work()
    return Run(time.perf_counter() - started, _peak_megabytes() - before, answer)


def _peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1000
