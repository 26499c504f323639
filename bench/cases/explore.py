"""All of explore beside datafold's diffusion map alone."""

from collections.abc import Iterator

import numpy as np

from attractory.core.explore.model import explore
from attractory.core.flows.convection import ROTATING_DRIFT, convection
from bench.cases.diffusion_map import datafold_beside
from bench.harness import Bench, Comparison, measured

MOST_MEGABYTES = 3_000


def convection_record(bench: Bench) -> Iterator[Comparison]:
    flow = convection(bench.sized(9_280, 302_360, 3_023_600))
    rows = flow.values
    ours = measured(lambda: explore(rows, flow.timeline))
    peer, agreement = datafold_beside(bench, rows, ours.answer.diffusion_map)
    error = abs(ours.answer.period * ROTATING_DRIFT / (2 * np.pi) - 1)
    assert error < bench.sized(0.15, 0.04, 0.04), f"the period is off by {error}"
    served = bench.server.job("explore", input=bench.server.lab.upload(rows, dt=flow.timeline.dt))
    assert served.http.answer["values"]["findings"] == list(ours.answer.findings)
    assert (served.http.megabytes or 0) < MOST_MEGABYTES, f"{served.http.megabytes} MB"
    work = f"Explore, {len(rows):,} × 24 (the peer only embeds)"
    agreement += f", true period to {error:.1%}"
    yield Comparison(work, ours, peer, agreement, served, bench.sized(2, 10, 10))


CASES = [convection_record]
