"""Compares runs by how often each visits each cluster."""

import numpy as np
import scipy

from attractory.core.arrays import Floats, Ints


def cluster_probabilities(runs: Ints, labels: Ints, shape: tuple[int, int]) -> Floats:
    """P_k of each run (runs × clusters), from each snapshot's run and cluster."""
    visits = np.bincount(np.ravel_multi_index((runs, labels), shape), minlength=np.prod(shape))
    return np.asarray(visits.reshape(shape) / np.bincount(runs)[:, None])


def cluster_mao(probabilities: Floats, between: Floats) -> Floats:
    """(Σ_k P_k min_{l: Q_l>0} d(c_k, c_l) + the same from Q to P) / 2, for every two runs."""
    to_run = np.array([between[visited].min(axis=0) for visited in probabilities > 0])
    directed = probabilities @ to_run.T
    return np.asarray((directed + directed.T) / 2)


def jensen_shannon(probabilities: Floats) -> Floats:
    """√((KL(P‖M) + KL(Q‖M)) / 2) in bits, with M = (P + Q) / 2, for every two runs."""
    to_middle = np.array(
        [scipy.special.rel_entr(p, (p + probabilities) / 2).sum(axis=1) for p in probabilities]
    )
    return np.asarray(np.sqrt(np.clip((to_middle + to_middle.T) / (2 * np.log(2)), 0, 1)))
