"""POD of fields and of many short rows, beside scikit-learn's PCA."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.overlap.pod import pod
from bench.cases.mao import Runs, described, probe_runs, uploaded, wake_runs
from bench.harness import Bench, Comparison, measured


def decomposition(bench: Bench, runs: Runs, weights: Floats, rank: int | None) -> Comparison:
    ours = measured(lambda: pod(runs, weights=weights, rank=rank).energy)
    peer = bench.peer("scikit-learn", "sklearn_pca", rank, rows=np.vstack(runs), weights=weights)
    error = np.abs(ours.answer - peer.answer["energy"][: len(ours.answer)]).max() / ours.answer[0]
    # The peer works in the data's own precision.
    assert error < (1e-3 if runs[0].dtype == np.float32 else 1e-9), error
    work = f"POD, {described(runs)}, {f'rank {rank}' if rank else 'lossless'}"
    return Comparison(work, ours, peer, f"energies to {error:.0e} of the first")


def fields(bench: Bench) -> Iterator[Comparison]:
    runs, weights = wake_runs(bench)
    leading = decomposition(bench, runs, weights, 10)
    served = bench.server.job("pod", rank=10, **uploaded(bench.server, runs, weights))
    assert served.http.answer["values"]["energy"] == leading.library.answer.tolist()
    yield replace(leading, served=served)
    if bench.scale != "large":
        # Past about 30, the modes are those of the noise.
        yield decomposition(bench, runs, weights, 60)
    # All the large runs would take the peer several minutes.
    yield decomposition(bench, runs[: bench.sized(None, None, 2)], weights, None)


def short_rows(bench: Bench) -> Iterator[Comparison]:
    yield decomposition(bench, probe_runs(bench), np.ones(6), None)


CASES = [fields, short_rows]
