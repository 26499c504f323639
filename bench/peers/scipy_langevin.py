# /// script
# requires-python = ">=3.12"
# dependencies = ["numpy", "scipy"]
# ///
"""The Langevin fit with NumPy and SciPy's `curve_fit`, and a jackknife over 20 blocks.

It is told which lags to use. For a plane it also gates the angle, finds the spectrum's peak, fits
the ungated angle and measures the radius's variance. With further columns it first splits the rows
into two states, and finds the outer one's plane.
"""

import numpy as np
from protocol import ARGUMENTS, answer, given
from scipy import optimize, signal
from scipy.cluster import vq

Array = np.ndarray
BLOCKS = 20
values, segment, lags = given("values"), given("segment"), np.array(ARGUMENTS)


def moments(x: Array, run: Array) -> tuple[Array, Array]:
    """The drift and the variances at each lag: for all rows, and then without each block."""
    edges, sums = np.arange(BLOCKS) * (len(x) - lags[-1]) // BLOCKS, []
    for lag in lags:
        paired = run[lag:] == run[:-lag]
        moves = (x[lag:] - x[:-lag]) * paired
        sums.append(
            [np.add.reduceat(each, edges, dtype=float) for each in (paired, moves, moves**2)]
        )
    total = np.sum(sums, axis=2, keepdims=True)
    count, first, second = np.concatenate([total, total - sums], axis=2).transpose(1, 2, 0)
    mean = first / count
    return mean[:, 0] / lags[0], second / count - mean**2


def curve(t: Array, diffusion: float, bend: float, damping: float, offset: float) -> Array:
    return diffusion * t + bend * np.expm1(-damping * t) + offset


def slopes(t: Array, _: float, bend: float, damping: float, __: float) -> Array:
    fading = np.exp(-damping * t)
    return np.column_stack([t, fading - 1, -bend * t * fading, np.ones(len(t))])


def fit(variance: Array, start: Array | None = None) -> Array:
    if start is None:
        start = np.array([variance[-1] / lags[-1], variance[-1] / 10, 10 / lags[-1], 0])
    return optimize.curve_fit(curve, lags, variance, start, variance * lags**0.5, jac=slopes)[0]


def ring(rows: Array) -> Array:
    if rows.shape[1] == 2:
        return rows
    radius = np.linalg.norm(rows, axis=1)
    state = vq.kmeans2(radius, np.quantile(radius, [0.05, 0.95]), minit="matrix")[1]
    return rows @ np.linalg.eigh(np.cov(rows[state == 1].T))[1][:, -2:]


def langevin() -> dict[str, Array]:
    angle, run, more = values, segment, {}
    if values.ndim == 2:
        centred = ring(values - values.mean(axis=0)) @ [1, 1j]
        angle, radius = np.angle(centred), np.abs(centred)
        near = radius < np.median(radius) / 2
        run = segment + np.cumsum(near | np.roll(near, 1))
        more["peak"] = signal.periodogram(centred, window="hann", return_onesided=False)[1].argmax()
        more["radius"] = moments(radius, segment)[1]
    angle = np.unwrap(angle)
    if values.ndim == 2:
        more["ungated"] = fit(moments(angle, segment)[1][0])
    drifts, variances = moments(angle, run)
    whole = fit(variances[0])
    left_out = np.column_stack([drifts[1:], [fit(each, whole) for each in variances[1:]]])
    errors = np.sqrt((BLOCKS - 1) * left_out.var(axis=0))
    return {"drift": drifts[0], "diffusion": whole[0], "errors": errors, **more}


answer(langevin)
