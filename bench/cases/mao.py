"""Comparisons of runs, with their noise floors, beside faiss, scikit-learn and SciPy."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import comb

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.flows.wakes import wake, wake_grid, wakes
from attractory.core.overlap.comparison import mao
from bench.harness import Bench, Comparison, Peer, fastest, measured
from bench.served import Served, Server

FIELDS = (4, 150, 3_000), (7, 500, 17_000), (7, 500, 170_000)
SHORT_RUNS = 10_000, 100_000, 1_000_000
BEYOND_MEMORY = 38, 500, 105_600
TREE = "SciPy k-d tree"
CLUSTERS, RESTARTS, PEER_RESTARTS = 50, 1000, 8

type Runs = Sequence[Floats]


def wake_runs(bench: Bench, **settings: float) -> tuple[Runs, Floats]:
    flow = wakes(*bench.sized(*FIELDS), **settings)
    return [run.values for run in flow.runs], flow.areas


def probe_runs(bench: Bench, numbers: Sequence[int] = range(7)) -> Runs:
    """Six probes in the wakes."""
    probes = np.array([[2, 0.5], [3, -0.7], [5, 1], [7, -1], [9, 0.3], [12, 1.5]])
    return [wake(n, bench.sized(*SHORT_RUNS), probes).values.astype(float) for n in numbers]


def described(runs: Runs) -> str:
    return " × ".join(f"{size:,}" for size in (len(runs), *runs[0].shape))


def uploaded(server: Server, runs: Runs, weights: Floats) -> dict[str, object]:
    upload = server.lab.upload
    return {"inputs": [upload(run) for run in runs], "weights": upload(weights)}


def search(bench: Bench, runs: Runs, weights: Floats, method: str, stride: int = 1) -> Peer:
    """The runs stay saved for later peers."""
    arrays = {f"run{number}": run for number, run in enumerate(runs)} | {"weights": weights}
    scaled = f", scaled from 1 query in {stride:,}" if stride > 1 else ""
    return bench.peer(method + scaled, "nearest_runs", method, len(runs), stride, **arrays)


def gap(distance: Floats, floor: Floats, peer: Peer) -> float:
    """The largest relative difference, over the runs that the peer had."""
    theirs = peer.answer["distance"]
    ours = (np.array(distance) + np.diag(np.diagonal(floor)))[: len(theirs), : len(theirs)]
    return float(np.abs(ours / theirs - 1).max())


def field_comparison(bench: Bench, runs: Runs, weights: Floats, words: str = "") -> Comparison:
    """faiss works in float32, so scikit-learn checks us in float64, on two runs if they are big."""
    ours = measured(partial(mao, runs, weights=weights))
    checked = [run.astype(float) for run in runs[: bench.sized(None, None, 2)]]
    exact = search(bench, checked, weights, "scikit-learn")
    peer = search(bench, runs, weights, "faiss")
    error, peers = (gap(ours.answer.distance, ours.answer.noise_floor, p) for p in (exact, peer))
    assert error < 1e-6 and peers < 1e-2, (error, peers)
    if len(checked) == len(runs):
        peer = fastest([peer, exact])
    agreement = f"to {error:.0e}; faiss to {peers:.0e}"
    return Comparison(f"MAO, {described(runs)}{words}", ours, peer, agreement)


def fields(bench: Bench) -> Iterator[Comparison]:
    runs, weights = wake_runs(bench)
    plain, request = field_comparison(bench, runs, weights), uploaded(bench.server, runs, weights)
    served = bench.server.job("mao", **request)
    assert served.http.answer["values"]["distance"] == plain.library.answer.distance.tolist()
    yield replace(plain, served=served)

    settings = {"clusters": CLUSTERS, "restarts": RESTARTS}
    ours = measured(partial(mao, runs, weights=weights, **settings))
    name = f"scikit-learn's restarts alone, scaled from {PEER_RESTARTS}"
    peer = bench.peer(name, "sklearn_clusters", len(runs), CLUSTERS, PEER_RESTARTS, RESTARTS)
    variance = ours.answer.inertia / peer.answer["inertia"]
    assert variance <= 1 + 1e-9, variance
    yield Comparison(
        f"The same with {CLUSTERS} clusters and {RESTARTS:,} restarts",
        ours,
        replace(peer, script_seconds=None),
        f"{variance:.3f} of its variance",
        None if bench.scale == "large" else bench.server.job("mao", **request, **settings),
        bench.sized(20, 100, 20),
    )


def noisy_fields(bench: Bench) -> Iterator[Comparison]:
    """The more noise, the fewer pairs a sketch rules out; pure noise is the worst case."""
    if bench.scale != "large":
        for words, noise in ((", 14% noise", 0.015), (", nothing but noise", 10.0)):
            yield field_comparison(bench, *wake_runs(bench, noise=noise), words)


def short_comparison(bench: Bench, runs: Runs, work: str, queries: int) -> Comparison:
    """The tree is timed on about this many `queries` of each run, which gives a rough answer."""
    weights, stride = np.ones(runs[0].shape[1]), max(len(runs[0]) // queries, 1)
    ours, peer = measured(partial(mao, runs)), search(bench, runs, weights, TREE, stride=stride)
    error = gap(ours.answer.distance, ours.answer.noise_floor, peer)
    assert error < (1e-9 if stride == 1 else 5 / np.sqrt(queries)), error
    if stride > 1 and bench.scale != "large":
        exact = search(bench, runs[:2], weights, TREE)
        error = gap(ours.answer.distance, ours.answer.noise_floor, exact)
        assert error < 1e-9, error
    return Comparison(work, ours, peer, f"to {error:.0e}")


def one_cloud(bench: Bench) -> Iterator[Comparison]:
    """SciPy's tree is at its best here."""
    shape = bench.sized(7, 7, 2), bench.sized(*SHORT_RUNS), 6
    runs = list(np.random.default_rng(0).standard_normal(shape))
    yield short_comparison(bench, runs, f"MAO, {described(runs)}, one cloud", 100_000)


