"""Spreads blocks of work over the cores that this process was given."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache

from attractory.core import progress
from attractory.core.blas import one_blas_thread
from attractory.core.machine import cores


def thread_count() -> int:
    """`OMP_NUM_THREADS` where it is set, as a worker does, else every available core."""
    given = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    return max(int(given), 1) if given.isdigit() else cores()


def blocks(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def in_parallel[T, R](work: Callable[[T], R], items: Sequence[T], stage: str = "") -> list[R]:
    """`work` on each item, in order. It must release the GIL, as NumPy and `nogil` kernels do.

    With a `stage`, the share of items done is reported as progress. A call from inside `work`
    stays on its thread, as the cores are already busy.
    """
    if len(items) == 1 or _thread.is_worker:
        return [work(item) for item in items]
    with one_blas_thread():
        pool = _pool(thread_count())
        futures = [pool.submit(work, item) for item in items]
        try:
            for done, future in enumerate(futures, 1):
                future.result()
                if stage:
                    progress.report(done / len(items), stage)
        except BaseException:
            wait([future for future in futures if not future.cancel()])
            raise
    return [future.result() for future in futures]


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    """Kept, since starting threads takes longer than a small analysis."""
    return ThreadPoolExecutor(threads, initializer=_mark_worker)


class _Thread(threading.local):
    is_worker = False


_thread = _Thread()


def _mark_worker() -> None:
    _thread.is_worker = True


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
