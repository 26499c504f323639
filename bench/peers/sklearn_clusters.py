# /// script
# requires-python = ">=3.12"
# dependencies = ["scikit-learn", "scipy"]
# ///
"""A whole comparison in SciPy and scikit-learn. A few restarts are timed, and scaled to all."""

import time

import numpy as np
import scipy.linalg
from protocol import ARGUMENTS, answer, given
from scipy.spatial.distance import jensenshannon
from sklearn.cluster import KMeans
from sklearn.metrics import euclidean_distances

clusters, timed_restarts, restarts = ARGUMENTS
runs, weights = given("runs"), given("weights")
count, length, width = runs.shape


def compare() -> dict:
    started = time.perf_counter()
    points = runs.reshape(-1, width) * np.sqrt(weights)
    points -= points.mean(axis=0)
    energies, vectors = scipy.linalg.eigh(points @ points.T, driver="evd")
    coefficients = vectors * np.sqrt(np.maximum(energies, 0))
    distances = euclidean_distances(coefficients).reshape(count, length, count, length)
    directed = distances.min(axis=3).mean(axis=1)

    clustering = time.perf_counter()
    model = KMeans(clusters, n_init=timed_restarts, max_iter=10_000, tol=0, random_state=0)
    labels = model.fit_predict(coefficients)
    clustering = time.perf_counter() - clustering

    visits = np.array([np.bincount(own, minlength=clusters) for own in labels.reshape(count, -1)])
    divergence = jensenshannon(visits[:, None], visits[None], base=2, axis=2)
    all_restarts = clustering * restarts / timed_restarts
    return {
        "distance": (directed + directed.T) / 2,
        "inertia": model.inertia_,
        "jensen_shannon": divergence,
        "restart_seconds": all_restarts,
        "seconds": time.perf_counter() - started - clustering + all_restarts,
    }


answer(compare)
