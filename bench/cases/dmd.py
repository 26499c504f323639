"""Dynamic mode decomposition beside PyDMD."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from attractory.core.arrays import Complexes
from attractory.core.dmd.model import dmd
from attractory.core.flows.convection import ROTATING_DRIFT, convection
from attractory.core.results import Mode
from bench.harness import Comparison, Scale, fastest, run_peer

RECORD_ROWS = {"small": 9_280, "usual": 302_360, "large": 3_023_600}
FIELDS = {"small": (100, 5_000), "usual": (500, 17_000), "large": (2_000, 42_500)}


def multiplier_gap(modes: Iterable[Mode], theirs: Complexes) -> float:
    """The furthest that one of our λ lies from any of the peer's."""
    return max(np.abs(theirs - complex(mode.real, mode.imag)).min() for mode in modes)


def convection_record(folder: Path, scale: Scale) -> Iterator[Comparison]:
    flow = convection(RECORD_ROWS[scale])
    rows, target = flow.values, 2 if scale == "small" else 10
    peer = run_peer("pydmd_fit", folder, 0, 3, rows=rows)
    work, rank = f"DMD, {len(rows):,} × 24", len(peer["multipliers"])

    seconds, found = fastest(lambda: dmd(rows, lag=1, delays=0))
    gap = multiplier_gap(found.modes, peer["multipliers"])
    assert (found.rank, gap < 1e-4) == (rank, True), f"rank {found.rank}, λ off by {gap}"
    agreement = f"rank {rank}, λ to {gap:.0e}"
    yield Comparison(work, "library", seconds, "PyDMD", peer["seconds"], target, agreement)

    seconds, found = fastest(lambda: dmd(rows, flow.timeline))
    error = abs(found.rotation.angular_frequency / ROTATING_DRIFT - 1)
    assert error < 0.15
    work, agreement = f"{work}, also choosing lag and delays", f"true period to {error:.1%}"
    yield Comparison(work, "library", seconds, "PyDMD", peer["seconds"], 2, agreement)


def snapshots(folder: Path, scale: Scale) -> Iterator[Comparison]:
    count, width = FIELDS[scale]
    random = np.random.default_rng(0)
    turns = np.outer(np.arange(count), [0.31, 0.62, 0.93, 1.37])
    rows = np.hstack([np.cos(turns), np.sin(turns)]) @ random.standard_normal((8, width))
    rows += random.normal(5, 0.3, rows.shape)
    peer = run_peer("pydmd_fit", folder, 8, 1 if scale == "large" else 3, rows=rows)
    seconds, found = fastest(lambda: dmd(rows, rank=8, lag=1, delays=0))
    gap = multiplier_gap(found.modes, peer["multipliers"])
    assert gap < 2e-3, f"λ off by {gap}"
    work = f"DMD, {count:,} × {width:,}"
    yield Comparison(work, "library", seconds, "PyDMD", peer["seconds"], 2, f"λ to {gap:.0e}")


CASES = [convection_record, snapshots]
