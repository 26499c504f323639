"""The rank, lag and delays that the data asks for."""

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.dmd.subspace import MOST_RANK, Subspace
from attractory.core.linear.pairs import (
    Features,
    moments,
    rows_with,
    sampled,
    shifted,
    whitening,
    width_of,
)
from attractory.core.timeline import Timeline

SAMPLE_ROWS = 4096
FALSE_ALARM = 1e-4
EXACT = 1e-10
ALIKE = 0.9
DELAYS = (0, 1, 3, 7, 15, 31)
MOST_STACKED = 48
WORTH_DELAYS = 0.15


def is_exact(features: Features, timeline: Timeline, center: bool) -> bool:
    """Whether a linear map takes each row to the next, with pairs to spare."""
    rows, size = rows_with(timeline, future=1), width_of(features)
    if len(rows) <= size + center:
        return False
    rows = sampled(rows, 256 + 2 * size)
    covariance = moments(rows, features, shifted(features, 1)).about_mean(center)[1]
    now, later = slice(size), slice(size, None)
    white = whitening(covariance[later, later])
    explained = white.T @ covariance[later, now] @ whitening(covariance[now, now])
    return bool(np.square(explained).sum() > (1 - EXACT) * white.shape[1])


def signal_rank(pod: Subspace, timeline: Timeline, center: bool) -> int:
    """How many directions stand above the noise: 0 for white noise.

    A direction counts if its size is above the noise floor and its own past predicts it.
    """
    most = min(pod.size, MOST_RANK)
    if is_exact(lambda rows: pod.coefficients(rows, most), timeline, center):
        return most
    rows = sampled(rows_with(timeline, future=2), SAMPLE_ROWS)
    shape = int(np.count_nonzero(timeline.present)), len(pod.mean)
    most = min(most, _above_floor(pod.variances, min(shape) / max(shape)), max(len(rows) // 3, 2))
    if len(rows) < 5:
        return 0
    histories = np.stack([pod.coefficients(rows + shift, most).T for shift in range(3)], axis=1)
    histories -= center * histories.mean(axis=2, keepdims=True)
    products = histories @ histories.mT
    towards = products[:, :2, 2]
    explained = np.vecdot(towards, np.matvec(np.linalg.pinv(products[:, :2, :2]), towards))
    # For white noise the unexplained share u has P(U < u) = u^((n − 3) / 2).
    chance = (FALSE_ALARM / most) ** (2 / (len(rows) - 3))
    predictable = np.flatnonzero(explained > (1 - chance) * products[:, 2, 2])
    return int(predictable.max(initial=-1)) + 1


def _above_floor(variances: Floats, aspect: float) -> int:
    """Gavish and Donoho's threshold, repeated on what falls under it in case that holds signal.

    Among a few directions, or equal ones, there is no floor to be seen, and all count.
    """
    factor = np.polyval([0.56, -0.95, 1.82, 1.43], aspect) ** 2
    above = 0
    while len(variances) - above >= 8:
        more = int(np.sum(variances[above:] > factor * np.median(variances[above:])))
        if not more:
            return above or len(variances)
        above += more
    return len(variances)


def default_lag(features: Features, timeline: Timeline) -> int:
    """The longest lag over which rows stay nearly as alike as neighbours are."""

    def likeness(lag: int) -> float:
        rows = rows_with(timeline, future=lag)
        if 2 * len(rows) < present:
            return -np.inf
        rows = sampled(rows, SAMPLE_ROWS)
        now, later = features(rows) - mean, features(rows + lag) - mean
        return float(np.vdot(now, later) / (np.linalg.norm(now) * np.linalg.norm(later) or 1.0))

    present, lag = int(np.count_nonzero(timeline.present)), 1
    mean = features(sampled(rows_with(timeline), SAMPLE_ROWS)).mean(axis=0)
    enough = ALIKE * likeness(1)
    while enough > 0.1 and 100 * lag <= present and likeness(lag + max(lag // 2, 1)) >= enough:
        lag += max(lag // 2, 1)
    return lag


def default_delays(features: Features, timeline: Timeline, lag: int, center: bool) -> int:
    """The delays with which rows are best predicted, or none if they would gain little.

    A standing wave needs one, as a single row does not show which way it is swinging. In noise it
    needs many, or its frequency is biased.
    """
    size, pairs = width_of(features), len(rows_with(timeline, future=lag))
    rows: Ints = np.arange(0)
    for most in reversed(DELAYS[1:]):
        if most == 1 or size * (most + 1) <= MOST_STACKED:
            rows = rows_with(timeline, past=most * lag, future=lag)
            unknowns = size * (most + 1)
            if len(rows) >= (2 * unknowns if most == 1 else max(8 * unknowns, 0.8 * pairs)):
                break
    else:
        return 0
    found = moments(
        sampled(rows, SAMPLE_ROWS), shifted(features, *range(lag, -most * lag - 1, -lag))
    )
    covariance = found.about_mean(center)[1]
    variance = np.trace(covariance[:size, :size])
    errors = []
    for delays in DELAYS[: DELAYS.index(most) + 1]:
        past = slice(size, size * (delays + 2))
        explained = covariance[:size, past] @ whitening(covariance[past, past])
        error = max(variance - np.square(explained).sum(), 1e-8 * variance)
        unknowns = size * (delays + 1)
        # Akaike's final prediction error: what the fit would give on rows it has not seen.
        errors.append(error * (found.count + unknowns) / (found.count - unknowns))
    if errors[0] - min(errors) < WORTH_DELAYS * min(errors[0], abs(variance - errors[0])):
        return 0
    return DELAYS[int(np.argmin(errors))]
