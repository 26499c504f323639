# /// script
# requires-python = ">=3.12"
# dependencies = ["scikit-learn"]
# ///
"""Weighted POD by scikit-learn's PCA, with its own choice of solver. A rank of null keeps all."""

import numpy as np
from protocol import ARGUMENTS, answer, given
from sklearn.decomposition import PCA

[rank] = ARGUMENTS
rows, weights = given("rows"), given("weights")


def decompose() -> dict:
    points = rows * np.sqrt(weights).astype(rows.dtype)
    model = PCA(rank, copy=False, random_state=0)
    model.fit_transform(points)
    return {"energy": model.explained_variance_ * (1 - 1 / len(points))}


answer(decompose)
