"""POD of fields and of many short rows, against scikit-learn's PCA."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from attractory.core.overlap.pod import pod
from bench.cases.mao import described, short_runs, wake_runs
from bench.harness import Comparison, Scale, fastest, run_peer


def decompositions(folder: Path, scale: Scale) -> Iterator[Comparison]:
    fields = wake_runs(scale)
    for (runs, weights), rank in ((fields, 10), (fields, None), (short_runs(scale), None)):
        seconds, found = fastest(partial(pod, runs, weights=weights, rank=rank), 2)
        peer = run_peer("sklearn_pca", folder, rank, runs=runs, weights=weights)
        error = np.abs(found.energy - peer["energy"][: found.rank]).max() / found.energy[0]
        assert error < 1e-3, error  # the peer works in float32 on the fields
        yield Comparison(
            f"POD of {described(runs)}, {f'rank {rank}' if rank else 'lossless'}",
            "library",
            seconds,
            "scikit-learn",
            peer["seconds"],
            agreement=f"energies within {error:.0e} of the first",
            peer_megabytes=peer["megabytes"],
        )


CASES = [decompositions]
