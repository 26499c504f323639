from functools import cache

import numpy as np
import pytest

from attractory.core.diffusion.map import diffusion_map
from attractory.core.flows.convection import convection
from attractory.core.flows.noise import relaxed, remembering_noise
from attractory.core.timeline import Timeline
from attractory.core.transition.model import transition_matrix
from attractory.core.transition.states import longest_first, split_at_half, two_states
from attractory.core.transition.visits import BETWEEN, visits
from tests.support.chains import codes, noisy_ring, switching

PERIOD = 2 * np.pi / 0.01222
MAJORITY = {"single_life": 53.0, "double_life": 270.0}


@cache
def embedded(rows, **settings):
    flow = convection(rows, **settings)
    found = diffusion_map(flow.values, flow.timeline, count=4, landmarks=1_500)
    return flow, found.embedding, found.timeline


def analysed(rows, **settings):
    flow, embedding, timeline = embedded(rows, **settings)
    return flow, transition_matrix(embedding[:, :2], timeline, further=embedding[:, 2:])


def lives(found):
    return [life.value for life in found.lifetimes]


def matched(found, truth):
    return np.mean(found.state == truth)


@pytest.mark.parametrize(
    "settings",
    [{}, {"seed": 1}, {"drift": 0.0}, {"smoothing": 0.0}, {"noise": 0.004}, MAJORITY],
    ids=str,
)
@pytest.mark.parametrize(
    ("rows", "period", "long", "short"), [(9_280, 0.15, 0.5, 0.4), (302_360, 0.04, 0.15, 0.12)]
)
def test_the_defaults_recover_the_convection_flow(settings, rows, period, long, short):
    flow, found = analysed(rows, **settings)
    assert lives(found) == [pytest.approx(270, rel=long), pytest.approx(53, rel=short)]
    assert matched(found, flow.double_roll ^ (settings == MAJORITY)) > 0.95
    assert found.period == (None if "drift" in settings else pytest.approx(PERIOD, rel=period))
    assert not codes(found) - {"no_rotation", "rough_period", "plane_unmixed"}


def test_sampling_ten_times_faster_changes_only_time_over_exits():
    _, embedding, timeline = embedded(302_360, dt=0.34)
    plane, slow = embedding[:, :2], timeline.take(np.arange(0, len(timeline), 10), 10)
    fast = transition_matrix(plane, timeline)
    assert lives(fast) == pytest.approx(lives(transition_matrix(plane[::10], slow)), rel=0.05)
    assert fast.lifetimes[0].low < 270 < fast.lifetimes[0].high
    assert fast.diffusion == pytest.approx(9.74e-3, rel=0.2)
    by_exits = transition_matrix(plane, timeline, lifetime_rule="exits")
    exits = np.count_nonzero((fast.state[:-1] == 0) & (fast.state[1:] == 1))
    assert lives(by_exits)[0] == pytest.approx(0.34 * np.sum(fast.state == 0) / exits)
    slowly = transition_matrix(plane[::10], slow, lifetime_rule="exits")
    assert lives(by_exits)[0] < 0.8 * lives(slowly)[0]


def test_the_sign_of_the_first_real_mode_finds_the_rolls_of_a_rotating_flow():
    flow, embedding, timeline = embedded(302_360)
    found = transition_matrix(embedding[:, :2], timeline, split="sign")
    assert found.modes[found.split_mode - 1].imag == 0
    assert matched(found, flow.double_roll) > 0.9


@pytest.mark.parametrize("width", [1, 2, 3])
@pytest.mark.parametrize("memory", [100.0, 1e4])
def test_slow_noise_has_no_states(width, memory):
    for seed in range(12):
        noise = remembering_noise(np.random.default_rng(seed), (3_000, width), 1.0, memory)
        found = diffusion_map(noise, count=4, landmarks=300)
        plane, further = np.hsplit(found.embedding, 2)
        assert two_states(plane, found.timeline, further=further).count == 1
        assert two_states(noise).count == 1


def test_a_ring_seen_from_its_side_round_a_crowded_core_is_a_state():
    flow = convection(9_280, seed=47, **MAJORITY)
    embedding = diffusion_map(flow.values, flow.timeline, count=4, landmarks=1_000).embedding
    found = two_states(embedding[:, :2], further=embedding[:, 2:])
    assert matched(found, ~flow.double_roll) > 0.9


def test_the_outer_state_is_numbered_one():
    flow, embedding, timeline = embedded(9_280)
    assert matched(two_states(embedding[:, :2], timeline), ~flow.double_roll) > 0.95


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("drift", [0.0, 0.01222])
def test_a_flow_that_never_splits_has_one_state(seed, drift):
    _, found = analysed(9_280, seed=seed, drift=drift, double_life=1e-3)
    assert found.lifetimes == ()
    assert not found.state.any()


@pytest.mark.parametrize("width", [1, 2, 3])
def test_two_clouds_side_by_side(width):
    random = np.random.default_rng(width)
    state = switching(random, 60_000, (1 / 200, 1 / 50))
    found = transition_matrix(5 * state[:, None] / width**0.5 + random.normal(size=(60_000, width)))
    assert matched(found, state) > 0.98
    assert lives(found) == pytest.approx([200, 50], rel=0.25)
    assert found.shares == pytest.approx([0.8, 0.2], abs=0.03)


