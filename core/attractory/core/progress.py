"""Progress reports from deep inside a computation, without a callback in every signature."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

type Listener = Callable[[float, str], None]

_listener: ContextVar[Listener | None] = ContextVar("progress", default=None)


def report(fraction: float, stage: str) -> None:
    """Say how much of the current task is done, from 0 to 1, and what is happening now."""
    if listener := _listener.get():
        listener(fraction, stage)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    with _listener.set(listener):
        yield


def portion(start: float, end: float) -> AbstractContextManager[None]:
    """Reports made inside the block fill this part of the enclosing task."""
    outer = _listener.get()

    def scaled(fraction: float, stage: str) -> None:
        if outer:
            outer(start + (end - start) * fraction, stage)

    return listening(scaled)
