# /// script
# requires-python = ">=3.12"
# dependencies = ["faiss-cpu", "scikit-learn", "scipy"]
# ///
"""The MAO matrix alone, with no noise floor, by one library's search or distance matrix.

A tree may query only every `stride`-th row, and then scales the time that its queries took.
"""

import time
from itertools import combinations

import faiss
import numpy as np
from protocol import ARGUMENTS, answer, given
from scipy.spatial import KDTree
from sklearn.metrics import euclidean_distances

method, stride = ARGUMENTS
runs, weights = given("runs"), given("weights")


def both_ways(distances: np.ndarray) -> tuple:
    return distances.min(axis=1), distances.min(axis=0)


def faiss_matrix(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(both_ways(faiss.pairwise_distances(a, b)), 0))


def faiss_search(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.sqrt([faiss.knn(a, b, 1)[0], faiss.knn(b, a, 1)[0]])


def scikit_learn(a: np.ndarray, b: np.ndarray) -> tuple:
    return both_ways(euclidean_distances(a, b))


def trees(a: KDTree, b: KDTree) -> tuple:
    return tuple(to.query(start.data[::stride], workers=-1)[0] for start, to in ((a, b), (b, a)))


prepare, nearest = {
    "faiss matrix": (np.float32, faiss_matrix),
    "faiss search": (np.float32, faiss_search),
    "scikit-learn": (np.float64, scikit_learn),
    "SciPy k-d tree": (KDTree, trees),
}[method]


def compare() -> dict:
    started = time.perf_counter()
    mean, roots = runs[0].mean(axis=0), np.sqrt(weights).astype(runs.dtype)
    points = [prepare((run - mean) * roots) for run in runs]
    prepared = time.perf_counter()
    distance = np.zeros((len(runs), len(runs)))
    for a, b in combinations(range(len(runs)), 2):
        distance[a, b] = distance[b, a] = np.mean(nearest(points[a], points[b]), dtype=float)
    seconds = prepared - started + stride * (time.perf_counter() - prepared)
    return {"distance": distance, "seconds": seconds}


answer(compare, repeats=1 if method == "SciPy k-d tree" else 2)
