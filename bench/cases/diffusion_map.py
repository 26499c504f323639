"""The diffusion map beside datafold and pydiffmap."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from attractory.core.arrays import Floats
from attractory.core.diffusion.map import diffusion_map
from attractory.core.flows.convection import convection
from bench.harness import Comparison, Scale, fastest, run_peer
from bench.served import Deployment, peak_megabytes, timed_command, timed_job

EPSILON = 5e-4
COUNT = 12
RECORD_ROWS = {"small": 1_000, "usual": 302_360, "large": 3_023_600}
SHAPE_ROWS = {"small": 1_000, "usual": 2_500, "large": 5_000}
# The peers may leave out the kernel beyond this many ε of squared distance, where it is 1e-7.
REACH = 16


def convection_record(folder: Path, scale: Scale) -> Iterator[Comparison]:
    rows = convection(RECORD_ROWS[scale]).values
    work, small = f"Diffusion map, {len(rows):,} × 24", scale == "small"
    seconds, found = fastest(lambda: diffusion_map(rows, epsilon=EPSILON))
    # datafold's time is in proportion to the rows, so a tenth of the longest record serves.
    share = 10 if scale == "large" else 1
    compared = np.union1d(np.arange(0, len(rows), share), found.landmark_row)
    landmarks = np.searchsorted(compared, found.landmark_row)
    arguments = EPSILON, COUNT, None, 3 if small else 1
    peer = run_peer("datafold_map", folder, *arguments, rows=rows[compared], landmarks=landmarks)
    peer_name = "datafold" + (" (a tenth of the rows, scaled)" if share > 1 else "")
    theirs = peer["seconds"] * len(rows) / len(compared)
    agreement = _agreement(found.eigenvalues, found.embedding[compared], peer)
    yield Comparison(work, "library", seconds, peer_name, theirs, 2 if small else 20, agreement)

    automatic, _ = fastest(lambda: diffusion_map(rows))
    yield Comparison(f"{work}, automatic ε", "library", automatic, "ours, ε given", seconds, 0.5)

    if small:
        peer_name = "a script with datafold"
        theirs, _ = fastest(lambda: run_peer("datafold_map", folder, EPSILON, COUNT, None, 1))
    with Deployment(folder / "server") as lab:
        record = lab.upload(rows)
        seconds, megabytes, result = timed_job(lab, "diffusion-map", input=record, epsilon=EPSILON)
        np.testing.assert_allclose(result["values"]["eigenvalues"], found.eigenvalues, atol=1e-9)
        memory = {"megabytes": megabytes, "peer_megabytes": peer["megabytes"]}
        yield Comparison(work, "HTTP", seconds, peer_name, theirs, 10, agreement, **memory)

        seconds, result = timed_command(lab, "diffusion-map", record, "--epsilon", EPSILON)
        np.testing.assert_allclose(result["values"]["eigenvalues"], found.eigenvalues, atol=1e-9)
        yield Comparison(work, "command line", seconds, peer_name, theirs, 2, agreement)

        if scale == "usual":
            yield _exact(lab, record, work, peer)


def _exact(lab: Deployment, record: str, work: str, peer: dict[str, Any]) -> Comparison:
    started = time.perf_counter()
    megabytes, result = peak_megabytes(
        lab, lambda: lab.run("diffusion-map", input=record, epsilon=EPSILON, exact=True)
    )
    seconds, values = time.perf_counter() - started, result["values"]
    assert values["residual"] <= 1e-4
    np.testing.assert_allclose(values["eigenvalues"], peer["eigenvalues"], atol=0.02)
    return Comparison(
        f"{work}, exact",
        "HTTP",
        seconds,
        "datafold on 5,000 landmarks",
        peer["seconds"],
        target=0.2,
        agreement=f"residual {values['residual']:.1e}",
        megabytes=megabytes,
        peer_megabytes=peer["megabytes"],
    )


def other_shapes(folder: Path, scale: Scale) -> Iterator[Comparison]:
    size, random = SHAPE_ROWS[scale], np.random.default_rng(1)
    angle = 0.173 * np.arange(size)
    cycle = np.column_stack([np.cos(angle), 0.6 * np.sin(angle), 0.3 * np.sin(2 * angle + 1)])
    snapshots = cycle @ random.standard_normal((3, 17_000)) + random.normal(5, 0.1, (size, 17_000))
    sheet = random.uniform(0, (3, 1), (size, 2))
    for name, rows, epsilon in (
        ("wide", snapshots.astype(np.float32), 800.0),
        ("a cycle at small ε", cycle + random.normal(0, 0.002, cycle.shape), 1.0 / size),
        ("a sheet at small ε", sheet, 8.0 / size),
        ("large ε", convection(size, seed=1).values, 0.05),
    ):
        seconds, found = fastest(lambda r=rows, e=epsilon: diffusion_map(r, epsilon=e))
        peers = _peers(folder, rows.astype(np.float64), epsilon)
        agreements = {p: _agreement(found.eigenvalues, found.embedding, peers[p]) for p in peers}
        best = min(peers, key=lambda peer: peers[peer]["seconds"])
        work = f"Diffusion map, {name}, {size:,} × {rows.shape[1]:,}"
        yield Comparison(
            work, "library", seconds, best, peers[best]["seconds"], 2, agreements[best]
        )


def _peers(folder: Path, rows: Floats, epsilon: float) -> dict[str, dict[str, Any]]:
    """Each peer, dense and with the least cut-off that leaves the answer as it is."""
    repeats = 3 if rows.size < 10**6 else 1
    near = cdist(rows[:: len(rows) // 50], rows, "sqeuclidean") < REACH * epsilon
    neighbours = min(int(1.2 * near.sum(axis=1).max()), len(rows))
    arrays = {"rows": rows, "landmarks": np.arange(len(rows))}
    peers = {
        "datafold": run_peer("datafold_map", folder, epsilon, COUNT, None, repeats, **arrays),
        "pydiffmap": run_peer("pydiffmap_map", folder, epsilon, COUNT, neighbours, repeats),
    }
    if neighbours < len(rows) / 2 and rows.shape[1] < 100:
        cut_off = (REACH * epsilon) ** 0.5
        peers["datafold, sparse"] = run_peer(
            "datafold_map", folder, epsilon, COUNT, cut_off, repeats
        )
    return peers


def _agreement(eigenvalues: Floats, embedding: Floats, peer: dict[str, Any]) -> str:
    """The peers scale their coordinates otherwise, and may turn a pair with equal eigenvalues."""
    gap = np.abs(eigenvalues - peer["eigenvalues"]).max()
    ours, theirs = embedding[:, :4], peer["embedding"][:, :8]
    misfit = np.linalg.norm(ours - theirs @ np.linalg.lstsq(theirs, ours)[0]) / np.linalg.norm(ours)
    assert gap < 1e-5, f"the eigenvalues differ by {gap}"
    assert misfit < 1e-3, f"the coordinates differ by {misfit}"
    return f"Λ to {gap:.0e}, ξ to {misfit:.0e}"


CASES = [convection_record, other_shapes]
