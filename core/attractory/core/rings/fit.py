"""The classical analysis of a convection roll: a cosine fitted to each ring of sensors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from attractory.core import progress
from attractory.core.arrays import Bools, Floats, Ints, as_rows
from attractory.core.blas import one_blas_thread
from attractory.core.errors import InputError
from attractory.core.resampling import evenly_sampled
from attractory.core.results import Array, Caveat, Estimate, Value
from attractory.core.rings.harmonics import Cosines, fit_rings
from attractory.core.rings.layout import layout
from attractory.core.rings.sensors import Sensors
from attractory.core.timeline import MISSING, Timeline, as_series
from attractory.core.transition.boxes import sample_rows
from attractory.core.transition.lifetimes import lifetimes
from attractory.core.transition.states import split_at_half
from attractory.core.wording import listed

SINGLE, DOUBLE, UNDEFINED = 0, 1, 2
WEAKEST = 0.15
CLEARLY_ABOVE_CHANCE = 0.1
SAMPLE = 1024
BY_RING = ("row", "ring")


@dataclass(frozen=True)
class RingFit:
    """`timeline` has the rows in which some ring could not be fitted as missing."""

    rings: Annotated[int, Value("The number of rings.")]
    explained: Annotated[float, Value("The share of the variance around the rings that is fitted.")]
    mean_amplitude: Annotated[Floats, Value("Each ring's mean amplitude.", "{data}", ("ring",))]
    shares: Annotated[
        tuple[float, ...], Value("The shares of single-roll, double-roll and undefined rows.")
    ]
    lifetimes: Annotated[
        tuple[Estimate, ...], Value("The mean stay in the single roll, then in the double roll.")
    ]
    amplitude: Annotated[Floats, Array("The amplitude δ.", BY_RING, "{data}")]
    angle: Annotated[Floats, Array("The azimuth θ of the cosine's maximum.", BY_RING, "rad")]
    ring_mean: Annotated[Floats, Array("The level z₀.", BY_RING, "{data}")]
    state: Annotated[
        Ints, Array("0 is a single roll, 1 a double roll, 2 undefined; −1 is missing.", ("row",))
    ]
    roll_angle: Annotated[
        Floats, Array("The single roll's azimuth; NaN where it is weak or split.", ("row",), "rad")
    ]
    timeline: Timeline
    warnings: tuple[Caveat, ...]


@one_blas_thread()
def ring_fit(
    values: ArrayLike,
    timeline: Timeline | None = None,
    *,
    rings: int | None = None,
    azimuths: ArrayLike | None = None,
    names: Sequence[str] = (),
) -> RingFit:
    """Fit z = z₀ + δ cos(φ − θ) to each row and ring; the columns run ring by ring.

    `azimuths` are in degrees, for one ring's sensors or for all columns, and even by default.
    Without `rings`, the number is taken whose cosines fit best.
    Empty, wild and stuck readings are left out. The first and last ring are the cell's ends.
    """
    rows = as_rows(values)
    _, timeline = as_series(np.zeros(len(rows), np.float32), timeline)
    sample = rows[sample_rows(timeline, SAMPLE)]
    sensors = Sensors.of(sample)
    table = sensors.table(layout(sample, sensors, rings, azimuths))
    progress.report(0.0, "Fitting the rings")
    cosines = fit_rings(rows, table)
    warnings = list(_about_readings(cosines, sensors.alive, table, names))
    if rings is None and len(table) > 1:
        message = f"The columns were taken as {len(table)} rings; set rings if that is not so."
        warnings.append(Caveat("rings_chosen", message))
    size, direction, alignment, blend = cosines.compared
    level, amplitude, angle = cosines.coefficients.transpose(1, 0, 2)
    timeline = timeline.without(np.isnan(size))
    present = timeline.present
    if not present.any():
        raise InputError(
            "no_complete_row", "No row has three working sensors on every ring; check the columns."
        )
    if unfitted := np.count_nonzero(~present):
        message = f"{unfitted:,} row(s) have too few readings on some ring, and count as missing."
        warnings.append(Caveat("missing_rows", message))

    progress.report(0.8, "Telling the rolls apart")
    mean_amplitude = amplitude.mean(axis=1, where=present if unfitted else True)
    top, bottom = amplitude[0], amplitude[-1]
    defined = (top > WEAKEST * mean_amplitude[0]) & (bottom > WEAKEST * mean_amplitude[-1])
    defined &= np.abs(alignment) > np.cos(np.pi / 3)
    if cosines.above_chance < CLEARLY_ABOVE_CHANCE:
        defined[:] = False
        message = (
            f"The cosines explain {cosines.explained:.0%} of the variance around the rings, and "
            f"would explain {cosines.by_chance:.0%} of white noise, so there is no roll; check "
            "rings, azimuths and the sensors' offsets."
        )
        warnings.append(Caveat("no_roll", message))
    state = (alignment < 0).view(np.int8)
    state[~defined], state[~present] = UNDEFINED, MISSING
    shares = [np.count_nonzero(state == n) / (len(rows) - unfitted) for n in range(UNDEFINED + 1)]
    lives, about_lives = _lifetimes(blend, state, timeline)
    # The roll's angle slips where the roll has under half its usual size.
    trusted = state == SINGLE
    direction[~(trusted & (size > _median(size, trusted) / 2))] = np.nan
    return RingFit(
        rings=len(table),
        explained=cosines.explained,
        mean_amplitude=mean_amplitude,
        shares=tuple(map(float, shares)),
        lifetimes=lives,
        amplitude=amplitude.T,
        angle=angle.T,
        ring_mean=level.T,
        state=state,
        roll_angle=direction,
        timeline=timeline,
        warnings=(*warnings, *about_lives),
    )


def _about_readings(
    cosines: Cosines, alive: Bools, table: Floats, names: Sequence[str]
) -> Iterator[Caveat]:
    def named(chosen: Bools) -> str:
        return listed(np.flatnonzero(chosen), lambda n: names[n] if names else f"column {n + 1}")

    if not alive.all():
        yield Caveat(
            "dead_sensors", f"Left out, as they are empty or never change: {named(~alive)}."
        )
    if (stuck := alive & ~np.isnan(table[..., -1].ravel())).any():
        yield Caveat("stuck_sensors", f"Left out while they stick at one value: {named(stuck)}.")
    if unusable := int((cosines.coefficients.shape[2] - cosines.used[alive]).sum()):
        message = (
            f"{unusable:,} reading(s) are empty, stuck or far out of range, and were left out."
        )
        yield Caveat("missing_readings", message)


def _median(values: Floats, chosen: Bools) -> float:
    """The upper one, which takes a third of the time of `np.median`; 0 if none is chosen."""
    own = values[chosen]
    if not len(own):
        return 0.0
    own.partition(len(own) // 2)
    return float(own[len(own) // 2])


def _lifetimes(
    blend: Floats, state: Ints, timeline: Timeline
) -> tuple[tuple[Estimate, ...], tuple[Caveat, ...]]:
    """Each row goes to the nearer roll, on a scale that is linear in a blend of the two.

    The classes' own boundary lies nearer the double roll, which would bias both lifetimes.
    """
    single, double = state == SINGLE, state == DOUBLE
    if not (single.any() and double.any()):
        message = (
            "The rings do not show both a single and a double roll, so there are no lifetimes."
        )
        return (), (Caveat("no_states", message),)
    low, high = _median(blend, single), _median(blend, double)
    blend -= low
    blend /= high - low
    even = evenly_sampled(blend[:, None], timeline)
    states = split_at_half(even.values[:, 0], even.timeline)
    objection = states.objection
    if not objection:
        stays = lifetimes(states.state, states.core, even.timeline, 2)
        if not (objection := stays.objection):
            return stays.estimates, (*even.warnings, *stays.warnings)
    message = f"The single and the double roll have no lifetimes: {objection}."
    return (), (Caveat("no_states", message),)
