"""Mean distances from each run's snapshots to the nearest snapshot of each run."""

import numpy as np

from attractory.core.arrays import Bools, Floats
from attractory.core.overlap.pool import Pool
from attractory.core.overlap.screening import screened_nearest
from attractory.core.threads import in_parallel

WIDEST_FOR_TREES = 16
FLOOR_WINDOW = 10


def directed_distances(pool: Pool, wanted: Bools) -> Floats:
    """D(A→B) = mean over a of min over b of d(a, b), for the symmetric `wanted` pairs of runs.

    The diagonal holds f(A), whose minimum is over |j − i| > m/10; it is infinite for one snapshot.
    """
    lengths = np.diff(pool.starts)
    windows = lengths // FLOOR_WINDOW
    if pool.width <= WIDEST_FOR_TREES:
        return _through_trees(pool, wanted, windows.tolist())
    nearest = np.sqrt(screened_nearest(pool, wanted, windows))
    return np.asarray(np.add.reduceat(nearest, pool.starts[:-1], axis=1).T / lengths[:, None])


def _through_trees(pool: Pool, wanted: Bools, windows: list[int]) -> Floats:
    from attractory.core.overlap import tree_kernels

    def build(run: int) -> tuple[Floats, Floats]:
        points = pool.run(run).load()
        return tree_kernels.build(np.column_stack([points, np.arange(len(points))]))

    def mean_nearest(pair: list[int]) -> float:
        a, b = pair
        squares = np.empty(len(pool.rows[a]))
        tree_kernels.search(trees[a][0], *trees[b], windows[a] if a == b else -1, squares)
        return float(np.sqrt(squares).mean())

    trees = in_parallel(build, range(len(pool.runs)))
    directed = np.full(wanted.shape, np.inf)
    pairs = np.argwhere(wanted).tolist()
    directed[wanted] = in_parallel(mean_nearest, pairs, "Finding nearest snapshots")
    return directed
