"""The period, drift and diffusion of the least damped rotation among the modes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from attractory.core.arrays import Complexes, Floats
from attractory.core.modes import as_modes, is_rotation, unwrapped
from attractory.core.results import Mode
from attractory.core.timeline import Timeline
from attractory.core.transition.chain import Chain, Matrix, Moves
from attractory.core.transition.lags import COHERENT, linear_map
from attractory.core.transition.spectrum import Spectrum
from attractory.core.transition.states import States, rows_by_box_and_state

VISIBLE = 0.2
LEAST_SUPPORT = 0.05
LEAST_TURNS = 2.0
# Without any rotation, a phase that diffuses has a mean speed of about √(2 decay / rows).
LEAST_ERRORS = 4.0
FEW_TURNS = 8
OPPOSITE = -0.5
LEVEL = 1.15


@dataclass(frozen=True)
class Rotation:
    """`number` counts modes from 1. Phase and diffusion are per row, and free of aliasing.

    `relative_error` is two standard errors of the speed, from the diffusion over the record.
    """

    number: int
    mode: Mode
    phase_per_row: float
    diffusion: float | None
    relative_error: float


def sampling_noise(chain: Chain, stepwise: Matrix, lag: int) -> float:
    """Twice the radius of the disc that chance fills with eigenvalues.

    Each row of T is a sample mean, and the circular law gives the radius √(Σ_a g_a d_a / Σ C).
    Here g_a is the chance that two moves from box a end in different boxes, and d_a is how many
    moves repeat each other: the mean stay in the box, from the `stepwise` counts, up to the lag.
    """
    leaving = chain.leaving
    steps: Floats = stepwise.sum(axis=1)
    alike = (chain.counts.power(2).sum(axis=1) - leaving) / np.maximum(leaving * (leaving - 1), 1)
    stay = np.clip(steps / np.maximum(steps - stepwise.diagonal(), 1), 1, lag)
    return float(2 * np.sqrt((1 - alike) @ stay / leaving.sum()))


def rotations(
    chain: Chain, modes: Spectrum, moves: Moves, lag: int, states: States
) -> Iterator[Rotation]:
    """The modes that turn faster than they decay, stand above chance, and move the coordinates.

    In a record that switches between states, a mode also fades whenever its state is left; only
    the loss of its phase then counts as decay. If that state holds under half the rows, the others
    also drag the eigenvalue's phase towards 0, so the phase is read within that state.
    """
    noise = sampling_noise(chain, moves.at(1), lag)
    weights = chain.leaving / chain.leaving.sum()
    exact_cycle = lag == 1 and chain.cycle[0] > 1
    for number, mode in enumerate(as_modes(modes.multipliers, lag)):
        multiplier, vector = modes.multipliers[number], modes.right[:, number]
        if mode.imag < 0 or multiplier == abs(multiplier) or abs(multiplier) <= noise:
            continue
        if not (exact_cycle or _explained(vector, moves.boxes.centres, weights) > VISIBLE):
            continue
        fades = mode.imag and 2 * mode.decay_rate > mode.angular_frequency
        own = _within_minority(vector, moves, states) if fades else moves
        phasor = vector if own is moves else _rounded(vector, own.at(lag).sum(axis=1))
        step, once = (_coherence(phasor, own.at(s)) for s in (1, lag))
        # A lag may hide whole turns, which the same eigenfunction shows from row to row.
        phase, stepwise = np.angle(multiplier if own is moves else once), lag * np.angle(step)
        phase = unwrapped(phase, stepwise)
        speed, rows = float(abs(phase) / lag), own.at(1).sum()
        # A chance loop through a few stray rows is a mode too, but one that lives on those alone.
        support = (chain.leaving @ np.abs(vector) ** 2) ** 2 / (chain.leaving @ np.abs(vector) ** 4)
        decay = -np.log(abs(once)) / lag if states.count > 1 and once else mode.decay_rate
        if (
            is_rotation(Mode(mode.real, mode.imag, decay, speed), noise)
            and abs(stepwise - phase) < min(abs(phase) / 2, np.pi / 2)
            and speed * min(rows, support) >= 2 * np.pi * LEAST_TURNS
            and support > LEAST_SUPPORT * chain.leaving.sum()
            and speed**2 * rows > LEAST_ERRORS**2 * 2 * decay
        ):
            diffusion = _diffusion(phasor, own, lag)
            error = 2 * np.sqrt((diffusion or 0) / rows) / speed
            yield Rotation(number + 1, mode, speed, diffusion, float(error))


def confirmed(rotation: Rotation, white: Floats, timeline: Timeline) -> Rotation | None:
    """The rotation, as far as the coordinates bear it out one period later.

    Where a path crosses itself, as a figure of eight does, boxes mix up its branches. The matrix
    then turns at a frequency after which some coordinate is opposite to where it was, or loses a
    phase that the record keeps. Slow noise can make a few turns by chance, so in a short record
    the coordinates must also come back to where they were.
    """
    period = round(2 * np.pi / rotation.phase_per_row)
    after = linear_map(white, timeline, period)
    if np.linalg.eigvalsh(after + after.T)[0] / 2 < OPPOSITE:
        return None
    multipliers = np.linalg.eigvals(after)
    if np.count_nonzero(timeline.present) < FEW_TURNS * period and multipliers.real.max() < 0.5:
        return None
    kept = np.abs(multipliers).min()
    if kept > 0.9 and (rotation.diffusion or 0) * period / 2 > -3 * np.log(kept):
        return replace(rotation, diffusion=None, relative_error=0.0)
    return rotation


def _within_minority(vector: Complexes, moves: Moves, states: States) -> Moves:
    """The moves within the state where the mode is strongest, if that has under half the rows."""
    if states.count == 1:
        return moves
    rows = rows_by_box_and_state(moves.boxes, states)
    shares = rows.sum(axis=0) / rows.sum()
    strongest = (np.abs(vector) ** 2 @ rows / np.maximum(rows.sum(axis=0), 1)).argmax()
    return moves.among(states.state == strongest) if shares[strongest] < 0.5 else moves


def _rounded(vector: Complexes, weights: Floats) -> Complexes:
    """Unit phasors, after the ellipse that the eigenfunction traces is stretched to a circle."""
    power, skew = weights @ np.abs(vector) ** 2, weights @ vector**2
    stretch = skew / (power + np.sqrt(max(power**2 - abs(skew) ** 2, 0))) if power else 0
    return np.asarray(np.sign(vector - stretch * vector.conj()))


def _coherence(vector: Complexes, counts: Matrix) -> complex:
    """Σ conj(φ_j) φ_{j+s} / Σ |φ_j| |φ_{j+s}| over the counted pairs."""
    size = np.abs(vector)
    norm = size @ (counts @ size)
    return complex(np.vdot(vector, counts @ vector) / norm) if norm else 0j


def _explained(vector: Complexes, centres: Floats, weights: Floats) -> float:
    """The largest share of a coordinate's variance that is linear in the eigenfunction."""
    root = np.sqrt(weights)[:, None]
    target = root * (centres - weights @ centres)[:, np.ptp(centres, axis=0) > 0]
    basis = root * np.column_stack([vector.real, vector.imag])
    fitted = basis @ np.linalg.lstsq(basis, target, rcond=1e-8)[0]
    return float((np.square(fitted).sum(axis=0) / np.square(target).sum(axis=0)).max())


def _diffusion(phasor: Complexes, moves: Moves, lag: int) -> float | None:
    """D from the coherence b e^(−DΔ/2) at one lag and at two, which cancels the boxes' blur b.

    While the speed has a memory, the phase is lost ever faster, so the lag is doubled until that
    stops; None if the segments end first.
    """
    once, twice = (abs(_coherence(phasor, moves.at(s))) for s in (lag, 2 * lag))
    if not 0 < twice < min(once**1.5, once - 1e-9):
        return None
    rate = float(2 * np.log(once / twice) / lag)
    while twice > COHERENT:
        lag *= 2
        once, twice = twice, abs(_coherence(phasor, moves.at(2 * lag)))
        if not twice:
            return None
        if (later := float(2 * np.log(once / twice) / lag)) < LEVEL * rate:
            break
        rate = later
    return rate
