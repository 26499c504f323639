"""A thin ring round a crowded core, where the leading coordinates mix the two."""

import numpy as np
import pytest
import scipy

from attractory.core.flows.convection import convection
from attractory.core.langevin.model import langevin
from attractory.core.transition.model import transition_matrix
from tests.core.test_langevin import DIFFUSION, DRIFT, circle, codes, covers

MAJORITY = {"single_life": 53.0, "double_life": 270.0}


def both_rolls(rows, **settings):
    """The flow along the single roll's two patterns, and then along the double roll's."""
    flow = convection(rows, **settings)
    waves = circle(np.arange(8) * np.pi / 4)
    rings = np.array([[1, 1, 1] / np.sqrt(3), [1, 0, -1] / np.sqrt(2)]).T
    return flow, flow.values @ np.kron(rings, waves)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("drift", [DRIFT, 0.0])
def test_any_mixture_gives_the_single_rolls_numbers(seed, drift):
    flow, pure = both_rolls(30_000, seed=seed, drift=drift, **MAJORITY)
    mixture = pure @ scipy.stats.ortho_group.rvs(4, random_state=seed) if seed else pure[:, ::-1]
    plane, further = np.hsplit(mixture, 2)
    found = langevin(plane, flow.timeline, handedness=None, further=further)
    truth = langevin(flow.angle, flow.timeline, valid=~flow.double_roll)
    assert seed or "plane_unmixed" in codes(found)
    assert found.drift.value == pytest.approx(abs(truth.drift.value), abs=0.05 * DRIFT)
    assert covers(found.diffusion, DIFFUSION)
    assert found.share_dropped == pytest.approx(flow.double_roll.mean(), abs=0.03)
    chain = transition_matrix(plane, flow.timeline, further=further)
    assert np.mean(chain.state == ~flow.double_roll) > 0.95
    assert chain.period == (pytest.approx(2 * np.pi / drift, rel=0.15) if drift else None)


def test_a_plane_that_holds_the_ring_is_kept():
    flow, pure = both_rolls(9_280, **MAJORITY)
    plane, further = np.hsplit(pure, 2)
    assert "plane_unmixed" not in codes(langevin(plane, flow.timeline, further=further))
    assert transition_matrix(plane, flow.timeline, further=further).axes == ("x1", "x2")


@pytest.mark.parametrize("seed", range(3))
def test_brief_visits_to_a_still_ring_have_an_angle(seed):
    flow, pure = both_rolls(9_280, seed=seed, drift=0.0, **MAJORITY)
    assert covers(langevin(pure[:, :2], flow.timeline).drift, 0.0)
