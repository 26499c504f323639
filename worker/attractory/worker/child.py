"""The process that does the work. It has no database, and ends when its supervisor does.

Both ways, a message is one line of JSON. A request is `{task, arguments}`. The child sends
`progress` and `ask` (which gets an `answer`), and ends a task with `done` or `refused`.
"""

import errno
import gc
import json
import os
import queue
import shutil
import sys
import threading
import time
import traceback
from contextlib import suppress
from typing import Any

from attractory.core import progress
from attractory.core.errors import InputError
from attractory.worker import tasks, warmup

PROGRESS_SECONDS = 0.1
FULL_BELOW_BYTES = 2**20
IDLE_SECONDS = 2


class Channel:
    def __init__(self) -> None:
        # Libraries print, so standard output cannot stay the way out.
        self._out = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)
        self.inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._sending = threading.Lock()
        self._reported = (0.0, "")
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, **message: Any) -> None:
        line = json.dumps(message, allow_nan=False)
        with self._sending:
            print(line, file=self._out, flush=True)

    def next_request(self) -> Any:
        try:
            return self.inbox.get(timeout=IDLE_SECONDS)
        except queue.Empty:
            # Figures hold mapped files in cycles, and a deleted file keeps its space while mapped.
            gc.collect()
            return self.inbox.get()

    def ask(self, id: str) -> Any:
        self.send(ask=id)
        return self.inbox.get()["answer"]

    def report(self, fraction: float, stage: str) -> None:
        when, last_stage = self._reported
        if stage != last_stage or time.monotonic() - when > PROGRESS_SECONDS:
            self._reported = (time.monotonic(), stage)
            self.send(progress=[min(max(float(fraction), 0.0), 1.0), stage])

    def _listen(self) -> None:
        for line in sys.stdin:
            self.inbox.put(json.loads(line))
        os._exit(0)


def serve(channel: Channel) -> None:
    request = channel.next_request()
    folder = request["arguments"]["folder"]
    try:
        with progress.listening(channel.report):
            channel.send(
                done=tasks.perform_task(request["task"], request["arguments"], channel.ask)
            )
    except Exception as error:
        channel.send(refused=_refusal(error, folder))


def _refusal(error: Exception, folder: str) -> tuple[str, str]:
    match error:
        case InputError():
            return error.code, str(error)
        case MemoryError():
            return "out_of_memory", "There was not enough memory; select fewer rows or columns."
    # NumPy, polars and HDF5 each report a full disk in a way of their own, without its number.
    no_space = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
    if no_space or shutil.disk_usage(folder).free < FULL_BELOW_BYTES:
        return "disk_full", "The server's disk is full; free some space, then try again."
    traceback.print_exception(error)
    return "internal_error", f"A fault in attractory stopped it ({error!r:.300}); please report it."


def main() -> None:
    channel = Channel()
    steps = list(warmup.STEPS.get(sys.argv[1], ()))
    while True:
        if steps and channel.inbox.empty():
            # A step that fails costs only time: the task that needs it will say what is wrong.
            with suppress(Exception):
                steps.pop(0)()
        else:
            serve(channel)


if __name__ == "__main__":
    main()
