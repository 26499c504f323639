"""Keeps BLAS to one thread, so that results do not depend on the number of cores."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _controller().limit(limits=1):
        yield


@cache
def _controller() -> ThreadpoolController:
    # SciPy brings a second BLAS, which must be loaded before the controller looks for it.
    import scipy.linalg  # noqa: F401

    return ThreadpoolController()
