# /// script
# requires-python = ">=3.12"
# dependencies = ["faiss-cpu", "scikit-learn", "scipy"]
# ///
"""The MAO matrix by one library's distance matrix or tree, with the noise floors on its diagonal.

A tree may query only every `stride`-th row, and then scales the time that its queries took.
"""

import time
from itertools import combinations_with_replacement

import numpy as np
from protocol import ARGUMENTS, answer, given

method, count, stride = ARGUMENTS
runs, weights = [given(f"run{number}") for number in range(count)], given("weights")

if method == "faiss":
    from faiss import pairwise_distances as squared_distances
elif method == "scikit-learn":
    from sklearn.metrics import euclidean_distances

    def squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return euclidean_distances(a, b, squared=True)
else:
    from scipy.spatial import KDTree


def by_matrix(a: np.ndarray, b: np.ndarray) -> float:
    squares = squared_distances(a, b)
    if a is b:
        rows = np.arange(len(a))
        squares[np.abs(rows[:, None] - rows) <= len(a) // 10] = np.inf
    return np.mean([np.sqrt(squares.min(axis).clip(0)).mean(dtype=float) for axis in (0, 1)])


def by_tree(a: "KDTree", b: "KDTree") -> float:
    if a is not b:
        ways = (a, b), (b, a)
        return np.mean([to.query(own.data[::stride], workers=-1)[0].mean() for own, to in ways])
    # The tree cannot pass over neighbours in time, so ask for more until one is far enough.
    rows, total, k = np.arange(a.n)[::stride], 0.0, 2
    queries = len(rows)
    while len(rows):
        distances, found = a.query(a.data[rows], min(k, a.n), workers=-1)
        nearest = np.where(np.abs(found - rows[:, None]) > a.n // 10, distances, np.inf).min(axis=1)
        rows, total, k = rows[np.isinf(nearest)], total + nearest[nearest < np.inf].sum(), 4 * k
    return total / queries


def compare() -> dict:
    started = time.perf_counter()
    mean, roots = runs[0].mean(axis=0), np.sqrt(weights).astype(runs[0].dtype)
    points = [(run - mean) * roots for run in runs]
    if method == "SciPy k-d tree":
        points, between = [KDTree(run) for run in points], by_tree
    else:
        between = by_matrix
        if method == "faiss":
            points = [run.astype(np.float32, copy=False) for run in points]
    prepared = time.perf_counter()
    distance = np.zeros((count, count))
    for a, b in combinations_with_replacement(range(count), 2):
        distance[a, b] = distance[b, a] = between(points[a], points[b])
    searching = stride * (time.perf_counter() - prepared)
    return {"distance": distance, "searching": searching, "seconds": prepared - started + searching}


answer(compare)
