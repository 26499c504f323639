"""Spreads blocks of work over the cores that this process was given."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from attractory.core import progress
from attractory.core.blas import one_blas_thread


def thread_count() -> int:
    """`OMP_NUM_THREADS` where it is set, as a worker does, else every available core."""
    given = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    return max(int(given), 1) if given.isdigit() else os.process_cpu_count() or 1


def blocks(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def in_parallel[T, R](work: Callable[[T], R], items: Sequence[T], stage: str = "") -> list[R]:
    """`work` on each item, in order. It must release the GIL, as NumPy and `nogil` kernels do.

    With a `stage`, the share of items done is reported as progress. A call from inside `work`
    stays on its thread, as the cores are already busy.
    """
    if len(items) == 1 or _thread.is_worker:
        return [work(item) for item in items]
    results: list[R] = []
    with one_blas_thread(), ThreadPoolExecutor(thread_count(), initializer=_mark_worker) as pool:
        for result in pool.map(work, items):
            results.append(result)
            if stage:
                progress.report(len(results) / len(items), stage)
    return results


class _Thread(threading.local):
    is_worker = False


_thread = _Thread()


def _mark_worker() -> None:
    _thread.is_worker = True
