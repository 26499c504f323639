"""All of explore beside datafold's diffusion map alone."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from attractory.core.explore.model import explore
from attractory.core.flows.convection import ROTATING_DRIFT, convection
from bench.cases.dmd import RECORD_ROWS
from bench.harness import Comparison, Scale, fastest, run_peer
from bench.served import Deployment, timed_command, timed_job


def convection_record(folder: Path, scale: Scale) -> Iterator[Comparison]:
    flow = convection(RECORD_ROWS[scale])
    rows, repeats = flow.values, 1 if scale == "large" else 2
    seconds, found = fastest(lambda: explore(rows, flow.timeline), repeats)
    embedding = found.diffusion_map
    # datafold's time is in proportion to the rows, so a tenth of the longest record serves.
    share = 10 if scale == "large" else 1
    compared = np.union1d(np.arange(0, len(rows), share), embedding.landmark_row)
    arrays = {
        "rows": rows[compared],
        "landmarks": np.searchsorted(compared, embedding.landmark_row),
    }
    peer = run_peer("datafold_map", folder, embedding.epsilon, 12, None, 1, **arrays)
    gap = np.abs(embedding.eigenvalues - peer["eigenvalues"]).max()
    error = abs(found.period * ROTATING_DRIFT / (2 * np.pi) - 1)
    assert gap < 1e-5, f"the eigenvalues differ by {gap}"
    assert error < (0.15 if scale == "small" else 0.04), f"the period is off by {error}"

    work = f"Explore, {len(rows):,} × 24"
    against = (
        "datafold's embedding alone" + (" (a tenth of the rows, scaled)" if share > 1 else ""),
        peer["seconds"] * len(rows) / len(compared),
        2 if scale == "small" else 4,
        f"Λ to {gap:.0e}, true period to {error:.1%}",
    )
    yield Comparison(work, "library", seconds, *against)
    with Deployment(folder / "server") as lab:
        record = lab.upload(rows, dt=flow.timeline.dt)
        seconds, megabytes, result = timed_job(lab, "explore", input=record, repeats=repeats)
        assert result["values"]["findings"] == list(found.findings)
        assert megabytes < 3_000
        yield Comparison(work, "HTTP", seconds, *against, megabytes, peer["megabytes"])
        seconds, result = timed_command(lab, "explore", record, repeats=repeats)
        assert result["values"]["findings"] == list(found.findings)
        yield Comparison(work, "command line", seconds, *against)


CASES = [convection_record]
