"""An embedding's columns, by the k of ξ_k."""

from collections.abc import Sequence

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.errors import InputError
from attractory.core.indexing import as_slice

FIRST_COORDINATE = 2


def numbers_of(embedding: Floats) -> range:
    return range(FIRST_COORDINATE, FIRST_COORDINATE + embedding.shape[1])


def numbered(embedding: Floats, numbers: Sequence[int]) -> Floats:
    """The coordinates with these k, which are copied only if they are not all there are."""
    there = numbers_of(embedding)
    if not set(numbers) <= set(there):
        raise InputError(
            "unknown_coordinate",
            f"The diffusion map has coordinates {there[0]} to {there[-1]}, so coordinates "
            f"cannot be {list(numbers)}.",
        )
    return np.ascontiguousarray(embedding[:, as_slice(np.subtract(numbers, FIRST_COORDINATE))])
