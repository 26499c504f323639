"""A thread that does one thing again and again, whatever went wrong the time before."""

import threading
from collections.abc import Callable

import structlog
from sqlalchemy.exc import OperationalError


class Repeating:
    def __init__(self, step: Callable[[], object], seconds: float) -> None:
        self._step, self._seconds = step, seconds
        self._woken = threading.Event()
        self._stopped = False
        self._thread = threading.Thread(target=self._repeat, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopped = True
        self.wake()
        self._thread.join(5)

    def _repeat(self) -> None:
        log = structlog.get_logger().bind(step=self._step.__name__)
        while not self._stopped:
            try:
                self._step()
            except (OperationalError, ConnectionError) as error:
                log.warning("a service is down", cause=str(error).splitlines()[0])
            except Exception:
                log.exception("background step failed")
            self._woken.wait(self._seconds)
            self._woken.clear()
