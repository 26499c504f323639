"""The whole Langevin fit, beside tidynamics' mean squared displacement alone."""

import tracemalloc
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from attractory.core.flows.convection import ROTATING_DRIFT, langevin_angle
from attractory.core.langevin.model import langevin
from bench.harness import Comparison, Scale, fastest, run_peer

ROWS = {"small": 9_280, "usual": 302_360, "large": 3_023_600}


def whole_fit(folder: Path, scale: Scale) -> Iterator[Comparison]:
    """The peer gets the angle unwrapped and less its drift; we get it wrapped, or as a plane."""
    rows = ROWS[scale]
    angle = langevin_angle(np.random.default_rng(0), rows, 3.4, ROTATING_DRIFT, 9.74e-3, 0.047)
    steady = np.linspace(angle[0], angle[-1], rows)
    peer = run_peer("tidynamics_msd", folder, angle=angle - steady)
    inputs = {
        "an angle": angle % (2 * np.pi),
        "a plane, with its checks": np.column_stack([np.cos(angle), np.sin(angle)]),
    }
    for name, values in inputs.items():
        seconds, found = fastest(partial(langevin, values), repeats=5)
        lags = found.lag_time[found.lag_time <= max(rows / 2_000, 12)].astype(int)
        gap = np.abs(found.variance[: len(lags)] / peer["msd"][lags] - 1).max()
        assert gap < 0.02, f"the variances differ by {gap:.1%}"
        tracemalloc.start()
        langevin(values)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield Comparison(
            f"Langevin fit of {name}, {rows:,} rows",
            "library",
            seconds,
            "tidynamics (MSD alone)",
            peer["seconds"],
            agreement=f"variances within {gap:.2%}; {peak / 1e6:,.0f} MB allocated",
        )


CASES = [whole_fit]
