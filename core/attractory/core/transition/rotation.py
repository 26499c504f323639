"""The period, drift and diffusion of the least damped rotation among the modes."""

from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Complexes, Floats
from attractory.core.modes import as_modes, is_rotation
from attractory.core.results import Mode
from attractory.core.transition.chain import Chain, Matrix
from attractory.core.transition.spectrum import Spectrum

VISIBLE = 0.2
LEAST_TURNS = 2.0


@dataclass(frozen=True)
class Rotation:
    """`phase_per_row` is free of aliasing by the lag. `diffusion` is per row too."""

    number: int
    mode: Mode
    phase_per_row: float
    diffusion: float | None


def sampling_noise(chain: Chain) -> float:
    """Twice the radius of the disc that chance fills with eigenvalues.

    Each row of T is a sample mean, and the circular law gives the radius √(Σ_a g_a / Σ C), where
    g_a is the chance that two moves from box a end in different boxes.
    """
    leaving = chain.leaving
    alike = (chain.counts.power(2).sum(axis=1) - leaving) / np.maximum(leaving * (leaving - 1), 1)
    return float(2 * np.sqrt((1 - alike).sum() / leaving.sum()))


def least_damped_rotation(
    chain: Chain, modes: Spectrum, centres: Floats, lag: int, counts_at: dict[int, Matrix]
) -> Rotation | None:
    """The first mode that turns faster than it decays, above chance, and moves the coordinates.

    `counts_at` holds the counts among the chain's boxes at the lags 1, `lag` and twice that.
    """
    noise = sampling_noise(chain)
    weights = chain.leaving / chain.leaving.sum()
    for number, mode in enumerate(as_modes(modes.multipliers, lag)):
        multiplier, vector = modes.multipliers[number], modes.right[:, number]
        if mode.imag < 0 or abs(multiplier) <= noise or multiplier == abs(multiplier):
            continue
        # A lag may hide whole turns, which the same eigenfunction shows from row to row.
        phase, stepwise = np.angle(multiplier), lag * np.angle(_correlation(vector, counts_at[1]))
        phase += 2 * np.pi * round((stepwise - phase) / (2 * np.pi))
        turning = Mode(mode.real, mode.imag, mode.decay_rate, phase / lag)
        exact_cycle = lag == 1 and chain.cycle[0] > 1
        if (
            is_rotation(turning, noise)
            and abs(stepwise - phase) < min(abs(phase) / 2, np.pi / 2)
            and abs(phase) / lag * chain.leaving.sum() >= 2 * np.pi * LEAST_TURNS
            and (exact_cycle or _explained(vector, centres, weights) > VISIBLE)
        ):
            return Rotation(
                number + 1, mode, float(abs(phase) / lag), _diffusion(vector, lag, counts_at)
            )
    return None


def _correlation(vector: Complexes, counts: Matrix) -> complex:
    """The mean of conj(φ_j) φ_{j+s} over the counted pairs, over that of |φ|²."""
    power = np.abs(vector) ** 2
    norm = np.sqrt((counts.sum(axis=1) @ power) * (counts.sum(axis=0) @ power))
    return complex(np.vdot(vector, counts @ vector) / norm) if norm else 0j


def _explained(vector: Complexes, centres: Floats, weights: Floats) -> float:
    """The largest share of a coordinate's variance that is linear in the eigenfunction."""
    root = np.sqrt(weights)[:, None]
    target = root * (centres - weights @ centres)[:, np.ptp(centres, axis=0) > 0]
    basis = root * np.column_stack([vector.real, vector.imag])
    fitted = basis @ np.linalg.lstsq(basis, target, rcond=1e-8)[0]
    return float((np.square(fitted).sum(axis=0) / np.square(target).sum(axis=0)).max())


def _diffusion(vector: Complexes, lag: int, counts_at: dict[int, Matrix]) -> float | None:
    """D from |λ(Δ)| = b e^(−DΔ/2) at two lags, which cancels the blur b that boxes add."""
    once, twice = (abs(_correlation(vector, counts_at[s])) for s in (lag, 2 * lag))
    if not 0 < twice < min(once**1.5, once - 1e-9):
        return None
    return float(2 * np.log(once / twice) / lag)
