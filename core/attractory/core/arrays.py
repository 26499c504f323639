"""Array types, and the check that rows pass at the door."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from attractory.core.errors import InputError

type Floats = NDArray[np.floating]
type Complexes = NDArray[np.complexfloating]
type Ints = NDArray[np.integer]
type Bools = NDArray[np.bool_]


def as_rows(values: ArrayLike, *, least: int = 1) -> Floats:
    """The values as floats of shape (rows, columns), without a copy where they already are."""
    rows = np.asarray(values)
    if rows.dtype.kind not in "fiub":
        raise InputError("not_numbers", f"The data must be real numbers, not {rows.dtype}.")
    if rows.ndim == 1:
        rows = rows[:, None]
    if rows.ndim != 2 or rows.shape[1] == 0:
        raise InputError(
            "bad_shape", f"The data must have one row for each time, not the shape {rows.shape}."
        )
    require_rows(len(rows), least)
    return rows if rows.dtype in (np.float32, np.float64) else rows.astype(np.float64)


def require_rows(count: int, least: int) -> None:
    if count < least:
        raise InputError(
            "too_few_rows",
            f"This needs at least {least:,} usable rows and there are {count:,}; "
            "select a longer stretch or a smaller stride.",
        )


def incomplete_rows(rows: Floats) -> Bools:
    """Which rows hold a NaN or an infinity."""
    if rows.shape[1] == 1:
        return ~np.isfinite(rows[:, 0])
    # Half of a row's mean cannot overflow, and needs no flag for each cell.
    with np.errstate(invalid="ignore"):
        return ~np.isfinite(rows @ np.full(rows.shape[1], 0.5 / rows.shape[1], rows.dtype))


def quantiles(sample: Floats, *shares: float) -> Floats:
    """The nearest entries along the last axis. For a few thousand, sorting beats `np.quantile`."""
    places = [round(share * (sample.shape[-1] - 1)) for share in shares]
    return np.sort(sample)[..., places].T


def with_fixed_signs[V: NDArray[np.inexact]](vectors: V) -> V:
    """The columns, each turned so that its largest entry is real and positive."""
    largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])]
    turned: V = vectors * np.where(largest == 0, 1, np.sign(largest).conj())
    return turned
