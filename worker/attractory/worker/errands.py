"""Short work for requests (reading a file, drawing, exporting), in children of their own.

No file can crash the server that way, and no request waits behind a long job.
"""

import queue
from functools import partial
from pathlib import Path
from typing import Any

from attractory.core.machine import cores
from attractory.store.errors import BusyError
from attractory.store.results import locate
from attractory.store.store import Store
from attractory.worker.supervisor import Child, KilledError, Watch


class Errands:
    """Keeps as many children as have been needed at once; the caller limits that number."""

    def __init__(self, store: Store, warm: bool = True) -> None:
        settings = store.settings
        self._watch = Watch(settings.job_memory, settings.errand_seconds, partial(locate, store))
        self._new_child = partial(Child, cores(), "errands" if warm else "nothing")
        self._idle: queue.LifoQueue[Child] = queue.LifoQueue()
        self._idle.put(self._new_child())

    def __call__(self, task: str, folder: Path, /, **arguments: Any) -> Any:
        try:
            child = self._idle.get_nowait()
        except queue.Empty:
            child = self._new_child()
        try:
            return child.call(task, {"folder": str(folder), **arguments}, self._watch)
        except KilledError as error:
            raise BusyError(
                "interrupted", f"The request failed because {error}; try again."
            ) from error
        finally:
            self._idle.put(child)

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()
