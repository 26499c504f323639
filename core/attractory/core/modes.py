"""From the multipliers of a linear map over a lag to rates of decay and rotation."""

from collections.abc import Iterable

import numpy as np

from attractory.core.arrays import Complexes, Floats
from attractory.core.results import Caveat, Mode

NEAR_PI = 0.9 * np.pi


def rates(multipliers: Complexes, lag_time: float) -> Complexes:
    """κ = Log λ / Δ. A negative λ turns by +π, and λ = 0 decays as fast as floats can say."""
    modulus = np.maximum(np.abs(multipliers), np.finfo(float).tiny)
    phase = np.arctan2(multipliers.imag + 0.0, multipliers.real)
    return np.asarray(np.log(modulus) / lag_time + 1j * (phase / lag_time))


def as_modes(multipliers: Complexes, lag_time: float) -> tuple[Mode, ...]:
    return tuple(
        Mode(float(value.real), float(value.imag), float(-rate.real), float(rate.imag))
        for value, rate in zip(multipliers, rates(multipliers, lag_time), strict=True)
    )


def whole_pairs(multipliers: Complexes, count: int) -> int:
    """`count`, or one more where that keeps a conjugate pair together."""
    return count + int(0 < count < len(multipliers) and multipliers[count - 1].imag > 0)


def unwrapped[P: (float, Floats)](phase: P, expected: P) -> P:
    """The phase, with the whole turns that bring it nearest to the one expected."""
    return phase + 2 * np.pi * ((expected - phase + np.pi) // (2 * np.pi))


def is_rotation(mode: Mode, noise: float) -> bool:
    """Whether the mode turns faster than it decays, with |λ| above the sampling `noise`."""
    modulus = abs(complex(mode.real, mode.imag))
    return abs(mode.angular_frequency) > abs(mode.decay_rate) and modulus > noise


def aliasing(modes: Iterable[Mode], lag: int, phase_per_row: float = 0.0) -> tuple[Caveat, ...]:
    """A warning if one of these modes turns by nearly π over the lag, or the data by more."""
    phases = [abs(np.arctan2(mode.imag, mode.real)) for mode in modes]
    if lag * abs(phase_per_row) <= np.pi and max(phases, default=0.0) < NEAR_PI:
        return ()
    remedy = "use a smaller lag" if lag > 1 else "sample faster"
    message = (
        f"The signal turns by about half a cycle or more in a lag of {lag:,} row(s), so its "
        f"frequency may be aliased; {remedy}."
    )
    return (Caveat("aliasing", message),)
