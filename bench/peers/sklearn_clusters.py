# /// script
# requires-python = ">=3.12"
# dependencies = ["scikit-learn", "scipy"]
# ///
"""k-means on lossless POD coefficients. A few restarts are timed, and scaled to all.

Finding the coefficients is not timed.
"""

import time

import numpy as np
import scipy.linalg
from protocol import ARGUMENTS, answer, given
from sklearn.cluster import KMeans

count, clusters, timed_restarts, restarts = ARGUMENTS
points = np.concatenate([given(f"run{number}") for number in range(count)], dtype=float)
points -= points.mean(axis=0)
points *= np.sqrt(given("weights"))
energies, vectors = scipy.linalg.eigh(points @ points.T, driver="evd")
coefficients = vectors * np.sqrt(np.maximum(energies, 0))


def cluster() -> dict:
    started = time.perf_counter()
    model = KMeans(clusters, n_init=timed_restarts, max_iter=10_000, tol=0, random_state=0)
    model.fit(coefficients)
    seconds = (time.perf_counter() - started) * restarts / timed_restarts
    return {"inertia": model.inertia_, "seconds": seconds}


answer(cluster)