def test_an_inner_state_off_the_centre_of_a_ring():
    random = np.random.default_rng(0)
    inside = switching(random, 20_000, (1 / 100, 1 / 50)) == 0
    plane = noisy_ring(random, 20_000, noise=0.03)
    plane[inside] = [0.55, 0] + 0.05 * random.normal(size=(inside.sum(), 2))
    assert matched(transition_matrix(plane), ~inside) > 0.98


def test_box_numbers_in_no_order_are_grouped_by_their_moves():
    random = np.random.default_rng(0)
    state = switching(random, 40_000, (1 / 100, 1 / 40))
    found = transition_matrix(state + 2 * random.integers(3, size=len(state)))
    np.testing.assert_array_equal(found.state, state)


def test_stays_that_are_not_exponential_are_counted():
    random = np.random.default_rng(0)
    stays = np.ceil(random.gamma(3, [100 / 3, 60 / 3], (600, 2))).astype(int)
    state = np.repeat(np.tile([0, 1], 600), stays.ravel())
    found = transition_matrix(state + 0.12 * random.normal(size=len(state)))
    assert lives(found) == pytest.approx(stays.mean(axis=0), rel=0.02)
    assert "lifetimes_counted" in codes(found)


def test_three_sets():
    random = np.random.default_rng(0)
    state = switching(random, 150_000, (1 / 300, 1 / 150, 1 / 60))
    plane = np.array([[0, 0], [7, 0], [3, 7]])[state] + random.normal(size=(len(state), 2))
    found = transition_matrix(plane, sets=3)
    assert matched(found, state) > 0.99
    assert lives(found) == pytest.approx([300, 150, 60], rel=0.3)
    assert "sets_not_distinct" not in codes(found)
    assert transition_matrix(random.normal(size=(5_000, 2)), sets=3).lifetimes == ()
    assert "sets_not_distinct" in codes(transition_matrix(noisy_ring(random, 9_000, 0), sets=3))


def test_a_visit_ends_in_another_core_or_with_its_segment():
    core = np.array([BETWEEN, 0, BETWEEN, 0, 1, 1, BETWEEN, 0, -1, 0, 1])
    seen = visits(core, Timeline.regular(len(core)).without(core == -1))
    assert seen.state.tolist() == [0, 1, 0, 0, 1]
    assert seen.rows.tolist() == [3, 3, 1, 1, 1]
    assert seen.left.tolist() == [True, True, False, True, False]
    assert seen.complete.tolist() == [False, True, False, False, False]


def in_stretches(rows):
    _, embedding, timeline = embedded(302_360)
    time = timeline.time + 100 * (np.arange(len(timeline)) // rows)
    return transition_matrix(embedding[:, :2], Timeline.from_times(time))


def test_stretches_shorter_than_a_stay_give_the_same_lifetimes_and_no_false_diffusion():
    found = in_stretches(15)
    assert lives(found) == pytest.approx([270, 53], rel=0.12)
    assert found.diffusion is None
    assert found.period == pytest.approx(PERIOD, rel=0.04)


def test_stretches_shorter_than_a_passage_give_no_lifetimes():
    found = in_stretches(5)
    assert found.lifetimes == ()
    assert any("too short" in warning.message for warning in found.warnings)


def test_clean_jumps_are_counted_however_short_the_stretches():
    random, rows = np.random.default_rng(0), np.arange(100_000)
    record = switching(random, len(rows), (1 / 100, 1 / 50)) + 0.1 * random.normal(size=len(rows))
    found = transition_matrix(record, Timeline.from_times(rows + rows // 5))
    assert lives(found) == pytest.approx([100, 50], rel=0.12)


@pytest.mark.parametrize("lag", [1, 3])
def test_a_lag_within_the_angle_s_memory_does_not_lower_the_diffusion(lag):
    _, embedding, timeline = embedded(302_360)
    found = transition_matrix(embedding[:, :2], timeline, lag=lag)
    assert found.diffusion == pytest.approx(9.74e-3, rel=0.2)


def test_scattered_missing_rows_do_not_shorten_the_lifetimes():
    _, embedding, timeline = embedded(302_360)
    holed = embedding[:, :2].copy()
    holed[np.random.default_rng(0).random(len(holed)) < 0.02] = np.nan
    whole = transition_matrix(embedding[:, :2], timeline)
    assert lives(transition_matrix(holed, timeline)) == pytest.approx(lives(whole), rel=0.06)


def test_a_long_record_s_interval_allows_for_a_boundary_that_is_off_centre():
    random, lives = np.random.default_rng(0), (80, 16)
    switches = np.cumsum(random.exponential(lives, (40_000, 2)))
    jumps = np.searchsorted(switches, np.arange(3_000_000)) % 2
    height = relaxed(0.3 * jumps, 0.7) ** 1.3
    timeline = Timeline.regular(len(height))
    _, found = longest_first(split_at_half(height, timeline), timeline, "autocorrelation")
    long = found.estimates[0]
    assert long.low < lives[0] < long.value / 1.03
