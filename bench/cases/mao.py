"""Comparisons of runs, against scikit-learn, faiss and SciPy."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from attractory.core.flows.wakes import wake, wake_grid, wakes
from attractory.core.overlap.comparison import mao
from attractory.core.overlap.intake import leftovers, pooled
from attractory.core.overlap.kmeans import kmeans
from bench.harness import Comparison, Scale, fastest, run_peer
from bench.served import Deployment, timed_job

FIELDS = {"small": (4, 150, 3_000), "usual": (7, 500, 17_000), "large": (7, 500, 170_000)}
SHORT_ROWS = {"small": 10_000, "usual": 100_000, "large": 1_000_000}
SEARCHES = ("scikit-learn", "faiss search", "faiss matrix")
TREE = "SciPy k-d tree"
CLUSTERS, RESTARTS, PEER_RESTARTS = 50, 1000, 8


def wake_runs(scale: Scale, **settings: float) -> tuple[np.ndarray, np.ndarray]:
    flow = wakes(*FIELDS[scale], **settings)
    return np.array([run.values for run in flow.runs]), flow.areas


def short_runs(scale: Scale) -> tuple[np.ndarray, np.ndarray]:
    """Six probes in the wakes."""
    probes = np.array([[2, 0.5], [3, -0.7], [5, 1], [7, -1], [9, 0.3], [12, 1.5]])
    runs = [wake(number, SHORT_ROWS[scale], probes).values for number in range(7)]
    return np.array(runs, float), np.ones(6)


def described(runs: np.ndarray) -> str:
    return " × ".join(f"{size:,}" for size in runs.shape)


def relative_error(distance: object, expected: np.ndarray) -> float:
    pairs = np.triu_indices(len(expected), 1)
    return float(np.abs(np.array(distance)[pairs] / expected[pairs] - 1).max())


def fastest_search(
    folder: Path, runs: np.ndarray, weights: np.ndarray
) -> tuple[str, dict, np.ndarray]:
    """The quickest peer's name and answer, and scikit-learn's matrix, which is in float64."""
    peers = {
        name: run_peer("nearest_runs", folder, name, 1, runs=runs, weights=weights)
        for name in SEARCHES
    }
    best = min(peers, key=lambda name: peers[name]["seconds"])
    return best, peers[best], peers["scikit-learn"]["distance"]


def fields_over_http(folder: Path, scale: Scale) -> Iterator[Comparison]:
    runs, weights = wake_runs(scale)
    with Deployment(folder / "lab") as lab:
        request = {"inputs": [lab.upload(run) for run in runs], "weights": lab.upload(weights)}
        seconds, megabytes, plain = timed_job(lab, "mao", **request)
        whole_seconds, whole_megabytes, whole = timed_job(
            lab, "mao", repeats=1, clusters=CLUSTERS, restarts=RESTARTS, **request
        )
    name, peer, exact = fastest_search(folder, runs, weights)
    error = relative_error(plain["values"]["distance"], exact)
    assert error < 1e-6, error
    peer_error = relative_error(peer["distance"], exact)
    yield Comparison(
        f"MAO of {described(runs)}",
        "HTTP",
        seconds,
        name,
        peer["seconds"],
        agreement=f"ours within {error:.0e}, the peer's {peer_error:.0e}",
        megabytes=megabytes,
        peer_megabytes=peer["megabytes"],
    )

    peer = run_peer("sklearn_clusters", folder, CLUSTERS, PEER_RESTARTS, RESTARTS)
    assert relative_error(whole["values"]["distance"], peer["distance"]) < 1e-6
    variance = whole["values"]["inertia"] / peer["inertia"]
    assert variance <= 1 + 1e-9, variance
    agreement = f"variance {variance:.4f} of the peer's best"
    yield Comparison(
        f"The same with {CLUSTERS} clusters and {RESTARTS:,} restarts",
        "HTTP",
        whole_seconds,
        "SciPy and scikit-learn",
        peer["seconds"],
        target=20,
        agreement=agreement,
        megabytes=whole_megabytes,
        peer_megabytes=peer["megabytes"],
    )
    pool, _ = pooled(list(runs), weights, whole["values"]["labels"], np.zeros)
    seconds, _ = fastest(partial(kmeans, pool, leftovers(pool), CLUSTERS, RESTARTS, 0, np.zeros), 2)
    yield Comparison(
        "Its clusters alone: ours from the fields, the peer's from POD coefficients",
        "library",
        seconds,
        "scikit-learn",
        peer["restart_seconds"],
        target=100 if scale == "usual" else 2,
        agreement=agreement,
    )


def noisy_fields(folder: Path, scale: Scale) -> Iterator[Comparison]:
    """The more noise, the fewer pairs a sketch rules out; pure noise is the worst case."""
    for words, noise in (("14% noise", 0.015), ("nothing but noise", 10.0)):
        runs, weights = wake_runs(scale, noise=noise)
        seconds, found = fastest(partial(mao, runs, weights=weights), 2)
        name, peer, exact = fastest_search(folder, runs, weights)
        error = relative_error(found.distance, exact)
        assert error < 1e-6, error
        work = f"MAO of {described(runs)}, {words}"
        yield Comparison(
            work, "library", seconds, name, peer["seconds"], agreement=f"within {error:.0e}"
        )


def short_rows(folder: Path, scale: Scale) -> Iterator[Comparison]:
    """SciPy's tree is at its best on one cloud, and takes hours on long cycles that lie apart."""
    cycles, weights = short_runs(scale)
    cloud = np.random.default_rng(0).standard_normal(cycles.shape)
    for words, runs, queries in (("one cloud", cloud, 100_000), ("limit cycles", cycles, 500)):
        with Deployment(folder / words) as lab:
            inputs = [lab.upload(run) for run in runs]
            lab.run("mao", inputs=inputs, stride=100)
            seconds, result = fastest(partial(lab.run, "mao", inputs=inputs), 1)
        whole = run_peer("nearest_runs", folder, TREE, 1, runs=runs[:2], weights=weights)
        error = abs(result["values"]["distance"][0][1] / whole["distance"][0, 1] - 1)
        assert error < 1e-9, error
        stride = max(runs.shape[1] // queries, 1)
        peer = run_peer("nearest_runs", folder, TREE, stride, runs=runs)
        yield Comparison(
            f"MAO of {described(runs)}, {words}",
            "HTTP",
            seconds,
            TREE + (f", scaled from 1 query in {stride:,}" if stride > 1 else ""),
            peer["seconds"],
            target=1,
            agreement=f"the first pair within {error:.0e}",
        )


def larger_than_memory(folder: Path, scale: Scale) -> Iterator[Comparison]:
    """38 runs of 8 GB in all, with clusters, under a cap of 2 GB. The peer gets two of them."""
    if scale != "large":
        return
    count, snapshots, width = 38, 500, 105_600
    weights, points, _ = wake_grid(width)
    with Deployment(folder / "lab", job_memory_gb=2) as lab:
        inputs = [lab.upload(wake(number, snapshots, points).values) for number in range(count)]
        request = {"inputs": inputs, "weights": lab.upload(weights), "clusters": CLUSTERS}
        started = time.perf_counter()
        job = lab.submit("mao", **request)
        while job["status"] in ("queued", "running"):
            job = lab.job(job["id"], wait=60)
        assert job["status"] == "succeeded", job
        result, seconds = lab.result(job["id"]), time.perf_counter() - started
    runs = np.array([wake(number, snapshots, points).values for number in (0, count - 1)])
    name, peer, exact = fastest_search(folder, runs, weights)
    error = abs(result["values"]["distance"][0][-1] / exact[0, 1] - 1)
    assert error < 1e-6, error
    yield Comparison(
        f"MAO and clusters of {count} × {snapshots} × {width:,} (8 GB), capped at 2 GB",
        "HTTP",
        seconds,
        f"{name}: MAO alone, scaled from one pair",
        peer["seconds"] * count * (count - 1) / 2,
        target=1,
        agreement=f"within {error:.0e}",
    )


CASES = [fields_over_http, noisy_fields, short_rows, larger_than_memory]
