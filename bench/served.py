"""Timing through a running server, over HTTP and from the command line."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import psutil

from bench.peers.meter import Run, measured
from tests.support.deployment import Deployment

RUNS = 5
IDLE_CPU_SHARE = 0.1


@dataclass(frozen=True)
class Served:
    http: Run
    command: Run | None = None
    is_job: bool = False


class Server(ExitStack):
    """An embedded server, started when it is first needed. Keywords are its settings."""

    def __init__(self, folder: Path, **settings: object) -> None:
        super().__init__()
        self._deployment = Deployment(folder, **settings)

    @cached_property
    def lab(self) -> Deployment:
        self.enter_context(self._deployment)
        self.settle()
        return self._deployment

    def job(self, analysis: str, /, **parameters: Any) -> Served:
        """From submit to result, with nothing reused. Both answers are the result's JSON."""
        http = self.http(lambda: self.lab.run(analysis, **parameters))
        inputs = parameters.pop("inputs", None) or [parameters.pop("input")]
        flags = [flag for pair in parameters.items() for flag in _flags(*pair)]
        command = self.command("run", analysis, *inputs, *flags, "--json", "--no-reuse")
        assert json.loads(command.answer)["values"] == http.answer["values"]
        return Served(http, command, is_job=True)

    def http(self, requests: Callable[[], Any], most_runs: int = RUNS) -> Run:
        """The memory is the most that any one of the server's processes had resident."""
        assert self.lab
        peaks: list[int] = []

        def watched() -> Any:
            if peaks:
                return requests()
            with _Watcher(self._processes(), peaks):
                return requests()

        run = measured(watched, most_runs)
        self.settle()
        return Run(run.seconds, max(peaks) / 1e6, run.answer)

    def command(self, *arguments: object, most_runs: int = 3) -> Run:
        """All of `attractory ARGUMENTS` against the server. The answer is what it printed."""

        def run() -> str:
            ended = self.lab.command(*arguments, url=self.lab.url)
            assert ended.returncode == 0, ended.stderr
            return ended.stdout

        timed = measured(run, most_runs)
        self.settle()
        return Run(timed.seconds, answer=timed.answer)

    def settle(self) -> None:
        """Wait until no child is still warming up, which would slow whatever is timed next."""
        while True:
            before = self._cpu_seconds()
            time.sleep(0.2)
            if self._cpu_seconds() - before < 0.2 * IDLE_CPU_SHARE:
                return

    def empty(self) -> None:
        while self._deployment.processes and (
            stored := self.lab.http.get("/v1/datasets").json()["items"]
        ):
            for dataset in stored:
                self.lab.http.delete(f"/v1/datasets/{dataset['id']}?force=true").raise_for_status()

    def _processes(self) -> list[psutil.Process]:
        parents = [psutil.Process(process.pid) for process in self._deployment.processes]
        return parents + [child for parent in parents for child in parent.children(recursive=True)]

    def _cpu_seconds(self) -> float:
        total = 0.0
        for process in self._processes():
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:2])
        return total


class _Watcher(threading.Thread):
    def __init__(self, processes: list[psutil.Process], peaks: list[int]) -> None:
        super().__init__(daemon=True)
        self._processes, self._peaks, self._done = processes, peaks, threading.Event()

    def __enter__(self) -> None:
        self.start()

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self.join()

    def run(self) -> None:
        while not self._peaks or not self._done.wait(0.02):
            for process in self._processes:
                with suppress(psutil.NoSuchProcess):
                    self._peaks.append(process.memory_info().rss)


def _flags(name: str, value: Any) -> list[str]:
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return [f"--{flag}" if value else f"--no-{flag}"]
    if isinstance(value, list):
        return [f"--{flag}={item}" for item in value]
    return [f"--{flag}={json.dumps(value) if isinstance(value, dict) else value}"]
