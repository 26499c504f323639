"""Sets of boxes from eigenvectors: the sign of one, or the corners of several."""

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.errors import InputError
from attractory.core.results import Caveat
from attractory.core.timeline import MISSING, Timeline
from attractory.core.transition.boxes import Cover
from attractory.core.transition.candidates import GAP
from attractory.core.transition.chain import Chain
from attractory.core.transition.spectrum import Spectrum, reversible_modes
from attractory.core.transition.states import States, checked, one_state

CORE = 0.75


def first_real_mode(modes: Spectrum) -> int | None:
    """The number, from 1, of the first mode with a real, positive eigenvalue."""
    real = np.flatnonzero((modes.multipliers.imag == 0) & (modes.multipliers.real > 0))
    return int(real[0]) + 1 if len(real) else None


def split_by_sign(modes: Spectrum, number: int | None, boxes: Cover, timeline: Timeline) -> States:
    """Koltai and Weiss's two sets: where a real right eigenvector is positive, and where not."""
    if number is None:
        return one_state(timeline, "no mode has a real, positive eigenvalue")
    if number > len(modes.multipliers) or modes.multipliers[number - 1].imag:
        real = ", ".join(str(n + 1) for n in np.flatnonzero(modes.multipliers.imag == 0))
        raise InputError(
            "bad_parameter",
            f"split_mode must be the number of a real mode, and {number} is not; "
            f"the real ones are: {real or 'none'}.",
        )
    vector = modes.right[:, number - 1].real
    positive = vector > 0
    sides = np.array([positive, ~positive]) * modes.stationary
    high, low = sides @ vector / sides.sum(axis=1)
    return _of_boxes(
        positive.astype(np.int8), (vector > low / 2) & (vector < high / 2), boxes, timeline, 2
    )


def several_sets(
    chain: Chain, sets: int, boxes: Cover, timeline: Timeline
) -> tuple[States, tuple[Caveat, ...]]:
    """Almost-invariant sets, by k-means on the sets − 1 slowest modes of C + Cᵀ."""
    if sets > len(chain):
        raise InputError(
            "bad_parameter",
            f"{sets} sets need as many connected boxes, and there are {len(chain)}; "
            "ask for fewer sets or more boxes.",
        )
    values, modes = reversible_modes(chain, sets)
    points = modes[:, : sets - 1]
    nearest, centres = _clustered(points, chain.leaving / chain.leaving.sum(), sets)
    corners = np.column_stack([np.ones(sets), centres])
    membership = np.column_stack([np.ones(len(points)), points]) @ np.linalg.pinv(corners)
    between = membership[np.arange(len(points)), nearest] < CORE
    states = _of_boxes(nearest.astype(np.int8), between, boxes, timeline, sets)
    if states.objection or len(values) < sets or abs(values[-2]) ** GAP > values[-1]:
        return states, ()
    message = (
        f"No gap in the time scales singles out {sets} sets, so they cut up a continuum and their "
        "lifetimes depend on where the cuts fall; try another number of sets."
    )
    return states, (Caveat("sets_not_distinct", message),)


def _clustered(points: Floats, weights: Floats, sets: int) -> tuple[np.ndarray, Floats]:
    """The best of several weighted k-means++ runs: each point's cluster, and the centres."""
    random = np.random.default_rng(0)
    runs = []
    for _ in range(10):
        centres = points[[random.choice(len(points), p=weights)]]
        while len(centres) < sets:
            odds = weights * (_squared_distances(points, centres).min(axis=1) + 1e-300)
            centres = np.vstack([centres, points[random.choice(len(points), p=odds / odds.sum())]])
        for _ in range(100):
            squares = _squared_distances(points, centres)
            members = (squares.argmin(axis=1) == np.arange(sets)[:, None]) * weights
            moved = members @ points / np.maximum(members.sum(axis=1), 1e-300)[:, None]
            if np.array_equal(moved, centres):
                break
            centres = moved
        runs.append((weights @ squares.min(axis=1), squares.argmin(axis=1), centres))
    return min(runs, key=lambda run: run[0])[1:]


def _squared_distances(points: Floats, centres: Floats) -> Floats:
    return np.asarray(np.square(points[:, None] - centres).sum(axis=2))


def _of_boxes(
    state: np.ndarray, between: np.ndarray, boxes: Cover, timeline: Timeline, sets: int
) -> States:
    covered = timeline.without(boxes.box == MISSING)
    return checked(boxes.per_row(state, MISSING), boxes.per_row(between, False), covered, sets)
