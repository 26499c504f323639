"""Takes out the unevenness of an angle that runs fast and slow within every turn.

That is what a ring does to an angle when it is not seen as a circle. The unevenness adds a
variance that rises with the lag and then stops, which must not pass for damping and diffusion.
"""

from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.langevin.track import Track

HARMONICS = 6
LEAST_TURNS = 3
PROBES, LEAST_PROBES = 1024, 48
TABLE = 4096
WORTHWHILE = 0.93
# In rad²: the mean square of the moves that are probed, and the most that a limit cycle strays.
PROBED, COHERENT = 0.25, 1.0


@dataclass(frozen=True)
class Steadied:
    """On a `cycle`, what is left of the wobble still outweighs diffusion within one turn."""

    angle: Floats
    cycle: bool


def steadied(track: Track) -> Steadied | None:
    """θ + f(θ), with the periodic f that makes it run most evenly; None if θ already does."""
    over_a_turn = _strays_over_a_turn(track)
    cycle = over_a_turn < COHERENT
    if not cycle and track.even_radius is None:
        return None  # a measured angle is not distorted
    moved = track.moved
    near = moved.lags[moved.variance + moved.mean**2 < PROBED]
    start, end = _probes(track, int(near.max(initial=1)))
    if len(start) < LEAST_PROBES or not (cycle or track.goes_round):
        return None
    moves = end - start - np.mean(end - start)
    shapes = _harmonics(end) - _harmonics(start)

    def best(rows: slice) -> Floats:
        return np.linalg.lstsq(shapes[rows].T @ shapes[rows], -moves[rows] @ shapes[rows], 1e-9)[0]

    # Harmonics also fit a few turns of a random walk, so each half is tried on the other.
    early, late = slice(len(moves) // 2), slice(len(moves) // 2, None)
    left = moves + np.concatenate([shapes[early] @ best(late), shapes[late] @ best(early)])
    if np.var(left) < WORTHWHILE * np.var(moves):
        circle, angle = np.linspace(0, 2 * np.pi, TABLE + 1), track.even_angle
        f = np.interp(angle % (2 * np.pi), circle, _harmonics(circle) @ best(slice(None)))
        return Steadied(angle + f, cycle)
    # An angle that doubles back has no such f, but no diffusion strays less over a longer lag.
    return Steadied(track.even_angle, cycle=True) if over_a_turn < np.var(moves) / 2 else None


def _strays_over_a_turn(track: Track) -> float:
    """Var[Δθ] over the mean period; infinite unless most rows lie in stretches that long."""
    drift = abs(track.moved.drifts[0])
    if drift * track.step_count < 2 * np.pi * LEAST_TURNS:
        return np.inf
    period = max(round(2 * np.pi / drift), 1)
    if track.moved.pairs_at(np.array(period)) < track.step_count / 2:
        return np.inf
    start, end = _probes(track, period)
    return float(np.var(end - start))


def _probes(track: Track, lag: int) -> tuple[Floats, Floats]:
    """The angle at both ends of some pairs, in order of time."""
    start, end = track.pairs(lag)
    some = slice(None, None, len(start) // PROBES + 1)
    return start[some], end[some]


def _harmonics(angle: Floats) -> Floats:
    """cos nθ and sin nθ, as (rows, 2 · HARMONICS)."""
    turn = np.exp(1j * angle)[:, None]
    return np.cumprod(np.broadcast_to(turn, (len(angle), HARMONICS)), axis=1).view(np.float64)
