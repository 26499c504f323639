# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = ["deeptime", "numpy"]
# ///
"""deeptime's EDMD on a constant and the coordinates: eigenfunctions, modes and forecast skill."""

import numpy as np
from deeptime.decomposition import EDMD
from protocol import ARGUMENTS, answer, given

[lag] = ARGUMENTS
coordinates, observed = given("coordinates"), given("observed")


def basis(rows: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(rows)), rows])


def analyse() -> dict:
    model = EDMD(basis).fit((coordinates[:-lag], coordinates[lag:])).fetch_model()
    functions = model.transform(coordinates)
    shapes = np.linalg.solve(functions.conj().T @ functions, functions.conj().T @ observed)

    split = int(0.8 * len(coordinates))
    early = EDMD(basis).fit((coordinates[: split - lag], coordinates[lag:split])).fetch_model()
    known = basis(coordinates[:split])
    loadings = np.linalg.solve(known.T @ known, known.T @ observed[:split])
    expected = basis(coordinates[split:-lag]) @ early.operator @ loadings
    truth, mean = observed[split + lag :], observed[:split].mean(axis=0)
    skill = 1 - np.square(truth - expected).sum() / np.square(truth - mean).sum()
    return {"multipliers": model.eigenvalues, "shapes": shapes, "skill": skill}


answer(analyse)
