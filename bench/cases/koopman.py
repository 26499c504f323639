"""Koopman analysis beside the same steps with deeptime's EDMD."""

from collections.abc import Iterator
from dataclasses import replace

from attractory.core.arrays import Floats
from attractory.core.diffusion.map import diffusion_map
from attractory.core.flows.convection import convection
from attractory.core.koopman import koopman
from bench.cases.dmd import RECORD_ROWS, mast_temperatures, multiplier_gap
from bench.harness import Bench, Comparison, measured

LAG = 10


def compared(bench: Bench, work: str, coordinates: Floats, rows: Floats) -> Comparison:
    ours = measured(lambda: koopman(coordinates, observed=rows, lag=LAG, horizon=LAG))
    peer = bench.peer("deeptime", "deeptime_edmd", LAG, coordinates=coordinates, observed=rows)
    gap = multiplier_gap(ours.answer.modes, peer.answer["multipliers"])
    skill_gap = abs(ours.answer.skill - peer.answer["skill"])
    assert gap < 1e-8, f"λ off by {gap}"
    assert skill_gap < 0.02, f"skill off by {skill_gap}"
    return Comparison(work, ours, peer, f"λ to {gap:.0e}, skill to {skill_gap:.0e}")


def convection_record(bench: Bench) -> Iterator[Comparison]:
    rows, lab = convection(bench.sized(*RECORD_ROWS)).values, bench.server.lab
    given = {"input": lab.upload(rows), "epsilon": 5e-4, "landmarks": 1_000}
    embedded = lab.submit("diffusion-map", wait=500, **given)["id"]
    served = bench.server.job("koopman", input=embedded, lag=LAG, horizon=LAG)
    row = compared(bench, f"Koopman, {len(rows):,} × 12", lab.array(embedded, "embedding"), rows)
    assert abs(served.http.answer["values"]["skill"] - row.library.answer.skill) < 1e-9
    yield replace(row, served=served)


def mast(bench: Bench) -> Iterator[Comparison]:
    if (rows := mast_temperatures(bench)) is not None:
        work = f"Koopman, a mast's temperatures, {len(rows):,} × 12"
        yield compared(bench, work, diffusion_map(rows).embedding, rows)


CASES = [convection_record, mast]
