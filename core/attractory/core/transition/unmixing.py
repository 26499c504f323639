"""The plane in which one state is a ring round the other, where ξ2 and ξ3 do not show it."""

from collections.abc import Sequence

import numpy as np

from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.results import Caveat
from attractory.core.timeline import Timeline
from attractory.core.transition.boxes import sample_rows

# The given plane stays if it holds this much of what the best one holds of the outer state.
HOLDS = 0.9
SMALLER, LOPSIDED, LEAST_RING = 0.5, 0.7, 16

RING_AXES = ("ring axis 1", "ring axis 2")
UNMIXED = Caveat(
    "plane_unmixed",
    "The two states are mixed in ξ2 and ξ3, so the two combinations of ξ2 to ξ5 in which the "
    "outer state is a ring round the inner one were used instead.",
)


def further_than(numbers: Sequence[int], embedding: Floats) -> Floats | None:
    """ξ4 and ξ5 of an embedding, to go with the chosen coordinates if those are ξ2 and ξ3."""
    return embedding[:, 2:4] if tuple(numbers) == (2, 3) and embedding.shape[1] > 2 else None


def unmixed(
    plane: Floats, further: Floats | None, state: Ints, timeline: Timeline
) -> Floats | None:
    """The outer state's two principal axes among all the coordinates, if the plane misses them.

    A ring that holds few rows is no slower than what goes on in its crowded core, so an
    embedding's leading coordinates are any mixture of the two. The result turns as `plane` does.
    """
    if further is None or plane.shape[1] != 2:
        return None
    some = sample_rows(timeline)
    sample, labels = np.hstack([plane[some], further[some]]), state[some]
    groups = [sample[labels == number] for number in (0, 1)]
    if min(map(len, groups)) < LEAST_RING:
        return None
    inner, outer = sorted((np.cov(group.T) for group in groups), key=np.trace)
    variances, axes = np.linalg.eigh(outer)
    if np.trace(outer[:2, :2]) >= HOLDS * variances[-2:].sum():
        return None
    # Of all the frames in that plane, the nearest to the given one.
    left, _, right = np.linalg.svd(axes[:2, -2:].T)
    frame = axes[:, -2:] @ left @ right
    # The ring must stand out in every direction, which a line cut into pieces does not.
    stands_out = np.linalg.eigvalsh(frame.T @ (SMALLER**2 * outer - inner) @ frame)[0] > 0
    if not (stands_out and core_and_ring(sample @ frame, labels)):
        return None
    return np.asarray(plane @ frame[:2] + further @ frame[2:])


def core_and_ring(sample: Floats, states: Ints) -> tuple[Bools, Bools] | None:
    """The rows of the tightest state and of the widest, if that one lies all around it."""
    groups = [states == state for state in np.unique(states[states >= 0])]
    if len(groups) < 2:
        return None
    middles = [np.median(sample[group], axis=0) for group in groups]
    sizes = [np.median(np.hypot(*(sample[g] - m).T)) for g, m in zip(groups, middles, strict=True)]
    core, ring = int(np.argmin(sizes)), int(np.argmax(sizes))
    x, y = (sample[groups[ring]] - middles[core]).T
    surrounds = abs(np.exp(1j * np.arctan2(y, x)).mean()) < LOPSIDED
    nested = surrounds and sizes[core] < SMALLER * sizes[ring] and len(x) >= LEAST_RING
    return (groups[core], groups[ring]) if nested else None
