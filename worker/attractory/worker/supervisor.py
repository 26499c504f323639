"""Starts a child process and watches over it. Nothing here imports Numba."""

import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import psutil

from attractory.core.errors import InputError
from attractory.store.settings import GIGABYTE

WATCH_SECONDS = 0.05
GRACE_SECONDS = 0.5
# A child that holds on to more than this between tasks is replaced.
IDLE_BYTES = GIGABYTE
THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "NUMBA")
SECRET_PREFIXES = ("ATTRACTORY_", "AWS_", "PG")
KILLED_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


class StoppedError(Exception):
    """The task was stopped on request."""


class KilledError(Exception):
    """Something else ended the child, so the task may well succeed another time."""


@dataclass(frozen=True)
class Watch:
    """The limits on one task, and what the supervisor does for it."""

    memory: int
    seconds: float
    locate: Callable[[str], Any]
    stop: threading.Event = field(default_factory=threading.Event)
    on_progress: Callable[[float, str], None] = lambda *_: None


class Child:
    """A warm process that does one task at a time, and is replaced whenever it has to die."""

    def __init__(self, threads: int, warm_for: str, niceness: int = 0) -> None:
        self._command = [sys.executable, "-P", "-m", "attractory.worker.child", warm_for]
        self._niceness = niceness
        self._environment = (
            {key: value for key, value in os.environ.items() if not key.startswith(SECRET_PREFIXES)}
            | {f"{library}_NUM_THREADS": str(threads) for library in THREAD_VARIABLES}
            | {"POLARS_MAX_THREADS": str(threads)}
        )
        self._start()

    def call(self, task: str, arguments: dict[str, Any], watch: Watch) -> Any:
        if self._process.poll() is not None:
            self._restart()
        try:
            self._send(task=task, arguments=arguments)
            reply = self._supervise(watch)
        except BaseException:
            self._restart()
            raise
        # A library whose write failed may keep the file open, and with it the space.
        if self._memory() > IDLE_BYTES or "disk_full" in reply.get("refused", ()):
            self._restart()
        if "refused" in reply:
            raise InputError(*reply["refused"])
        return reply["done"]

    def close(self) -> None:
        self._process.terminate()
        try:
            self._process.wait(GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        with suppress(BrokenPipeError):
            self._pipe.close()

    def _start(self) -> None:
        # In its own group, the child does not get the terminal's Ctrl-C before its job is released.
        self._process = subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self._environment,
            text=True,
            process_group=0,
        )
        assert self._process.stdin
        self._pipe = self._process.stdin
        self._usage = psutil.Process(self._process.pid)
        self._usage.nice(self._usage.nice() + self._niceness)
        self._inbox: queue.SimpleQueue[str] = queue.SimpleQueue()
        threading.Thread(target=_relay, args=(self._process, self._inbox), daemon=True).start()

    def _restart(self) -> None:
        self.close()
        self._start()

    def _send(self, **message: Any) -> None:
        # A dead child is noticed when its output ends.
        with suppress(BrokenPipeError):
            print(json.dumps(message), file=self._pipe, flush=True)

    def _supervise(self, watch: Watch) -> dict[str, Any]:
        deadline = time.monotonic() + watch.seconds
        while True:
            self._enforce(watch, deadline)
            try:
                line = self._inbox.get(timeout=WATCH_SECONDS)
            except queue.Empty:
                continue
            if not line.endswith("\n"):
                raise _cause_of_death(self._process.wait())
            match message := json.loads(line):
                case {"progress": [fraction, stage]}:
                    watch.on_progress(fraction, stage)
                case {"ask": id}:
                    self._send(answer=watch.locate(id))
                case _:
                    return dict(message)

    def _enforce(self, watch: Watch, deadline: float) -> None:
        if watch.stop.is_set():
            raise StoppedError
        if self._memory() > watch.memory:
            raise InputError(
                "out_of_memory",
                f"It was stopped for using more than the {watch.memory / GIGABYTE:.3g} GB of "
                "memory that one job may have; select less data, or raise that limit.",
            )
        if time.monotonic() > deadline:
            raise InputError(
                "out_of_time",
                f"It was stopped at the time limit of {watch.seconds:g} s; select less data, or "
                "ask an admin to raise the limit.",
            )

    def _memory(self) -> int:
        """Mapped files count as shared, and the system can drop them at will."""
        with suppress(psutil.NoSuchProcess):
            usage = self._usage.memory_info()
            return int(usage.rss - getattr(usage, "shared", 0))
        return 0


def _relay(process: subprocess.Popen[str], inbox: queue.SimpleQueue[str]) -> None:
    assert process.stdout
    with process.stdout:
        for line in process.stdout:
            inbox.put(line)
    inbox.put("")


def _cause_of_death(status: int) -> Exception:
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    if -status in KILLED_FROM_OUTSIDE:
        return KilledError(f"its process was ended ({how}), perhaps for lack of memory")
    if -status == signal.SIGBUS:
        return InputError(
            "disk_full",
            f"Its process could not use a mapped file ({how}), most likely because the server's "
            "disk is full; free some space, then try again.",
        )
    return InputError("crashed", f"Its process crashed ({how}); nothing else was harmed.")
