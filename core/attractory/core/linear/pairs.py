"""Second moments of features at rows a fixed distance apart."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.errors import InputError
from attractory.core.indexing import spread_out
from attractory.core.threads import blocks
from attractory.core.timeline import Timeline

# Float64 features of just the rows that are asked for, so that a long record is never copied.
type Features = Callable[[Ints], Floats]

BLOCK_ROWS = 4096
SAMPLE_ROWS = 8192


@dataclass(frozen=True)
class Moments:
    """Sums of 1, u and uᵀu over some rows, where u holds several sets of features side by side."""

    count: int
    total: Floats
    products: Floats

    def __add__(self, other: Self) -> Moments:
        return Moments(
            self.count + other.count, self.total + other.total, self.products + other.products
        )

    def about_mean(self, center: bool = True) -> tuple[Floats, Floats]:
        """The mean and the covariance, or zero and the second moments."""
        mean = center * self.total / max(self.count, 1)
        return mean, self.products / max(self.count, 1) - np.outer(mean, mean)


def moments(features: Features, rows: Ints, shifts: Sequence[int]) -> Moments:
    """The moments of u_j = (x_{j+shift} for each shift) over these rows j."""
    width = len(shifts) * features(rows[:0]).shape[1]
    total, products = np.zeros(width), np.zeros((width, width))
    for block in blocks(len(rows), BLOCK_ROWS):
        pieces = [features(rows[block] + shift) for shift in shifts]
        side_by_side = pieces[0] if len(pieces) == 1 else np.hstack(pieces)
        total += np.ones(len(side_by_side)) @ side_by_side
        products += side_by_side.T @ side_by_side
    return Moments(len(rows), total, products)


def picked(values: Floats, rows: Ints) -> Floats:
    """values[rows] for increasing row numbers, without a copy where they leave no gap."""
    if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
        return values[rows[0] : rows[-1] + 1]
    # take is much faster, but first copies an array that is not contiguous.
    return values.take(rows, axis=0) if values.flags.c_contiguous else values[rows]


def about_typical(values: Floats, present: Ints) -> tuple[Features, Floats]:
    """Rows in float64 less a typical row, so that a large mean costs their sums no digits."""
    some = values[sampled(present, 64)].astype(np.float64)
    typical = some[0] + (some - some[0]).mean(axis=0)
    return (lambda rows: picked(values, rows) - typical), typical


def rows_with(timeline: Timeline, *, past: int = 0, future: int = 0) -> Ints:
    """The rows whose segment goes on for this many rows before and after them."""
    return np.flatnonzero(timeline.paired(past + future)) + past


def sampled(rows: Ints, most: int = SAMPLE_ROWS) -> Ints:
    return rows if len(rows) <= most else rows[spread_out(len(rows), most)]


def require_at_least(least: int, **settings: int | None) -> None:
    for name, given in settings.items():
        if given is not None and given < least:
            raise InputError("bad_parameter", f"{name} must be at least {least}, not {given}.")


def require_pairs(pairs: int, least: int, lag: int) -> None:
    if pairs < least:
        raise InputError(
            "too_few_rows",
            f"The fit needs at least {least:,} pairs of rows {lag:,} apart within unbroken "
            f"stretches and there are {pairs:,}; use a smaller lag, a smaller model or a longer "
            "record.",
        )


def whitening(covariance: Floats) -> Floats:
    """S with Sᵀ C S = I, without the directions in which there is only rounding error."""
    scale = np.sqrt(np.maximum(np.diag(covariance), 0))
    scale = np.where(scale > 1e-12 * scale.max(initial=0), scale, np.inf)
    variances, directions = np.linalg.eigh(covariance / np.outer(scale, scale))
    kept = variances > 1e-11 * variances.max(initial=0)
    return np.asarray(directions[:, kept] / np.sqrt(variances[kept]) / scale[:, None])
