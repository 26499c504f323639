"""Noise with a memory."""

import numpy as np
import scipy

from attractory.core.arrays import Floats


def relaxed(drive: Floats, keep: float) -> Floats:
    """x_j = keep · x_{j−1} + drive_j along the first axis, from x_0 = drive_0."""
    return np.asarray(scipy.signal.lfilter([1.0], [1.0, -keep], drive, axis=0))


def remembering_noise(
    random: np.random.Generator, shape: tuple[int, ...], dt: float, memory: float
) -> Floats:
    """A stationary Ornstein-Uhlenbeck process of unit variance along the first axis."""
    keep = np.exp(-dt / memory)
    kicks = random.standard_normal(shape)
    kicks[1:] *= np.sqrt(1 - keep**2)
    return relaxed(kicks, keep)
