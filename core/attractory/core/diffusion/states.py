"""From a record to the states that are embedded: wild rows out, then scales, then delays."""

from dataclasses import dataclass, replace

import numpy as np

from attractory.core.arrays import Bools, Floats, require_rows
from attractory.core.delays import default_delay_lag, delayed
from attractory.core.diffusion.cloud import BLOCK_CELLS, Cloud
from attractory.core.diffusion.wild import wild_rows
from attractory.core.moments import pooled_moments
from attractory.core.resampling import evenly_sampled
from attractory.core.results import Caveat
from attractory.core.threads import blocks
from attractory.core.timeline import Timeline

CENTRE_SAMPLE = 128


@dataclass(frozen=True)
class States:
    """The usable rows as a cloud, whose numbers are the rows' own.

    `scale` divides each column, and `timeline` lacks wild rows and those without a past.
    """

    cloud: Cloud
    timeline: Timeline
    wild: Bools
    scale: Floats
    delays: int
    delay_lag: int | None
    warnings: tuple[Caveat, ...]


def states_of(
    rows: Floats,
    timeline: Timeline,
    *,
    standardize: bool,
    delays: int,
    delay_lag: int | None,
    scale: Floats | None = None,
) -> States:
    """A given `scale` takes the place of the one that `standardize` would find."""
    rows = _for_kernels(rows)
    wild = wild_rows(rows, np.flatnonzero(timeline.present), standardize)
    timeline = timeline.without(wild)
    if scale is None:
        scale = _deviations(rows, timeline) if standardize else np.ones(rows.shape[1])
    warnings: tuple[Caveat, ...] = ()
    if delays:
        even = evenly_sampled(rows, timeline)
        delay_lag = delay_lag or default_delay_lag(even.values / scale, even.timeline)
        rows, timeline = (
            delayed(even.values, even.timeline, delays, delay_lag)
            if even.nearest is None
            else _uneven(even, timeline, delays, delay_lag)
        )
        warnings = even.warnings
    numbers = np.flatnonzero(timeline.present)
    require_rows(len(numbers), 1)
    sample = numbers[np.linspace(0, len(numbers) - 1, CENTRE_SAMPLE).astype(int)]
    centre = rows[sample].mean(axis=0, dtype=np.float64)
    cloud = Cloud(_for_kernels(rows), numbers, centre, np.tile(1 / scale, delays + 1))
    return States(cloud, timeline, wild, scale, delays, delay_lag if delays else None, warnings)


def _uneven(even, timeline, delays, lag):
    stacked, _ = delayed(even.values, even.timeline, delays, lag)
    stacked = even.aligned(stacked)
    return stacked, timeline.without(np.isnan(stacked[:, 0]))


def _for_kernels(rows: Floats) -> Floats:
    """One memory layout, so that each loop is compiled once for each type of float."""
    view = np.ascontiguousarray(rows).view()
    view.flags.writeable = False
    return view


def _deviations(rows: Floats, timeline: Timeline) -> Floats:
    numbers = np.flatnonzero(timeline.present)
    parts = blocks(len(numbers), max(BLOCK_CELLS // 16 // rows.shape[1], 1))
    return pooled_moments(rows[numbers[part]] for part in parts)[1]
