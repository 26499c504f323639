# /// script
# requires-python = "==3.11.*"
# dependencies = ["datafold==2.0.2"]
# ///
"""datafold's diffusion map, fitted on the landmarks and transforming every other row.

The rows may be one in `share` of a record's, since the time to transform them is in proportion.
"""

import time

import numpy as np
from datafold.dynfold import DiffusionMaps
from datafold.pcfold import GaussianKernel
from protocol import ARGUMENTS, answer, given

# All rows at once would need a kernel of 12 GB at the usual size.
CHUNK = 10_000

epsilon, count, cut_off, share = ARGUMENTS
rows, landmarks = given("rows"), given("landmarks")


def embed() -> dict:
    started = time.perf_counter()
    # datafold divides by 2ε, and keeps the kernel sparse when it has a cut-off.
    kernel = GaussianKernel(epsilon / 2, distance={"cut_off": cut_off} if cut_off else None)
    model = DiffusionMaps(kernel, n_eigenpairs=count + 1, time_exponent=1)
    if len(landmarks) == len(rows):
        return {"embedding": model.fit_transform(rows)[:, 1:], "eigenvalues": model.eigenvalues_}
    model.fit(landmarks)
    fitted = time.perf_counter()
    chunks = range(0, len(rows), CHUNK)
    embedding = np.vstack([model.transform(rows[first : first + CHUNK]) for first in chunks])
    seconds = fitted - started + share * (time.perf_counter() - fitted)
    return {"eigenvalues": model.eigenvalues_, "embedding": embedding[:, 1:], "seconds": seconds}


answer(embed)
