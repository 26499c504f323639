"""θ′ = ω with dω = −γ (ω − ω₀) dt + σ dW, fitted to an angle or to the angle in a plane."""

from dataclasses import replace
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from attractory.core import progress
from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.blas import one_blas_thread
from attractory.core.errors import InputError
from attractory.core.langevin.angle import slow_sampling
from attractory.core.langevin.crosscheck import Evidence, Verdict, crosschecked
from attractory.core.langevin.displacement import Displacements, displacements
from attractory.core.langevin.fit import Fit, fit_beyond_a_turn, fit_variance, two_slopes
from attractory.core.langevin.intervals import drift_of, spreading
from attractory.core.langevin.radius import radial_motion
from attractory.core.langevin.result import AngleSource, Langevin, Method
from attractory.core.langevin.track import Track, follow_column, follow_plane
from attractory.core.langevin.wobble import steadied
from attractory.core.results import Caveat
from attractory.core.timeline import Timeline, as_series
from attractory.core.transition.boxes import wild_rows
from attractory.core.transition.states import further_rows, two_states
from attractory.core.transition.unmixing import UNMIXED, unmixed

LEAST_ROWS = 20
THIN = 0.2
FILLED = "The rows fill the plane as a cloud and not as a ring"
NO_RING = Caveat(
    "no_ring",
    f"{FILLED}, and show no rotation, so nothing is estimated; if there is an angle, try other "
    "coordinates, another ε or a ring fit.",
)
DRIFT_ALONE = Caveat(
    "no_ring",
    f"{FILLED}, so the angle's spread depends on how near the centre it is followed, and only the "
    "drift is given.",
)
SHORT_ARC = Caveat(
    "no_ring",
    "The rows go too little of the way round the plane to show that they lie on a ring, so "
    "nothing is estimated; use a longer record, or give the angle itself.",
)
NO_UNGATED = Caveat(
    "no_ungated_diffusion",
    "With the rows near the centre left in, the variance of the angle has no steady slope, so "
    "there is no ungated diffusion.",
)


@one_blas_thread()
def langevin(
    values: ArrayLike,
    timeline: Timeline | None = None,
    *,
    method: Method = "full-curve",
    handedness: Literal[1, -1] | None = 1,
    valid: Bools | None = None,
    states: Ints | None = None,
    evidence: Evidence | None = None,
    further: ArrayLike | None = None,
) -> Langevin:
    """Fit E[Δθ] = ω₀ t and Var[Δθ] = D (t − (1 − e^(−γt)) / γ).

    `values` is one column of radians, or the two columns of a plane. `handedness` is −1 if they
    are mirrored, and None if that is unknown, as for an embedding. A column may come with the
    rows in which it is `valid`. A plane may come with `states`, a label for each row, and with
    `evidence` of the data's rotation; both are found from the plane if left out. An
    embedding's next coordinates, given as `further`, help where its first two mix two states.
    """
    rows, usable = as_series(values, timeline, least=LEAST_ROWS)
    _check(rows.shape, method, handedness, valid if rows.shape[1] == 1 else states)
    progress.report(0.0, "Following the angle")
    source: AngleSource = "column"
    if rows.shape[1] == 1:
        verdict = Verdict(follow_column(rows[:, 0], usable, valid))
    else:
        verdict = _from_plane(rows, usable, states, evidence, further)
        source, handedness = ("koopman", None) if verdict.replaced else ("plane", handedness)
    track = verdict.track
    followed = Langevin(
        drift_sign_known=handedness is not None,
        share_dropped=1 - np.count_nonzero(track.valid) / np.count_nonzero(usable.present),
        method=method,
        angle_source=source,
        angle=track.angle,
        angle_valid=track.valid,
        warnings=track.warnings + ((verdict.replaced,) if verdict.replaced else ()),
    )
    doubt = None if verdict.confirmed or track.objection else _doubt(track, handedness)
    if objection := verdict.objection or track.objection or doubt:
        return replace(followed, warnings=(*followed.warnings, objection))
    progress.report(0.7, "Fitting the Langevin model")
    return _fitted(followed, track, handedness)


