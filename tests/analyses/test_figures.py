"""What the figures show, read back from their axes."""

from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from attractory.analyses.catalog import analyses, plots_of
from attractory.analyses.perform import perform
from attractory.analyses.seam import FinishedPoint
from attractory.core.flows.convection import convection
from attractory.core.timeline import Timeline
from attractory.formats.tables import key_tables
from attractory.report.figures import render


def drawn(saved, name):
    plots_of(saved)[name].draw(figure := Figure(), saved)
    return figure.axes


def explored(workbench, flow, **parameters):
    return workbench.run("explore", input=workbench.add(flow.values, flow.timeline), **parameters)


def swept(workbench, points):
    sweep = analyses()["sweep"]
    given = sweep.parameters(analysis="langevin", vary="seed", over=[point.x for point in points])
    return perform(sweep, given, replace(workbench.context, points=points))


def test_the_overview_shows_the_ring_where_the_first_coordinates_mix_the_states(workbench):
    saved = explored(workbench, convection(single_life=53.0, double_life=270.0), landmarks=1_500)
    assert "plane_unmixed" in {warning.code for warning in saved.warnings}
    plane = drawn(saved, "overview")[0]
    assert (plane.get_xlabel(), plane.get_ylabel()) == ("Ring axis 1", "Ring axis 2")
    # No plane holds more of the ring than its two principal axes do.
    ring = saved.arrays["embedding"][saved.arrays["state"] == 1, :4]
    most = np.linalg.eigvalsh(np.cov(ring.T))[-2:].sum()
    assert np.trace(np.cov(plane.collections[1].get_offsets().T)) == pytest.approx(most, rel=0.02)


def test_the_overview_adds_the_angles_plane_where_the_boxes_cover_another(workbench):
    saved = explored(workbench, convection(3_000), landmarks=600, box_coordinates=[4, 5])
    planes = [(axes.get_xlabel(), axes.get_ylabel()) for axes in drawn(saved, "overview")[:2]]
    assert planes == [("ξ4", "ξ5"), ("ξ2", "ξ3")]


def test_a_long_angle_is_drawn_with_few_points_that_count_every_step_but_no_gap(workbench):
    time = np.r_[0:30_000, 40_000:70_001]
    angle = 0.1 * time + 0.01 * np.random.default_rng(0).standard_normal(len(time)).cumsum()
    saved = workbench.run("langevin", input=workbench.add(angle, Timeline.from_times(time)))
    measured, steady = drawn(saved, "angle")[0].lines
    turns = np.diff(angle)[np.diff(time) == 1].sum() / (2 * np.pi)
    assert len(measured.get_xdata()) < 10_000
    assert_allclose(measured.get_xydata()[-1], [70_000, turns])
    assert steady.get_ydata()[-1] == pytest.approx(turns, rel=1e-3)


def test_many_visits_are_drawn_with_few_steps_that_keep_the_longest(workbench):
    state = np.repeat(np.arange(8_000) % 2, np.random.default_rng(0).geometric(1 / 20, 8_000))
    rows = state + 0.05 * np.random.default_rng(1).standard_normal(len(state))
    saved = workbench.run("transition-matrix", input=workbench.add(rows))
    lengths = np.sort(saved.arrays["visit_length"][saved.arrays["visit_state"] == 0])
    length, share = drawn(saved, "visits")[0].lines[0].get_xydata()[1:].T
    assert len(length) < 1_000 < len(lengths)
    assert_allclose(length[-100:], lengths[-100:])
    assert_allclose(length, lengths[np.rint((1 - share) * len(lengths)).astype(int)])


def test_an_estimate_with_no_finite_interval_does_not_pass_for_an_exact_one(workbench):
    def point(x, low, high):
        drift = {"value": 2.0, "low": low, "high": high, "unit": "rad/s"}
        return FinishedPoint(x, "job", {"drift": drift}, "")

    saved = swept(workbench, [point(1, 1.0, 3.0), point(2, None, None)])
    hollow = [line for line in drawn(saved, "sweep")[0].lines if line.get_mfc() == "white"]
    assert [line.get_xydata().tolist() for line in hollow] == [[[2, 2]]]
    [table] = key_tables({"analysis": "sweep", "values": saved.values})
    assert [row[1] for row in table.rows] == ["2.0 ± 1.0", "2.0, with no finite interval"]


def test_a_sweep_keeps_drifts_of_unknown_sign_apart_from_signed_ones(workbench):
    def point(x, known):
        drift = {"value": 2.0, "low": 1.0, "high": 3.0, "unit": "rad/s"}
        return FinishedPoint(x, "job", {"drift": drift, "drift_sign_known": known}, "")

    saved = swept(workbench, [point(1, True), point(2, False)])
    names = [axes.get_ylabel() for axes in drawn(saved, "sweep")]
    assert names == ["drift (rad/s)", "drift size (rad/s)"]
    assert [q["value"] for q in saved.values["quantities"]] == [[2, None], [None, 2]]


def test_the_servers_own_matplotlib_settings_change_no_figure(workbench):
    saved = workbench.run("pod", inputs=workbench.add(np.eye(4)), rank=1)
    plain = render(plots_of(saved)["mean"], saved, "png")
    with matplotlib.rc_context({"text.usetex": True, "figure.autolayout": True}):
        assert render(plots_of(saved)["mean"], saved, "png") == plain
