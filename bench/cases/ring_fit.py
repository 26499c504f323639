"""The ring fit beside the same steps in NumPy, as no library does them."""

from collections.abc import Iterator

import numpy as np

from attractory.core.flows.convection import convection
from attractory.core.rings.fit import ring_fit
from bench.cases.dmd import RECORD_ROWS
from bench.harness import Bench, Comparison, measured


def convection_record(bench: Bench) -> Iterator[Comparison]:
    rows = convection(bench.sized(*RECORD_ROWS)).values
    ours = measured(lambda: ring_fit(rows, rings=3))
    peer = bench.peer("NumPy", "numpy_rings", 3, rows=rows)
    fit, theirs = ours.answer, peer.answer
    gap = np.abs(np.angle(np.exp(1j * (fit.angle - theirs["angle"])))).max()
    assert gap < 1e-9, f"θ off by {gap}"
    np.testing.assert_allclose(fit.amplitude, theirs["amplitude"], rtol=1e-9)
    np.testing.assert_array_equal(fit.state, theirs["state"])
    lives = [(life.value, life.low, life.high) for life in fit.lifetimes]
    np.testing.assert_allclose(lives, theirs["lifetimes"], rtol=0.05)
    served = bench.server.job("ring-fit", input=bench.server.lab.upload(rows), rings=3)
    assert served.http.answer["values"]["shares"] == list(fit.shares)
    work = f"Ring fit, states and lifetimes, {len(rows):,} × 24"
    yield Comparison(work, ours, peer, f"θ to {gap:.0e}, states equal", served)


CASES = [convection_record]
