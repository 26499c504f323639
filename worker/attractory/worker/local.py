"""Workers inside the server's own process, for when there is no broker."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from attractory.store.store import Store
from attractory.worker.runner import Runner


@contextmanager
def local_workers(store: Store, warm: bool = True) -> Iterator[Callable[[str], None]]:
    """Yields the function that tells them of a new job."""
    with ExitStack() as stack:
        slots = range(store.settings.workers)
        runners = [stack.enter_context(Runner(store, slot, warm)) for slot in slots]

        def announce(_job: str) -> None:
            for runner in runners:
                runner.wake()

        yield announce
