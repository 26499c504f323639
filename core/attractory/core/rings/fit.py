"""The classical analysis of a convection roll: a cosine fitted to each ring of sensors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from attractory.core import progress
from attractory.core.arrays import Complexes, Floats, Ints, as_rows
from attractory.core.errors import InputError
from attractory.core.resampling import evenly_sampled
from attractory.core.results import Array, Caveat, Estimate, Value
from attractory.core.rings.harmonics import above_chance, explained_by
from attractory.core.rings.layout import fit_rings, layout
from attractory.core.timeline import MISSING, Timeline, as_series
from attractory.core.transition.boxes import sample_rows
from attractory.core.transition.lifetimes import lifetimes
from attractory.core.transition.states import split_at_half

SINGLE, DOUBLE, UNDEFINED = 0, 1, 2
WEAKEST = 0.15
CLEARLY_ABOVE_CHANCE = 0.1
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
    Empty and wild cells and dead sensors are left out. The first and last ring are the cell's ends.
    """
    rows = as_rows(values)
    _, timeline = as_series(np.zeros(len(rows), np.float32), timeline)
    sample = rows[sample_rows(timeline)]
    angles = layout(sample, rings, azimuths)
    fits, warnings = fit_rings(rows, sample, angles, names)
    if rings is None and len(fits) > 1:
        message = f"The columns were taken as {len(fits)} rings; set rings if that is not so."
        warnings.append(Caveat("rings_chosen", message))
    wave = np.column_stack([fit.wave for fit in fits])
    timeline = timeline.without(np.isnan(wave.sum(axis=1)))
    present = timeline.present
    if not present.any():
        raise InputError(
            "no_complete_row", "No row has three working sensors on every ring; check the columns."
        )
    if unfitted := np.count_nonzero(~present):
        message = f"{unfitted:,} row(s) have too few readings on some ring, and count as missing."
        warnings.append(Caveat("missing_rows", message))

    progress.report(0.8, "Telling the rolls apart")
    amplitude = np.abs(wave)
    mean_amplitude = present @ np.nan_to_num(amplitude) / np.count_nonzero(present)
    explained, chance = explained_by(fits)
    alignment = (wave[:, 0] * wave[:, -1].conj()).real
    strong = (amplitude[:, [0, -1]] > WEAKEST * mean_amplitude[[0, -1]]).all(axis=1)
    defined = strong & (np.abs(alignment) > np.cos(np.pi / 3) * amplitude[:, 0] * amplitude[:, -1])
    if above_chance(fits) < CLEARLY_ABOVE_CHANCE:
        defined[:] = False
        message = (
            f"The cosines explain {explained:.0%} of the variance around the rings, and would "
            f"explain {chance:.0%} of white noise, so there is no roll; check rings, azimuths and "
            "the sensors' offsets."
        )
        warnings.append(Caveat("no_roll", message))
    state = np.where(defined, alignment < 0, np.int8(UNDEFINED))
    state[~present] = MISSING
    shares = np.bincount(state[present], minlength=UNDEFINED + 1) / np.count_nonzero(present)
    lives, about_lives = _lifetimes(wave, state, timeline)
    return RingFit(
        rings=len(fits),
        explained=explained,
        mean_amplitude=mean_amplitude,
        shares=tuple(shares.tolist()),
        lifetimes=lives,
        amplitude=amplitude,
        angle=np.angle(wave),
        ring_mean=np.column_stack([fit.mean for fit in fits]),
        state=state,
        roll_angle=_roll_angle(wave, state),
        timeline=timeline,
        warnings=(*warnings, *about_lives),
    )


def _roll_angle(wave: Complexes, state: Ints) -> Floats:
    """The angle of all rings together. It slips where the roll has under half its usual size."""
    roll, trusted = wave.sum(axis=1), state == SINGLE
    if trusted.any():
        size = np.abs(roll)
        trusted &= size > 0.5 * np.median(size[trusted])
    return np.where(trusted, np.angle(roll), np.nan)


def _lifetimes(
    wave: Complexes, state: Ints, timeline: Timeline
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
    blend = np.abs(wave[:, 0] - wave[:, -1]) - np.abs(wave[:, 0] + wave[:, -1])
    low, high = np.median(blend[single]), np.median(blend[double])
    even = evenly_sampled(((blend - low) / (high - low))[:, None], timeline)
    states = split_at_half(even.values[:, 0], even.timeline)
    if states.objection:
        message = f"The single and the double roll have no lifetimes: {states.objection}."
        return (), (Caveat("no_states", message),)
    stays = lifetimes(states.state, states.core, even.timeline, 2)
    return stays.estimates, (*even.warnings, *stays.warnings)
