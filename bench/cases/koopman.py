"""Koopman analysis beside the same steps with deeptime's EDMD."""

from collections.abc import Iterator
from pathlib import Path

from attractory.core.diffusion.map import diffusion_map
from attractory.core.flows.convection import convection
from attractory.core.koopman import koopman
from bench.cases.dmd import RECORD_ROWS, multiplier_gap
from bench.harness import Comparison, Scale, fastest, run_peer

LAG = 10


def convection_record(folder: Path, scale: Scale) -> Iterator[Comparison]:
    rows = convection(RECORD_ROWS[scale]).values
    coordinates = diffusion_map(rows, epsilon=5e-4, landmarks=1_000).embedding
    seconds, found = fastest(lambda: koopman(coordinates, observed=rows, lag=LAG, horizon=LAG))
    peer = run_peer("deeptime_edmd", folder, LAG, 3, coordinates=coordinates, observed=rows)
    gap, skill_gap = multiplier_gap(found.modes, peer["multipliers"]), found.skill - peer["skill"]
    assert gap < 1e-8, f"λ off by {gap}"
    assert abs(skill_gap) < 0.05, f"skill off by {skill_gap}"
    work, agreement = (
        f"Koopman, {len(rows):,} × 12",
        f"λ to {gap:.0e}, skill to {abs(skill_gap):.0e}",
    )
    yield Comparison(work, "library", seconds, "deeptime", peer["seconds"], 2, agreement)


CASES = [convection_record]
