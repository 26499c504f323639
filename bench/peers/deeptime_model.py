# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = ["deeptime", "numpy"]
# ///
"""deeptime's boxes, counts and irreversible model; and its modes, if any are asked for."""

from typing import Any

import numpy as np
from deeptime.clustering import BoxDiscretization
from deeptime.markov import TransitionCountEstimator
from deeptime.markov.msm import MaximumLikelihoodMSM
from protocol import ARGUMENTS, answer, given

BOXES, LAG, MODES, SEGMENTS = ARGUMENTS
plane = given("plane")


def work() -> dict[str, Any]:
    # deeptime takes the centres of the outermost boxes, not their edges.
    low, high = plane.min(axis=0), plane.max(axis=0)
    half = (high - low) / BOXES / 2
    grid = BoxDiscretization(plane.shape[1], BOXES, low + half, high - half)
    box = grid.fit_fetch(plane).transform(plane)
    counts = TransitionCountEstimator(LAG, "sliding").fit_fetch(np.array_split(box, SEGMENTS))
    model = MaximumLikelihoodMSM(reversible=False).fit_fetch(counts.submodel_largest())
    found = {"stationary": model.stationary_distribution}
    if MODES:
        found |= {"left": model.eigenvectors_left(MODES), "eigenvalues": model.eigenvalues(MODES)}
    return found


answer(work)
