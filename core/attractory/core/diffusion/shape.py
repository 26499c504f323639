"""What the spectrum and the coordinates say about the shape of the state space."""

from typing import Literal

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.indexing import spread_out

type Shape = Literal["disc", "circle", "neither"]

# The order n and the zero j′ of J′_n, for a disc's eigenfunctions J_n(j′r) cos nφ or sin nφ.
DISC_MODES = (
    *[(1, 1.8411837813)] * 2,
    *[(2, 3.0542369282)] * 2,
    (0, 3.8317059702),
    *[(3, 4.2011889412)] * 2,
)
DISC_RATIOS = np.array([(zero / DISC_MODES[0][1]) ** 2 for _, zero in DISC_MODES])
CIRCLE_RATIOS = np.array([1.0, 1, 4, 4, 9, 9, 16])
ALIKE = 1.2
# Rounding blurs eigenvalues that are nearer than this to 0 or 1.
RESOLVED = 1e-11
SAMPLE = 1_000
PROBES = 64
# Among more directions than this, the sample has no near neighbours to regress on.
MOST_DIRECTIONS = 5
MOST_NEIGHBOURS = 20
MOST_UNEXPLAINED = 0.1


def disc_ratios(eigenvalues: Floats) -> Floats | None:
    """ln Λ_k / mean(ln Λ_2, ln Λ_3) for the resolved k of 2…8, given Λ from Λ_2."""
    values = eigenvalues[: len(DISC_MODES)]
    values = values[values > RESOLVED]
    if len(values) < 2 or values[0] > 1 - RESOLVED:
        return None
    return np.asarray(np.log(values) / np.log(values[:2]).mean())


def likeness(ratios: Floats | None) -> Shape:
    """The shape whose seven ratios these all match within 20%."""
    shapes: dict[Shape, Floats] = {"disc": DISC_RATIOS, "circle": CIRCLE_RATIOS}
    if ratios is not None and len(ratios) == len(DISC_MODES):
        for name, ideal in shapes.items():
            if np.abs(np.log(ratios / ideal)).max() < np.log(ALIKE):
                return name
    return "neither"


def harmonics(vectors: Floats, weights: Floats) -> tuple[int, ...]:
    """The k of each Ξ_k that is only a function of earlier ones, given the columns from k = 2.

    Such a column is predicted, to a tenth of its variance, by local linear regression on the
    earlier columns that are not harmonics themselves. The probes are drawn by the `weights` q^−α,
    so that the thin side of a ring counts as much as the crowded one.
    """
    some = spread_out(len(vectors), SAMPLE)
    sample, mass = vectors[some], np.cumsum(weights[some])
    probes = np.searchsorted(mass, mass[-1] * spread_out(SAMPLE, PROBES) / SAMPLE)
    squared = np.zeros((len(probes), len(sample)), np.float32)
    squared[np.arange(len(probes)), probes] = np.inf
    unexplained: Floats = np.ones(sample.shape[1])
    independent, found = [], []
    for column in range(sample.shape[1]):
        if unexplained[column] < MOST_UNEXPLAINED:
            found.append(column + 2)
            continue
        independent.append(column)
        neighbours = max(min(len(sample) // 30, MOST_NEIGHBOURS), 2 * len(independent) + 2)
        if neighbours >= len(sample) - 1 or len(independent) > MOST_DIRECTIONS:
            continue
        along = sample[:, column].astype(np.float32)
        squared += np.square(along[probes, None] - along)
        near = sample[np.argpartition(squared, neighbours, axis=1)[:, :neighbours]]
        unexplained = _unexplained(sample[probes], near, independent)
    return tuple(found)


def _unexplained(probes: Floats, near: Floats, by: list[int]) -> Floats:
    """Each column's share of variance left by a plane through each probe's `near` points."""
    middle = near.mean(axis=1, keepdims=True)
    around, own = near - middle, probes[:, None] - middle
    moments = around[..., by].mT @ around
    gram = moments[..., by]
    ridge = 1e-3 * np.trace(gram, axis1=1, axis2=2)[:, None, None] + 1e-30
    slopes = np.linalg.solve(gram + ridge * np.eye(len(by)), moments)
    errors = np.square(own - own[..., by] @ slopes)[:, 0].mean(axis=0)
    return np.asarray(errors / (probes.var(axis=0) + 1e-30))
