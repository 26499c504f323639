import numpy as np
import pytest

from attractory.core.flows.convection import ROTATING_DRIFT, convection
from attractory.core.timeline import Timeline
from attractory.formats.dataset import Grid


def waves(rows=120):
    """A travelling and a standing wave on a grid, with noise."""
    x, y = (axis.ravel() for axis in np.meshgrid(np.linspace(0, 9, 40), np.linspace(-2, 2, 16)))
    t = 0.1 * np.arange(rows)[:, None]
    field = np.exp(-(y**2)) * np.cos(2 * x - 3 * t) + y * np.exp(-(y**2)) * np.cos(7.3 * t)
    field += 0.05 * np.random.default_rng(0).standard_normal(field.shape)
    return field, Timeline.regular(rows, 0.1, "s"), Grid(np.column_stack([x, y]), ("u",), (16, 40))


@pytest.mark.parametrize("settings", [{}, {"method": "noise-robust"}, {"rank": 4}, {"delays": 2}])
def test_dmd_of_snapshots_finds_both_waves_and_repeats(workbench, settings):
    field, timeline, grid = waves()
    saved = workbench.run("dmd", input=workbench.add(field, timeline, grid=grid), **settings)
    turns = [mode["angular_frequency"] for mode in saved.values["modes"][:4]]
    assert turns == pytest.approx([3, -3, 7.3, -7.3], rel=2e-3)
    assert saved.arrays["shapes_real"].shape == (len(saved.values["modes"]), 640)
    workbench.assert_repeats(saved)


def test_dmd_draws_its_figures_only_when_it_has_modes(workbench):
    field, timeline, grid = waves()
    saved = workbench.run("dmd", input=workbench.add(field, timeline, grid=grid))
    assert set(workbench.figures(saved)) == {"spectrum", "shapes"}
    noise = workbench.add(np.random.default_rng(0).standard_normal((500, 3)))
    empty = workbench.run("dmd", input=noise)
    assert (empty.values["modes"], workbench.figures(empty)) == ([], {})
    workbench.assert_repeats(empty)


def test_koopman_on_a_diffusion_map_finds_the_rotation(workbench):
    flow = convection(6000)
    data = workbench.add(flow.values, flow.timeline, names=flow.columns)
    embedding = workbench.run("diffusion-map", input=data, epsilon=5e-4, landmarks=800, start=340)
    saved = workbench.run("koopman", input=workbench.keep(embedding))
    assert saved.values["period"] == pytest.approx(2 * np.pi / ROTATING_DRIFT, rel=0.15)
    assert saved.values["modes"][0] == saved.values["rotation"]
    assert saved.arrays["eigenfunctions_real"].shape == (5900, 12)
    assert saved.arrays["forecast"].shape[1] == 24
    assert 0 < saved.values["skill"] < saved.arrays["skill_by_lead"][0] < 1
    assert set(workbench.figures(saved)) == {"spectrum", "eigenfunctions", "shapes", "skill"}
    workbench.assert_repeats(saved)