def limit_cycles(bench: Bench) -> Iterator[Comparison]:
    """At the usual scale, the forces on a cylinder under three controls, if they are at hand."""
    if folder := bench.public("cylinder"):
        tables = [np.loadtxt(folder / f"coef_{name}.dat") for name in ("uc", "ol", "cl")]
        runs = [table[table[:, 0] >= 5][:, [1, 3]] for table in tables]
        yield short_comparison(bench, runs, "MAO, drag and lift of three cylinder runs", 100_000)
    else:
        runs = probe_runs(bench, (0, 3)) if bench.scale == "large" else probe_runs(bench)
        yield short_comparison(bench, runs, f"MAO, {described(runs)}, limit cycles", 500)


def larger_than_memory(bench: Bench) -> Iterator[Comparison]:
    """8 GB of runs, with clusters, under a cap of 2 GB. The peer gets two of them."""
    if bench.scale != "large":
        return
    count, snapshots, width = BEYOND_MEMORY
    weights, points, _ = wake_grid(width)
    with Server(bench.folder / "capped", job_memory_gb=2) as server:
        lab = server.lab
        inputs = [lab.upload(wake(number, snapshots, points).values) for number in range(count)]
        request = {"inputs": inputs, "weights": lab.upload(weights), "clusters": CLUSTERS}

        def compare() -> dict[str, Floats]:
            job = lab.submit("mao", **request)
            while job["status"] in ("queued", "running"):
                job = lab.job(job["id"], wait=60)
            assert job["status"] == "succeeded", job
            return dict(lab.result(job["id"])["values"])

        # Resident memory would count the mapped files, which the cap does not.
        ours = replace(measured(compare, most_runs=1), megabytes=None)
    runs = [wake(number, snapshots, points).values for number in range(2)]
    exact = search(bench, [run.astype(float) for run in runs], weights, "scikit-learn")
    error = gap(ours.answer["distance"], ours.answer["noise_floor"], exact)
    assert error < 1e-6, error
    # Two runs make three pairs, with their floors.
    seconds = search(bench, runs, weights, "faiss").answer["searching"] / 3 * comb(count + 1, 2)
    yield Comparison(
        f"MAO and clusters, {count} × {snapshots} × {width:,}, in 2 GB",
        None,
        Peer("faiss's MAO alone, scaled from two runs", seconds),
        f"to {error:.0e}",
        Served(ours),
        target=1,
    )


CASES = [fields, noisy_fields, one_cloud, limit_cycles, larger_than_memory]
