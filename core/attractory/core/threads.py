"""Spreads blocks of work over the cores that this process was given."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from threadpoolctl import ThreadpoolController

from attractory.core import progress


def thread_count() -> int:
    """`OMP_NUM_THREADS` where it is set, as a worker does, else every available core."""
    given = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    return max(int(given), 1) if given.isdigit() else os.process_cpu_count() or 1


def blocks(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def in_parallel[T, R](work: Callable[[T], R], items: Sequence[T], stage: str = "") -> list[R]:
    """`work` on each item, in order. It must release the GIL, as NumPy and `nogil` kernels do.

    With a `stage`, the share of items done is reported as progress.
    """
    if len(items) == 1:
        return [work(items[0])]
    results: list[R] = []
    with _blas().limit(limits=1), ThreadPoolExecutor(thread_count()) as pool:
        for result in pool.map(work, items):
            results.append(result)
            if stage:
                progress.report(len(results) / len(items), stage)
    return results


@cache
def _blas() -> ThreadpoolController:
    # SciPy brings a second BLAS, which must be loaded before the controller looks for it.
    import scipy.linalg  # noqa: F401

    return ThreadpoolController()
