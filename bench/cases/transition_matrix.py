"""The transition matrix beside deeptime, on the embedding of the synthetic convection flow."""

import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.diffusion.map import diffusion_map
from attractory.core.flows.convection import convection
from attractory.core.timeline import Timeline, as_series
from attractory.core.transition.boxes import as_axes, cover
from attractory.core.transition.chain import connected_chain, count_moves
from attractory.core.transition.model import transition_matrix
from attractory.core.transition.spectrum import spectrum
from bench.harness import Comparison, Scale, fastest, run_peer
from bench.served import Deployment, timed_job

ROWS = {"small": 9_280, "usual": 302_360, "large": 3_023_600}


def bare_model(plane: Floats, timeline: Timeline, boxes: int, lag: int) -> Floats:
    """Boxes, counts, the connected class, the matrix and its stationary distribution."""
    rows, timeline = as_series(plane, timeline)
    occupied = cover(as_axes(rows, timeline), timeline, boxes)
    chain = connected_chain(count_moves(occupied, timeline, lag))
    return spectrum(chain, 0).stationary


def beside_deeptime(folder: Path, scale: Scale) -> Iterator[Comparison]:
    flow = convection(ROWS[scale])
    embedded = diffusion_map(flow.values, flow.timeline, epsilon=5e-4, count=2, landmarks=2_000)
    plane, timeline = np.ascontiguousarray(embedded.embedding), flow.timeline
    seconds, found = fastest(lambda: transition_matrix(plane, timeline), 5)
    boxes, lag = found.boxes, found.lag
    size = f"{len(plane):,} × 2, {boxes}² boxes"

    bare_seconds, density = fastest(lambda: bare_model(plane, timeline, boxes, lag), 5)
    bare = run_peer("deeptime_model", folder, boxes, lag, 0, plane=plane)
    gap = np.abs(np.sort(density) - np.sort(bare["stationary"])).max()
    assert gap < 1e-6, f"The stationary distributions differ by {gap:.1e}"
    yield Comparison(
        f"Boxes, counts and model, {size}",
        "library",
        bare_seconds,
        "deeptime",
        bare["seconds"],
        target=10 if scale == "usual" else 2,
        agreement=f"stationary to {gap:.0e}",
        peer_megabytes=bare["megabytes"],
    )

    peer = run_peer("deeptime_model", folder, boxes, lag, len(found.modes) + 1, plane=plane)
    ours = np.hypot(*np.transpose([(mode.real, mode.imag) for mode in found.modes]))
    gap = np.abs(ours - np.sort(np.abs(peer["eigenvalues"]))[::-1][1:])[:5].max()
    assert gap < 1e-5, f"The eigenvalues differ by {gap:.1e}"
    tracemalloc.start()
    transition_matrix(plane, timeline)
    allocated = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    with Deployment(folder) as lab:
        served, megabytes, result = timed_job(lab, "transition-matrix", input=lab.upload(plane))
    assert len(result["values"]["lifetimes"]) == len(found.lifetimes)
    for interface, taken, used in (("library", seconds, allocated), ("HTTP", served, megabytes)):
        yield Comparison(
            f"Whole transition analysis (with lag, states, lifetimes and checks), {size}",
            interface,
            taken,
            "deeptime (model and modes only)",
            peer["seconds"],
            agreement=f"eigenvalues to {gap:.0e}",
            megabytes=used,
            peer_megabytes=peer["megabytes"],
        )


CASES = (beside_deeptime,)