def _check(
    shape: tuple[int, ...], method: str, handedness: int | None, labels: ArrayLike | None
) -> None:
    rows, width = shape
    if width > 2:
        raise InputError(
            "bad_width",
            f"The Langevin fit needs one column of radians or the two of a plane, not {width:,} "
            "columns; select them, or give it a diffusion map or a ring fit of this record.",
        )
    if labels is not None and np.shape(labels) != (rows,):
        raise InputError("bad_shape", f"valid and states need one entry for each of {rows:,} rows.")
    if method not in (methods := get_args(Method.__value__)):
        raise InputError("bad_parameter", f"method must be {' or '.join(methods)}, not {method}.")
    if handedness not in (1, -1, None):
        raise InputError("bad_parameter", f"handedness must be 1, −1 or None, not {handedness}.")


def _from_plane(
    plane: Floats,
    timeline: Timeline,
    states: Ints | None,
    evidence: Evidence | None,
    further: ArrayLike | None,
) -> Verdict:
    timeline = timeline.without(wild_rows(plane, timeline))
    ring = None
    if (more := further_rows(further, timeline)) is not None:
        states = two_states(plane, timeline, further=more).state if states is None else states
        ring = unmixed(plane, more, states, timeline)
    track = follow_plane(plane if ring is None else ring, timeline, states)
    if ring is not None:
        track = replace(track, warnings=(*track.warnings, UNMIXED))
    progress.report(0.3, "Checking the angle against the data's rotation")
    return crosschecked(track, evidence or Evidence.of(plane, timeline), timeline)


def _doubt(track: Track, handedness: int | None) -> Caveat | None:
    """Why a plane that no rotation vouches for may have no angle."""
    if track.even_radius is None:
        return None
    if track.shape != "ring":
        return NO_RING
    if track.travels:
        return None
    # A measured plane may hold a true arc, but an embedding bends any line into one.
    radius = track.even_radius[track.whole.present]
    return None if handedness and radius.std() < THIN * radius.mean() else SHORT_ARC


def _fitted(followed: Langevin, track: Track, handedness: int | None) -> Langevin:
    """Fill in the estimates, in the timeline's units."""
    dt, unit = track.whole.dt, track.whole.unit
    steady = steadied(track)
    angle = steady.angle if steady else track.even_angle

    def fit_within(spans: Ints, moved: Displacements | None = None) -> tuple[Displacements, Fit]:
        moved = moved or displacements(angle, spans)
        fit = fit_beyond_a_turn(moved) if steady and steady.cycle else fit_variance(moved)
        return moved, two_slopes(moved, fit) if followed.method == "two-slope" else fit

    moved, fit = fit_within(track.spans, None if steady else track.moved)
    ungated = fit if track.gated is track.whole else fit_within(track.whole.spans())[1]
    if track.shape == "cloud":
        fit = ungated = Fit(memory=fit.memory, warnings=(DRIFT_ALONE,))
    no_ungated = (NO_UNGATED,) if fit.diffusion and not ungated.diffusion else ()
    sign = handedness or (-1 if moved.drifts[0] < 0 else 1)
    drift = drift_of(track, angle, moved, fit.memory, sign)
    radius = track.even_radius
    cyclic = fit.bound is not None and (steady is not None or followed.angle_source == "koopman")
    return replace(
        followed,
        drift=drift if handedness else replace(drift, low=max(drift.low, 0.0)),
        **spreading(fit, dt, unit),
        diffusion_ungated=ungated.diffusion and ungated.diffusion / dt,
        radius=None if radius is None else radial_motion(radius, track.whole, cyclic=cyclic),
        angle=track.angle if sign == 1 else -track.angle,
        lag_time=moved.lags * dt,
        mean_displacement=sign * moved.mean,
        variance=moved.variance,
        fitted_variance=fit.at(moved.lags),
        warnings=followed.warnings + slow_sampling(track.steps) + fit.warnings + no_ungated,
    )
