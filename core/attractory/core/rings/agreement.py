"""Checks an embedding against a ring fit of the same rows: in angle, radius and state."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from numpy.typing import ArrayLike

from attractory.core.arrays import Floats, Ints, as_rows, incomplete_rows
from attractory.core.errors import InputError
from attractory.core.results import Caveat, Value
from attractory.core.rings.fit import DOUBLE, SINGLE, RingFit
from attractory.core.timeline import MISSING

LEAST_COHERENCE = 0.7
LEAST_ROWS = 20


@dataclass(frozen=True)
class RingAgreement:
    """Angles are compared in the rows that have a `roll_angle`, after the best turn and mirror."""

    handedness: Annotated[
        Literal[1, -1] | None, Value("1 if the plane turns as the roll does, −1 if it is mirrored.")
    ]
    angle_coherence: Annotated[float | None, Value("|mean e^(i Δθ)|: 1 if the angles are one.")]
    angle_error: Annotated[float | None, Value("The root mean square of Δθ.", "rad")]
    radius_correlation: Annotated[
        float | None, Value("The correlation of the radius with the single roll's amplitude.")
    ]
    state_agreement: Annotated[
        float | None, Value("The share of single- and double-roll rows that the states match.")
    ]
    single_roll_state: Annotated[int | None, Value("The state that is the single roll.")]
    warnings: tuple[Caveat, ...]


def ring_agreement(fit: RingFit, plane: ArrayLike, state: Ints | None = None) -> RingAgreement:
    """`plane` is rows × 2 about its origin; `state` has a label for each row, −1 if missing."""
    points = as_rows(plane)
    if points.shape != (len(fit.state), 2) or (state is not None and len(state) != len(points)):
        raise InputError(
            "bad_shape",
            f"The plane must have 2 columns and, like the states, the ring fit's "
            f"{len(fit.state):,} rows; its shape is {points.shape}.",
        )
    present = ~incomplete_rows(points) & (fit.state != MISSING)
    across, up = points[present].T
    handedness, coherence, error = _angles(np.arctan2(up, across), fit.roll_angle[present])
    amplitude, angle = fit.amplitude[present], fit.angle[present]
    roll = np.hypot(np.vecdot(amplitude, np.cos(angle)), np.vecdot(amplitude, np.sin(angle)))
    matched, single = (None, None) if state is None else _states(state, fit.state)
    message = "The embedding's angle does not follow the ring fit's, so its handedness is unknown."
    return RingAgreement(
        handedness=handedness,
        angle_coherence=coherence,
        angle_error=error,
        radius_correlation=_correlation(np.hypot(across, up), roll),
        state_agreement=matched,
        single_roll_state=single,
        warnings=() if handedness else (Caveat("angles_disagree", message),),
    )


def _angles(
    embedded: Floats, fitted: Floats
) -> tuple[Literal[1, -1] | None, float | None, float | None]:
    known = ~np.isnan(fitted)
    if np.count_nonzero(known) < LEAST_ROWS:
        return None, None, None
    turned, roll = np.exp(1j * embedded[known]), np.exp(-1j * fitted[known])
    direct, mirrored = np.mean(turned * roll), np.mean(turned.conj() * roll)
    is_direct = abs(direct) >= abs(mirrored)
    best, other = (direct, mirrored) if is_direct else (mirrored, direct)
    gaps = np.angle((turned if is_direct else turned.conj()) * roll * best.conjugate())
    # A roll that stays in one place fits its mirror image as well as itself.
    clear = abs(best) > LEAST_COHERENCE and 1 - abs(other) > 3 * (1 - abs(best)) + 1e-9
    sign: Literal[1, -1] = 1 if is_direct else -1
    return sign if clear else None, float(abs(best)), float(np.sqrt(np.mean(gaps**2)))


def _correlation(first: Floats, second: Floats) -> float | None:
    if len(first) < LEAST_ROWS or not (np.ptp(first) and np.ptp(second)):
        return None
    return float(np.corrcoef(first, second)[0, 1])


def _states(state: Ints, fitted: Ints) -> tuple[float | None, int | None]:
    compared = (state != MISSING) & ((fitted == SINGLE) | (fitted == DOUBLE))
    if state.max() != 1 or not compared.any():
        return None, None
    same = float(np.mean(state[compared] == fitted[compared]))
    return (same, 0) if same >= 0.5 else (1 - same, 1)
