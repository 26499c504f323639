# /// script
# requires-python = ">=3.12"
# dependencies = ["numpy"]
# ///
"""A cosine for each row and ring in one product; then the rolls, their angle and their lifetimes.

It trusts every reading, and does not check that the rolls are states.
"""

from bisect import bisect_left
from itertools import pairwise

import numpy as np
from protocol import ARGUMENTS, answer, given

[RINGS] = ARGUMENTS
BLOCKS, STUDENT = 20, 2.093
rows = given("rows")


def correlation(single: np.ndarray, lag: int, blocks: int = 1) -> np.ndarray:
    """Of the whole record, and then without each of several blocks."""
    early, late = single[:-lag], single[lag:]
    edges = np.arange(blocks + 1) * len(single) // blocks
    parts = [(early[a:b], late[a:b]) for a, b in pairwise(edges)]
    sums = np.array([[len(x), *map(np.count_nonzero, (x, y, x & y))] for x, y in parts], float)
    total = sums.sum(axis=0, keepdims=True)
    n, x, y, both = (total if blocks == 1 else np.vstack([total, total - sums])).T
    return (n * both - x * y) / np.sqrt(x * (n - x) * y * (n - y))


def lifetimes(single: np.ndarray) -> np.ndarray:
    def first_under(level: float) -> int:
        most = 1
        while correlation(single, most)[0] >= level:
            most *= 2
        return bisect_left(range(most), True, 1, key=lambda s: correlation(single, s)[0] < level)

    early, late = first_under(0.6), first_under(0.25)
    fall = correlation(single, early, BLOCKS) / correlation(single, late, BLOCKS)
    sums = np.array(
        [(np.count_nonzero(part), len(part)) for part in np.array_split(single, BLOCKS)]
    )
    share = np.divide(*np.vstack([sums.sum(axis=0), sums.sum(axis=0) - sums]).T)
    lives = (late - early) / (np.log(fall) * [1 - share, share])
    factor = np.exp(STUDENT * np.sqrt((BLOCKS - 1) * np.log(lives[:, 1:]).var(axis=1)))
    return np.column_stack([lives[:, 0], lives[:, 0] / factor, lives[:, 0] * factor])


def fit() -> dict:
    readings = rows.reshape(-1, rows.shape[1] // RINGS)
    azimuth = np.linspace(0, 2 * np.pi, readings.shape[1], endpoint=False)
    design = np.column_stack([np.ones(len(azimuth)), np.cos(azimuth), np.sin(azimuth)])
    level, a, b = (np.linalg.pinv(design) @ readings.T).reshape(3, -1, RINGS)
    wave = a + 1j * b
    amplitude, top, bottom = np.abs(wave), wave[:, 0], wave[:, -1]
    total = np.vdot(rows, rows) - len(azimuth) * np.vdot(level, level)
    explained = len(azimuth) / 2 * np.vdot(amplitude, amplitude) / total

    first, last, inner = amplitude[:, 0], amplitude[:, -1], (top * bottom.conj()).real
    strong = (first > 0.15 * first.mean()) & (last > 0.15 * last.mean())
    state = np.where(strong & (np.abs(inner) > 0.5 * first * last), inner < 0, np.int8(2))
    roll, single = wave @ np.ones(RINGS), state == 0
    size, blend = np.abs(roll), np.abs(top - bottom) - np.abs(top + bottom)
    trusted = single & (size > np.median(size[single]) / 2)
    middle = (np.median(blend[single]) + np.median(blend[state == 1])) / 2
    return {
        "level": level,
        "amplitude": amplitude,
        "angle": np.arctan2(b, a),
        "explained": explained,
        "state": state,
        "roll_angle": np.where(trusted, np.angle(roll), np.nan),
        "lifetimes": lifetimes(blend < middle),
    }


answer(fit)
