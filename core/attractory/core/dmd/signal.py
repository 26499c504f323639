"""The part of a record that stands above its noise, with a logger's faults left out."""

from dataclasses import dataclass, replace

import numpy as np

from attractory.core.arrays import Bools, Floats
from attractory.core.dmd.choices import signal_rank
from attractory.core.dmd.subspace import BLOCK_CELLS, Subspace, subspace
from attractory.core.errors import InputError
from attractory.core.linear.pairs import Features, picked, require_pairs, rows_with, sampled
from attractory.core.results import Caveat
from attractory.core.threads import blocks
from attractory.core.timeline import Timeline

# Both are ratios of squared distances from the median row.
FAR, ABRUPT = 1000.0, 100.0
SAMPLE_ROWS = 33


@dataclass(frozen=True)
class Signal:
    """`rank` directions of the `pod` are above the noise; `coefficients` has at least one."""

    pod: Subspace
    rank: int
    coefficients: Features
    timeline: Timeline
    warnings: tuple[Caveat, ...] = ()


def signal_of(values: Floats, timeline: Timeline, center: bool, most: int | None) -> Signal:
    """One −999 would be the leading direction, so the POD is repeated without such rows."""
    found = _as_given(values, timeline, center, most)
    wild = _spikes(values, found.coefficients(np.arange(len(timeline))), timeline)
    if not wild.any():
        return found
    message = f"{wild.sum():,} row(s) jump far from all others and back, and count as missing."
    found = _as_given(values, timeline.without(wild), center, most)
    return replace(found, warnings=(Caveat("wild_rows", message),))


def _as_given(values: Floats, timeline: Timeline, center: bool, most: int | None) -> Signal:
    require_pairs(int(np.count_nonzero(timeline.paired(1))), 2, 1)
    with np.errstate(over="ignore", invalid="ignore"):
        pod = subspace(values, rows_with(timeline), center)
    if not pod.size:
        raise InputError("constant_data", "All rows are equal, so there are no modes to find.")
    rank = min(signal_rank(pod, timeline, center), most or pod.size)
    return Signal(pod, rank, coefficients_of(pod, timeline, rank or 1), timeline)


def coefficients_of(pod: Subspace, timeline: Timeline, directions: int) -> Features:
    present = rows_with(timeline)
    held = pod.coefficients(present, directions)
    if len(present) < len(timeline):
        held, compact = np.zeros((len(timeline), directions)), held
        held[present] = compact
    return lambda rows: picked(held, rows)


def _spikes(values: Floats, coefficients: Floats, timeline: Timeline) -> Bools:
    """Runs of far rows that start and end with a jump. A transient fades or builds up instead.

    Any that could harm the fit show in the `coefficients`, which spares most records a pass.
    """
    some = values[sampled(rows_with(timeline), SAMPLE_ROWS)].astype(float)
    middle = np.sort(some, axis=0)[len(some) // 2]
    usual = np.sort(np.square(some - middle).sum(axis=1))[int(0.8 * (len(some) - 1))]
    wild = np.zeros(len(timeline), bool)
    reach = max(coefficients.max(), -coefficients.min())
    if not usual or 4 * coefficients.shape[1] * reach**2 < FAR * usual:
        return wild
    stretches = blocks(len(values), max(BLOCK_CELLS // values.shape[1], 1))
    squares = np.concatenate([np.square(values[rows] - middle).sum(axis=1) for rows in stretches])
    squares = np.pad(np.where(timeline.present, squares, 0), 1)
    runs = np.flatnonzero(np.diff(squares > FAR * usual)).reshape(-1, 2)
    before, last = runs.T
    jumps = (squares[before + 1] > ABRUPT * squares[before]) & (
        squares[last] > ABRUPT * squares[last + 1]
    )
    for first, end in runs[jumps]:
        wild[first:end] = True
    return wild
