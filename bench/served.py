"""Timing through a running server and through the command line.

with Deployment(folder) as lab:
    seconds, megabytes, result = timed_job(lab, "mao", inputs=[lab.upload(run) for run in runs])
"""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil

from bench.harness import fastest
from tests.support.deployment import Deployment

__all__ = ["Deployment", "peak_megabytes", "timed_command", "timed_job"]


def peak_megabytes[T](lab: Deployment, work: Callable[[], T]) -> tuple[float, T]:
    """The most resident memory, mapped files included, of any one of the server's processes."""
    processes = [psutil.Process(process.pid) for process in lab.processes]
    processes += [child for process in processes for child in process.children(recursive=True)]
    peak, done = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.01):
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    peak = max(peak, process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    try:
        answer = work()
    finally:
        done.set()
    return peak / 1e6, answer


def timed_job(
    lab: Deployment, analysis: str, /, *, repeats: int = 3, **parameters: Any
) -> tuple[float, float, dict[str, Any]]:
    """Seconds from submit to result, peak megabytes, and the result. Nothing is reused."""

    def run() -> dict[str, Any]:
        return lab.run(analysis, **parameters)

    megabytes, _ = peak_megabytes(lab, run)
    seconds, result = fastest(run, repeats)
    return seconds, megabytes, result


def timed_command(lab: Deployment, *arguments: object, repeats: int = 3) -> tuple[float, Any]:
    """Seconds for all of `attractory run ARGUMENTS` against the server, and its result."""

    def run() -> Any:
        ended = lab.command("run", *arguments, "--json", "--no-reuse", url=lab.url)
        assert ended.returncode == 0, ended.stderr
        return json.loads(ended.stdout)

    return fastest(run, repeats)
