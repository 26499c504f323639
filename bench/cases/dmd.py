"""Dynamic mode decomposition beside PyDMD."""

from collections.abc import Iterable, Iterator

import netCDF4
import numpy as np

from attractory.core.arrays import Complexes, Floats
from attractory.core.dmd.model import dmd
from attractory.core.flows.convection import ROTATING_DRIFT, convection
from attractory.core.results import Mode
from bench.harness import Bench, Comparison, measured

RECORD_ROWS = 9_280, 302_360, 3_023_600


def multiplier_gap(modes: Iterable[Mode], theirs: Complexes) -> float:
    """The furthest that one of our λ lies from any of the peer's."""
    return max(np.abs(theirs - complex(mode.real, mode.imag)).min() for mode in modes)


def mast_temperatures(bench: Bench) -> Floats | None:
    if not (path := bench.public("mast/temperature_profile.nc")):
        return None
    with netCDF4.Dataset(path) as file:
        return np.array(file["Tperturb"][:].T, float, order="C")


def convection_record(bench: Bench) -> Iterator[Comparison]:
    flow = convection(bench.sized(*RECORD_ROWS))
    rows = flow.values
    peer = bench.peer("PyDMD", "pydmd_fit", 0, rows=rows)
    work, rank = f"DMD, {len(rows):,} × 24", len(peer.answer["multipliers"])

    ours = measured(lambda: dmd(rows, lag=1, delays=0))
    gap = multiplier_gap(ours.answer.modes, peer.answer["multipliers"])
    assert (ours.answer.rank, gap < 1e-4) == (rank, True), f"λ off by {gap}"
    served = bench.server.job("dmd", input=bench.server.lab.upload(rows), lag=1, delays=0)
    assert served.http.answer["values"]["rank"] == rank
    yield Comparison(work, ours, peer, f"λ to {gap:.0e}", served, bench.sized(2, 10, 10))

    ours = measured(lambda: dmd(rows, flow.timeline))
    error = abs(ours.answer.rotation.angular_frequency / ROTATING_DRIFT - 1)
    assert error < 0.15
    yield Comparison(f"{work}, choosing lag and delays", ours, peer, f"true period to {error:.1%}")


def snapshots(bench: Bench) -> Iterator[Comparison]:
    count, width = bench.sized((100, 5_000), (500, 17_000), (2_000, 42_500))
    random = np.random.default_rng(0)
    turns = np.outer(np.arange(count), [0.31, 0.62, 0.93, 1.37])
    rows = np.hstack([np.cos(turns), np.sin(turns)]) @ random.standard_normal((8, width))
    rows += random.normal(5, 0.3, rows.shape)
    peer = bench.peer("PyDMD", "pydmd_fit", 8, rows=rows)
    ours = measured(lambda: dmd(rows, rank=8, lag=1, delays=0))
    gap = multiplier_gap(ours.answer.modes, peer.answer["multipliers"])
    assert gap < 2e-3, f"λ off by {gap}"
    yield Comparison(f"DMD, {count:,} × {width:,}", ours, peer, f"λ to {gap:.0e}")


def mast(bench: Bench) -> Iterator[Comparison]:
    if (rows := mast_temperatures(bench)) is not None:
        peer = bench.peer("PyDMD", "pydmd_fit", 10, rows=rows)
        ours = measured(lambda: dmd(rows, rank=10, lag=1, delays=0))
        gap = multiplier_gap(ours.answer.modes, peer.answer["multipliers"])
        # We take its own mean from each end of the pairs, which differs by about one row's share.
        assert gap < 5 / len(rows), f"λ off by {gap}"
        work = f"DMD, a mast's temperatures, {len(rows):,} × {rows.shape[1]}"
        yield Comparison(work, ours, peer, f"λ to {gap:.0e}")


CASES = [convection_record, snapshots, mast]
