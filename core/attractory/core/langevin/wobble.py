"""Takes out the unevenness of an angle that runs fast and slow within every turn.

That is what a limit cycle does when it is not seen as a circle. The variance of its displacement
rises as t² and then stops, which must not pass for damping and diffusion.
"""

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.langevin.angle import sampled_starts
from attractory.core.langevin.track import Track

HARMONICS = 6
LEAST_TURNS = 3
PROBES = 512
TABLE = 4096


def steadied(track: Track) -> Floats | None:
    """θ + f(θ), with the periodic f that makes it run most evenly; None if θ already does."""
    drift, angle = abs(track.moved.drifts[0]), track.even_angle
    turns = drift * track.step_count / (2 * np.pi)
    if turns < LEAST_TURNS:
        return None
    lag = max(round(1 / drift), 1)
    starts = sampled_starts(track.gated, lag)
    starts = starts[:: len(starts) // PROBES + 1]
    if len(starts) < 8 * HARMONICS:
        return None
    moves = angle[starts + lag] - angle[starts]
    moves -= moves.mean()
    shapes = _harmonics(angle[starts + lag]) - _harmonics(angle[starts])
    shapes -= shapes.mean(axis=0)
    weights = np.linalg.lstsq(shapes.T @ shapes, -shapes.T @ moves, rcond=1e-9)[0]
    # Over few turns, the harmonics also explain a good part of a random walk.
    chance = min(2 * HARMONICS / min(np.pi * turns, len(starts)), 0.8)
    evens_out = np.var(moves + shapes @ weights) < 0.75 * (1 - chance) * np.var(moves)
    if not (evens_out or _catches_up(track, round(2 * np.pi / drift), np.var(moves))):
        return None
    circle = np.linspace(0, 2 * np.pi, TABLE + 1)
    return np.asarray(angle + np.interp(angle % (2 * np.pi), circle, _harmonics(circle) @ weights))


def _catches_up(track: Track, period: int, within: float) -> bool:
    """Whether the angle strays less over a whole turn than `within` one, as no diffusion does."""
    starts, angle = sampled_starts(track.gated, period), track.even_angle
    return len(starts) >= 8 * HARMONICS and bool(
        np.var(angle[starts + period] - angle[starts]) < within
    )


def _harmonics(angle: Floats) -> Floats:
    """cos nθ and sin nθ, as (rows, 2 · HARMONICS)."""
    turn = np.exp(1j * angle)[:, None]
    return np.cumprod(np.broadcast_to(turn, (len(angle), HARMONICS)), axis=1).view(np.float64)
