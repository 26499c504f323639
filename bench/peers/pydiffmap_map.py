# /// script
# requires-python = ">=3.12"
# dependencies = ["pydiffmap", "matplotlib"]
# ///
"""pydiffmap's diffusion map of all rows, with enough neighbours to hold the kernel."""

from protocol import ARGUMENTS, answer, given
from pydiffmap.diffusion_map import DiffusionMap

epsilon, count, neighbours = ARGUMENTS
rows = given("rows")


def embed() -> dict:
    # pydiffmap divides by 4ε, and returns the eigenvalues of (P − I) / ε.
    model = DiffusionMap.from_sklearn(epsilon=epsilon / 4, alpha=1, k=neighbours, n_evecs=count)
    embedding = model.fit_transform(rows)
    return {"eigenvalues": [1, *(1 + model.evals * epsilon / 4)], "embedding": embedding}


answer(embed)
