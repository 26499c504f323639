"""The diffusion map beside datafold and pydiffmap."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

from attractory.core.arrays import Floats
from attractory.core.diffusion.map import diffusion_map
from attractory.core.diffusion.result import DiffusionMap
from attractory.core.flows.convection import convection
from bench.harness import Bench, Comparison, Peer, fastest, measured

EPSILON = 5e-4
COUNT = 12
RECORD_ROWS = 1_000, 302_360, 3_023_600
PEER_ROWS = 30_000
SEGMENT_ROWS = 50
WIDE = 1_000
# The peers may leave out the kernel beyond this many ε of squared distance, where it is 1e-7.
REACH = 16


def convection_record(bench: Bench) -> Iterator[Comparison]:
    rows = convection(bench.sized(*RECORD_ROWS)).values
    ours = measured(lambda: diffusion_map(rows, epsilon=EPSILON))
    peer, agreement = datafold_beside(bench, rows, ours.answer, whole=bench.scale != "large")
    served = bench.server.job("diffusion-map", input=bench.server.lab.upload(rows), epsilon=EPSILON)
    assert served.http.answer["values"]["eigenvalues"] == ours.answer.eigenvalues.tolist()
    work = f"Diffusion map, {len(rows):,} × 24"
    yield Comparison(work, ours, peer, agreement, served, bench.sized(2, 20, 20))


def exact(bench: Bench) -> Iterator[Comparison]:
    """No peer can solve on all rows, so this stands beside datafold on the landmarks."""
    if bench.scale != "usual":
        return
    rows = convection(RECORD_ROWS[1]).values
    rough = diffusion_map(rows, epsilon=EPSILON)
    peer, _ = datafold_beside(bench, rows, rough)
    ours = measured(lambda: diffusion_map(rows, epsilon=EPSILON, exact=True), most_runs=1)
    assert ours.answer.residual <= 1e-4
    np.testing.assert_allclose(ours.answer.eigenvalues, rough.eigenvalues, atol=0.02)
    work = f"Diffusion map, {len(rows):,} × 24, exact (the peer is not)"
    yield Comparison(work, ours, peer, f"residual {ours.answer.residual:.0e}", target=0.2)


def many_segments(bench: Bench) -> Iterator[Comparison]:
    rows = convection(bench.sized(1_000, 30_000, 300_000), seed=2).values[:, 8:16].copy()
    rows[::SEGMENT_ROWS] = np.nan
    ours = measured(lambda: diffusion_map(rows, epsilon=EPSILON, delays=2, delay_lag=3))
    stacked = np.hstack([np.roll(rows, back, axis=0) for back in (0, 3, 6)])
    stacked[:6] = np.nan
    peer, agreement = datafold_beside(bench, stacked, ours.answer)
    work = (
        f"Diffusion map, {len(rows) // SEGMENT_ROWS:,} segments of {SEGMENT_ROWS - 1} × 8, delayed"
    )
    yield Comparison(work, ours, peer, agreement)


def other_shapes(bench: Bench) -> Iterator[Comparison]:
    size, random = bench.sized(1_000, 2_500, 5_000), np.random.default_rng(1)
    angle = 0.173 * np.arange(size)
    cycle = np.column_stack([np.cos(angle), 0.6 * np.sin(angle), 0.3 * np.sin(2 * angle + 1)])
    snapshots = cycle @ random.standard_normal((3, 17_000)) + random.normal(5, 0.1, (size, 17_000))
    yield _on_all_rows(bench, "wide", snapshots.astype(np.float32), 800.0)
    yield _on_all_rows(bench, "a cycle at small ε", random.normal(cycle, 0.002), 1 / size)
    yield _on_all_rows(bench, "a sheet at small ε", random.uniform(0, (3, 1), (size, 2)), 8 / size)
    yield _on_all_rows(bench, "large ε", convection(size, seed=1).values, 0.05)


def mast(bench: Bench) -> Iterator[Comparison]:
    if path := bench.public("mast/temperature_profile.nc"):
        import netCDF4

        with netCDF4.Dataset(path) as file:
            rows = np.ascontiguousarray(file["Tperturb"][:].T)
        yield _on_all_rows(bench, "a mast's temperatures", rows, diffusion_map(rows).epsilon)


def datafold_beside(
    bench: Bench, rows: Floats, found: DiffusionMap, *, whole: bool = False
) -> tuple[Peer, str]:
    """datafold with our ε and landmarks, on the `whole` record or scaled from a share of it."""
    placed = np.flatnonzero(np.isfinite(found.embedding[:, 0]))
    some = placed[:: 1 if whole else max(len(placed) // PEER_ROWS, 1)]
    name = "datafold" if len(some) == len(placed) else f"datafold, scaled from {len(some):,} rows"
    arguments = found.epsilon, COUNT, None, len(placed) / len(some)
    arrays = {"rows": rows[some], "landmarks": rows[found.landmark_row]}
    peer = bench.peer(name, "datafold_map", *arguments, **arrays)
    return peer, _agreement(found.eigenvalues, found.embedding[some], peer)


def _on_all_rows(bench: Bench, name: str, rows: Floats, epsilon: float) -> Comparison:
    """Beside the fastest peer, with the least cut-off that leaves its answer as it is."""
    ours = measured(lambda: diffusion_map(rows, epsilon=epsilon))
    near = cdist(rows[:: len(rows) // 50], rows, "sqeuclidean") < REACH * epsilon
    # The peer takes as many landmarks as rows to mean all rows.
    arrays = {"rows": rows.astype(np.float64), "landmarks": np.arange(len(rows))}
    # Only pydiffmap gets distances from matrix products; on narrow rows it is the slowest.
    if rows.shape[1] > WIDE:
        neighbours = min(int(1.2 * near.sum(axis=1).max()), len(rows))
        peers = [bench.peer("pydiffmap", "pydiffmap_map", epsilon, COUNT, neighbours, **arrays)]
    else:
        peers = [bench.peer("datafold", "datafold_map", epsilon, COUNT, None, 1, **arrays)]
    if rows.shape[1] <= WIDE and near.mean() < 0.5:
        cut_off = (REACH * epsilon) ** 0.5
        peers += [bench.peer("datafold, sparse", "datafold_map", epsilon, COUNT, cut_off, 1)]
    peer = fastest(peers)
    agreement = _agreement(ours.answer.eigenvalues, ours.answer.embedding, peer)
    work = f"Diffusion map, {name}, {len(rows):,} × {rows.shape[1]:,}"
    return Comparison(work, ours, peer, agreement)


def _agreement(eigenvalues: Floats, embedding: Floats, peer: Peer) -> str:
    """The peers scale their coordinates otherwise, and may turn a pair with equal eigenvalues."""
    gap = np.abs(eigenvalues - peer.answer["eigenvalues"]).max()
    ours, theirs = embedding[:, :4], peer.answer["embedding"][:, :8]
    misfit = np.linalg.norm(ours - theirs @ np.linalg.lstsq(theirs, ours)[0]) / np.linalg.norm(ours)
    assert gap < 1e-5, f"the eigenvalues differ by {gap}"
    assert misfit < 1e-3, f"the coordinates differ by {misfit}"
    return f"Λ to {gap:.0e}, ξ to {misfit:.0e}"


CASES = [convection_record, exact, many_segments, other_shapes, mast]
