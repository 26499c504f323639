"""What the parts found, and did not find, in sentences."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from attractory.core.explore.periods import Rotation, changing_frequency, clear_drift
from attractory.core.explore.phrases import (
    as_frequency,
    as_period,
    frequency_unit,
    quantity,
    with_interval,
)
from attractory.core.explore.result import RingCheck
from attractory.core.explore.view import View
from attractory.core.langevin.result import Langevin
from attractory.core.results import Estimate
from attractory.core.rings.fit import RingFit
from attractory.core.spectrum import fundamentals
from attractory.core.transition.result import TransitionMatrix
from attractory.core.wording import joined

METHODS = {
    "angle": "the angle",
    "spectrum": "the spectrum",
    "koopman": "Koopman analysis",
    "dmd": "DMD",
    "transition_matrix": "the transition matrix",
}
USEFUL_SKILL = 0.05
UNMIXED = "the outer state's ring, which mixes ξ2 to ξ5"


def of_states(chain: TransitionMatrix | None) -> Iterator[str]:
    if chain and chain.lifetimes:
        lives = joined([with_interval(life) for life in chain.lifetimes])
        shares = joined([f"{share:.0%}" for share in chain.shares])
        yield f"Two states, lasting {lives}. They take {shares} of the time."
    elif chain:
        yield "No distinct states were found, so there are no lifetimes."


def of_rotation(rotation: Rotation, view: View, angle: Langevin | None) -> Iterator[str]:
    unit, found, drift = view.timeline.unit, rotation.found, clear_drift(angle)
    each = joined([f"{quantity(found[name], unit)} from {METHODS[name]}" for name in found])
    if rotation.period:
        if rotation.source == "angle" and drift:
            reaching = _reaching(drift, rotation)
            period, frequency = (
                with_interval(to(reaching, unit)) for to in (as_period, as_frequency)
            )
        else:
            period = quantity(rotation.period, unit, 3)
            frequency = quantity(1 / rotation.period, frequency_unit(unit), 3)
        yield f"A rotation with a period of {period}, a frequency of {frequency}."
    if rotation.agreed:
        yield f"The methods agree on the period: {each}."
    elif rotation.period:
        odd = joined([METHODS[name] for name in rotation.differing])
        yield f"The methods disagree on the period, {odd} standing apart: {each}."
    elif len(found) > 1:
        yield f"The methods disagree, so no single period was found: {each}."
    elif found and not drift:
        yield f"No rotation was confirmed: a period of {each} has no support from another method."
    elif not found:
        yield "No rotation or oscillation was found."
    silent = [METHODS[name] for name in METHODS if name not in {*found, "spectrum"}]
    if rotation.period and silent:
        yield f"No period came from {joined(silent)}."
    for other in fundamentals(view.peaks)[1:]:
        frequency = quantity(other.angular_frequency / (2 * np.pi), frequency_unit(unit))
        period = quantity(2 * np.pi / other.angular_frequency, unit)
        yield (
            f"The spectrum has another peak, not a harmonic, at {frequency} (period {period}), "
            f"with {other.share:.0%} of the variance."
        )
    if angle and drift and (change := changing_frequency(angle, view.timeline)):
        first, last = (quantity(cycles, frequency_unit(unit)) for cycles in change)
        yield (
            f"The frequency is not steady: it is {first} in the first quarter of the rotation and "
            f"{last} in the last. Set start or stop to analyse a steady stretch."
        )


def _reaching(drift: Estimate, rotation: Rotation) -> Estimate:
    """The drift's interval, widened to reach a method that needs no embedding.

    It covers chance alone, and on a clean cycle the embedding's distortion is the larger error.
    """
    agreeing = {"spectrum", "dmd"} & rotation.found.keys() - set(rotation.differing)
    speeds = [2 * np.pi / rotation.found[name] for name in agreeing]
    gap = min((abs(speed - abs(drift.value)) for speed in speeds), default=0.0)
    return replace(
        drift, low=min(drift.low, drift.value - gap), high=max(drift.high, drift.value + gap)
    )


def of_angle(angle: Langevin | None, rotation: Rotation) -> Iterator[str]:
    if not angle:
        return
    if not (drift := angle.drift):
        yield "No angle could be followed, so there is no drift or diffusion."
        return
    if not clear_drift(angle):
        bound = quantity(max(-drift.low, drift.high), drift.unit, 2)
        yield f"The angle has no clear drift; it is under {bound}."
    else:
        sign = "" if angle.drift_sign_known else ", in a direction that an embedding cannot show"
        alone = " No other method shows it as a cycle." if len(rotation.found) == 1 else ""
        yield f"The angle drifts at {with_interval(drift)}{sign}.{alone}"
    if not (diffusion := angle.diffusion):
        yield "The diffusion of the angle could not be estimated."
    elif not diffusion.value:
        bound = quantity(diffusion.high, diffusion.unit, 2)
        yield f"No diffusion of the angle was found; D is under {bound}."
    elif angle.damping:
        yield (
            f"The angle diffuses with D = {with_interval(diffusion)}, and its speed relaxes at the "
            f"rate γ = {with_interval(angle.damping)}."
        )
    else:
        yield f"The angle diffuses with D = {with_interval(diffusion)}; γ is not resolved."


def of_rings(fit: RingFit | None, check: RingCheck | None) -> Iterator[str]:
    if not (fit and check):
        return
    single, double, _ = fit.shares
    if not single + double:
        yield "The ring fit finds no roll."
    elif len(fit.mean_amplitude) > 1:
        lives = joined([with_interval(life) for life in fit.lifetimes]) if fit.lifetimes else ""
        yield (
            f"The ring fit sees a single roll {single:.0%} of the time and a double roll "
            f"{double:.0%}{f', lasting {lives}' if lives else ''}."
        )
    if check.drift:
        diffusion = check.diffusion
        spread = f", with D = {with_interval(diffusion)}" if diffusion and diffusion.value else ""
        yield (
            f"The ring fit's own angle drifts at {with_interval(check.drift)} (positive towards "
            f"larger azimuths){spread}."
        )
    if not (agreement := check.agreement):
        return
    if not agreement.handedness or agreement.angle_error is None:
        yield "The embedding's angle does not follow the ring fit's, so its sign stays unknown."
        return
    likenesses = [f"the angles differ by {np.degrees(agreement.angle_error):.0f}° (RMS)"]
    if agreement.radius_correlation is not None:
        likenesses += [f"radius and amplitude correlate at {agreement.radius_correlation:.2f}"]
    if agreement.state_agreement is not None:
        likenesses += [
            f"the states match in {agreement.state_agreement:.0%} of the rows, state "
            f"{agreement.single_roll_state} being the single roll"
        ]
    yield f"The embedding follows the ring fit: {joined(likenesses)}."


def of_view(view: View, plane: tuple[int, ...], angle: Langevin | None) -> Iterator[str]:
    unit = view.timeline.unit
    if view.dmd and not view.dmd.rank:
        yield "No row can be predicted from those before it: the record looks like white noise."
    elif view.koopman and (skill := view.koopman.skill) is not None:
        ahead = quantity(view.koopman.horizon * view.timeline.dt, unit, 3)
        share = f"{skill:.0%}" if skill >= USEFUL_SKILL else "next to none"
        yield f"A forecast {ahead} ahead explains {share} of the held-back rows' variance."
    if not (embedding := view.embedding):
        return
    if len(embedding.pieces) > 1:
        yield f"The state space falls into {len(embedding.pieces)} separate pieces."
    elif embedding.resembles != "neither":
        yield f"The eigenvalues of the state space are those of a {embedding.resembles}."
    used = f"The embedding has ε = {quantity(embedding.epsilon, digits=3)}"
    if embedding.delay_lag:
        apart = quantity(embedding.delay_lag * view.timeline.dt, unit, 3)
        used += f" and {embedding.delays} delay(s) of {apart}"
    if angle and angle.drift:
        in_plane = f"lies in the plane of {joined([f'ξ{k}' for k in plane]) if plane else UNMIXED}"
        phase = "is the phase of the rotating Koopman eigenfunction"
        used += f"; the angle {phase if angle.angle_source == 'koopman' else in_plane}"
    yield f"{used}."
    if outliers := np.count_nonzero(embedding.outlier):
        yield f"{outliers:,} row(s) lie far from all others and were left out."
