"""The transition matrix beside deeptime, on the embedding of the synthetic convection flow."""

from collections.abc import Iterator

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.diffusion.map import diffusion_map
from attractory.core.flows.convection import convection
from attractory.core.timeline import Timeline, as_series
from attractory.core.transition.boxes import as_axes, cover
from attractory.core.transition.chain import connected_chain, count_moves
from attractory.core.transition.model import transition_matrix
from attractory.core.transition.result import TransitionMatrix
from attractory.core.transition.spectrum import spectrum
from bench.cases.dmd import RECORD_ROWS, multiplier_gap
from bench.harness import Bench, Comparison, Peer, measured


def bare_model(plane: Floats, boxes: int, lag: int) -> Floats:
    """Boxes, counts, the connected class, the matrix and its stationary distribution."""
    rows, timeline = as_series(plane, None)
    occupied = cover(as_axes(rows, timeline), timeline, boxes)
    chain = connected_chain(count_moves(occupied, timeline, lag))
    assert chain
    return spectrum(chain, 0).stationary


def model_and_modes(bench: Bench, found: TransitionMatrix, segments: int) -> tuple[Peer, str]:
    settings = found.boxes, found.lag, len(found.modes) + 1, segments
    peer = bench.peer("deeptime's model and modes", "deeptime_model", *settings)
    gap = multiplier_gap(found.modes[:5], peer.answer["eigenvalues"])
    assert (gap < 1e-5, len(found.lifetimes)) == (True, 2), f"λ off by {gap}"
    return peer, f"λ to {gap:.0e}"


def convection_plane(bench: Bench) -> Iterator[Comparison]:
    rows = convection(bench.sized(*RECORD_ROWS)).values
    embedded = diffusion_map(rows, epsilon=5e-4, count=2, landmarks=2_000)
    plane, size = np.ascontiguousarray(embedded.embedding), f"{len(rows):,} rows"
    whole = measured(lambda: transition_matrix(plane))
    boxes, lag = whole.answer.boxes, whole.answer.lag

    ours = measured(lambda: bare_model(plane, boxes, lag))
    peer = bench.peer("deeptime", "deeptime_model", boxes, lag, 0, 1, plane=plane)
    gap = np.abs(np.sort(ours.answer) - np.sort(peer.answer["stationary"])).max()
    assert gap < 1e-6, f"π off by {gap}"
    work = f"Boxes, counts and transition matrix, {size}"
    yield Comparison(work, ours, peer, f"π to {gap:.0e}", target=bench.sized(2, 10, 10))

    compared = model_and_modes(bench, whole.answer, 1)
    served = bench.server.job("transition-matrix", input=bench.server.lab.upload(plane))
    assert served.http.answer["values"]["period"] == whole.answer.period
    yield Comparison(f"Whole transition analysis, {size}", whole, *compared, served)

    segments = bench.sized(40, 2_000, 20_000)
    lengths = [len(part) for part in np.array_split(plane, segments)]
    timeline = Timeline.from_times(np.arange(len(plane)) + np.repeat(np.arange(segments), lengths))
    ours = measured(lambda: transition_matrix(plane, timeline))
    work = f"Whole transition analysis, {segments:,} segments"
    yield Comparison(work, ours, *model_and_modes(bench, ours.answer, segments))


CASES = [convection_plane]
