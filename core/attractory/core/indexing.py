"""Choices of rows and columns."""

import numpy as np

from attractory.core.arrays import Ints


def as_slice(numbers: Ints) -> slice | Ints:
    """A slice where the numbers are evenly spaced, since a slice copies nothing."""
    if not len(numbers):
        return numbers
    step = int(numbers[1] - numbers[0]) if len(numbers) > 1 else 1
    even = step > 0 and (np.diff(numbers) == step).all()
    return slice(int(numbers[0]), int(numbers[-1]) + 1, step) if even else numbers


def spread_out(count: int, most: int, seed: int = 0) -> Ints:
    """One index from each of `most` equal stretches; a fixed stride could lock onto a period."""
    if count <= most:
        return np.arange(count)
    edges = np.arange(most + 1) * count // most
    return np.random.default_rng(seed).integers(edges[:-1], edges[1:])


def scattered(rows: int, count: int, seed: int = 0) -> Ints:
    """Up to `count` row numbers in order. They are random, as a stride can lock on to a period."""
    return np.sort(np.random.default_rng(seed).choice(rows, min(count, rows), replace=False))
