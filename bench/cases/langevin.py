"""The whole Langevin fit, beside a script of the same steps and beside tidynamics' MSD alone."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.flows.convection import ROTATING_DRIFT, convection, langevin_angle
from attractory.core.langevin.model import langevin
from attractory.core.timeline import Timeline
from bench.harness import Bench, Comparison, fastest, measured

ROWS = 9_280, 302_360, 3_023_600
TURN = 2 * np.pi


def wandering(rows: int) -> Floats:
    return langevin_angle(np.random.default_rng(0), rows, 3.4, ROTATING_DRIFT, 9.74e-3, 0.047)


def circle(angle: Floats) -> Floats:
    return np.column_stack([np.cos(angle), np.sin(angle)])


def compare(
    bench: Bench, work: str, values: Floats, runs: Floats, *, served: bool = False
) -> Comparison:
    """`runs` is the angle in `values` as (segments, rows), unwrapped for tidynamics."""
    segment = np.repeat(np.arange(len(runs)), runs.shape[1])
    timeline = Timeline.from_times(np.arange(runs.size) + 9.0 * segment)
    given, further = values, None
    if values.ndim == 2:
        given, further = map(np.ascontiguousarray, np.hsplit(values, [2]))
    ours = measured(partial(langevin, given, timeline, further=further))
    found = ours.answer
    lags = found.lag_time[found.lag_time <= 64].astype(int)

    script = bench.peer(
        "NumPy and SciPy", "scipy_langevin", *lags.tolist(), values=values, segment=segment
    )
    gap = abs(abs(found.drift.value / script.answer["drift"]) - 1)
    assert gap < 0.01, f"the drifts differ by {gap:.1%}"
    agreement = f"drift to {gap:.1%}"
    if found.diffusion.value:
        assert found.diffusion.low < script.answer["diffusion"] < found.diffusion.high
        agreement += f", D to {abs(found.diffusion.value / script.answer['diffusion'] - 1):.1%}"

    steady = np.diff(runs).mean() * np.arange(runs.shape[1])
    alone = bench.peer("tidynamics' MSD alone", "tidynamics_msd", runs=runs - steady)
    if values.ndim == 1:
        np.testing.assert_allclose(found.variance[:7], alone.answer["msd"][lags[:7]], rtol=0.02)
    ratio = alone.seconds / ours.seconds
    agreement += f"; {alone.name}: {1000 * alone.seconds:,.1f} ms, {ratio:.2g}×"

    job = bench.server.job("langevin", input=bench.server.lab.upload(values)) if served else None
    assert not job or job.http.answer["values"]["diffusion"]["value"] == found.diffusion.value
    # On a short record the MSD alone is over before any fit has started.
    peer = script if runs.size <= 2 * ROWS[0] else fastest([script, alone])
    return Comparison(f"Langevin fit, {work}", ours, peer, agreement, job)


def an_angle(bench: Bench) -> Iterator[Comparison]:
    angle = wandering(bench.sized(*ROWS))
    yield compare(bench, f"an angle, {len(angle):,} rows", angle % TURN, angle[None], served=True)


def a_plane(bench: Bench) -> Iterator[Comparison]:
    """The convection flow along the two patterns of its single roll and the two of its double."""
    flow = convection(bench.sized(*ROWS))
    rolls = np.array([[1, 1, 1] / np.sqrt(3), [1, 0, -1] / np.sqrt(2)]).T
    values = flow.values @ np.kron(rolls, circle(np.arange(8) * TURN / 8))
    work = f"a plane with two states, {len(values):,} rows"
    yield compare(bench, work, values, flow.angle[None])


def many_segments(bench: Bench) -> Iterator[Comparison]:
    count = bench.sized(60, 2_000, 20_000)
    runs = wandering(150 * count).reshape(count, -1)
    runs += np.random.default_rng(1).uniform(0, TURN, (count, 1))
    yield compare(bench, f"an angle, {count:,} segments of 150 rows", runs.ravel() % TURN, runs)


def a_wake(bench: Bench) -> Iterator[Comparison]:
    if path := bench.public("wake/pod_coefficients.dat"):
        plane = np.loadtxt(path)[1_500:, 1:3]
        angle = np.unwrap(np.angle(plane @ [1, 1j]))
        yield compare(bench, "a wake's two POD modes, 1,500 rows", plane, angle[None])


CASES = [an_angle, a_plane, many_segments, a_wake]
