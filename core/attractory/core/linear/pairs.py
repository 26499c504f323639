"""Second moments of features at rows a fixed distance apart."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, pairwise
from operator import iadd
from typing import Self

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.errors import InputError
from attractory.core.indexing import spread_out
from attractory.core.threads import blocks, in_parallel
from attractory.core.timeline import Timeline

# Float64 features of just the rows that are asked for, so that a long record is never copied.
type Features = Callable[[Ints], Floats]

BLOCK_ROWS = 4096
SAMPLE_ROWS = 8192
LANES = 8
# A mean of this many standard deviations costs one digit.
SMALL_MEAN = 3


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


def moments(rows: Ints, *sets: Features) -> Moments:
    """The moments of these sets of features, side by side, over the rows."""
    edges = list(accumulate((width_of(each) for each in sets), initial=0))
    places = [slice(*ends) for ends in pairwise(edges)]

    def upper_sums(block: slice) -> Floats:
        pieces = [each(rows[block]) for each in sets]
        sums, ones = np.zeros((edges[-1] + 1, edges[-1])), np.ones(len(pieces[0]))
        # For so small a result, `@` would hold the GIL.
        for n, (piece, place) in enumerate(zip(pieces, places, strict=True)):
            sums[-1, place] = np.dot(ones, piece)
            for other, beside in zip(pieces[n:], places[n:], strict=True):
                sums[place, beside] = np.dot(piece.T, other)
        return sums

    sums = summed(upper_sums, blocks(len(rows), BLOCK_ROWS))
    return Moments(len(rows), sums[-1], np.triu(sums[:-1]) + np.triu(sums[:-1], 1).T)


def summed(work: Callable[[slice], Floats], parts: Sequence[slice]) -> Floats:
    """Σ work(part), in an order that does not depend on the number of threads."""
    return reduce(iadd, in_parallel(lambda lane: reduce(iadd, map(work, lane)), _lanes(parts)))


def for_each(work: Callable[[slice], None], parts: Sequence[slice]) -> None:
    in_parallel(lambda lane: list(map(work, lane)), _lanes(parts))


def _lanes(parts: Sequence[slice]) -> list[Sequence[slice]]:
    """A few shares of the parts, or one where threads would cost more than they save."""
    count = min(LANES, 2 * (len(parts) // 4)) or 1
    return [parts[lane::count] for lane in range(count)]


def shifted(features: Features, *shifts: int) -> Features:
    """The features this many rows later; for several shifts, side by side."""
    if len(shifts) == 1:
        return lambda rows: features(rows + shifts[0])
    return lambda rows: np.hstack([features(rows + shift) for shift in shifts])


def width_of(features: Features) -> int:
    return int(features(np.arange(0)).shape[1])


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
    if values.dtype == np.float64 and (np.abs(typical) <= SMALL_MEAN * some.std(axis=0)).all():
        return (lambda rows: picked(values, rows)), np.zeros_like(typical)
    return (lambda rows: picked(values, rows) - typical), typical


def rows_with(timeline: Timeline, *, past: int = 0, future: int = 0) -> Ints:
    """The rows whose segment goes on for this many rows before and after them."""
    if timeline.unbroken:
        return np.arange(past, len(timeline) - future)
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
