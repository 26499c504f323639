"""What the unknown memory of the sensor's noise leaves open about D and γ.

Noise that forgets at the rate λ makes V = D (t − f(γ)) + N f(λ) + c, with f(k) = (1 − e^(−kt)) / k.
Near λ = γ a change of λ looks just like one of γ, so even a long record fits a range of both.
Lags, times and rates are in rows.
"""

from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.langevin.curve import Weighted

# log (λ / γ). Slower noise hardly shows in γ, and faster noise is part of c.
RATIOS = np.log(2) * np.arange(-1.5, 4.1, 0.25)
# No rate shows if this many of its times fit in the shortest lag.
FORGOTTEN = 6.0
STEPS, LONGEST_STEP, SETTLED = 4, 0.5, 0.05
# The χ² within which a memory fits as well as the best one, at 95%.
PLAUSIBLE = 3.84


@dataclass(frozen=True)
class Averaged:
    """`logs` are log D and log γ, as (2, replicas), and `variance` is their curve.

    `shifts` lead from the whole record's two to those of each plausible memory, as (2, memories).
    """

    logs: Floats
    shifts: Floats
    variance: Floats


def over_memories(near: Weighted, damping: float) -> Averaged | None:
    """Fit at each λ by Gauss-Newton steps from this γ, and average the fits by their likelihood.

    The last step also gives the replicas. The prior on log (λ / γ) is the standard normal.
    """
    t, measured = near.moved.lags, near.whiten @ near.moved.variances.T
    fastest = FORGOTTEN / t[0]
    ratios = RATIOS[damping * np.exp(RATIOS) <= fastest]
    dampings = np.full((len(ratios), 1), damping)
    shapes = np.ones((len(ratios), 4, len(t)))
    shapes[:, 2] = np.expm1(-damping * np.outer(np.exp(ratios), t))
    for _ in range(STEPS):
        relaxed = np.expm1(-dampings * t)
        shapes[:, 0] = t + relaxed / dampings
        shapes[:, 1] = -relaxed / dampings - t * (1 + relaxed)
        design = shapes @ near.whiten.T
        inverse = np.linalg.inv(design @ design.mT) @ design
        whole = inverse @ measured[:, 0]
        step = whole[:, 1:2] / whole[:, :1]
        dampings = np.minimum(dampings * np.exp(step.clip(-LONGEST_STEP, LONGEST_STEP)), fastest)
        if np.abs(step).max() < SETTLED:
            break
    found = (whole[:, 0] > 0) & (np.abs(step[:, 0]) < SETTLED)
    if not found.any():
        return None
    diffusions, curves = whole[found, :1], np.vecmat(whole, shapes)[found]
    misfits = np.square(curves @ near.whiten.T - measured[:, 0]).sum(axis=1)
    misfits -= misfits.min()
    weights = np.exp(-(misfits + ratios[found] ** 2) / 2)
    weights /= weights.sum()
    changes = inverse[found, :2].swapaxes(0, 1) @ (measured - measured[:, :1]) / diffusions
    logs = np.log([diffusions, dampings[found]]) + changes
    mean = weights @ logs
    return Averaged(mean, logs[:, misfits < PLAUSIBLE, 0] - mean[:, :1], weights @ curves)
