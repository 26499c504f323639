import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from attractory.core.errors import InputError
from attractory.store import lifecycle, presence
from attractory.store.errors import BusyError
from attractory.store.results import get_result


def test_racing_workers_claim_each_job_once(desk):
    data = desk.upload()
    ids = [desk.submit(input=data, seed=seed) for seed in range(60)]

    def claim_all(worker):
        return [job.id for job in iter(lambda: lifecycle.claim(desk.store, str(worker)), None)]

    with ThreadPoolExecutor(6) as pool:
        claimed = [id for batch in pool.map(claim_all, range(6)) for id in batch]
    assert sorted(claimed) == ids


def test_a_long_sweep_does_not_hold_up_another_user(desk):
    data = desk.upload()
    shared = {"analysis": "diffusion-map", "parameters": {"input": data}}
    desk.submit("ada", "sweep", **shared, vary="seed", over=list(range(500)))
    desk.finish(lifecycle.claim(desk.store, "one"))
    single = desk.submit("ben", input=data, seed=1000)
    assert lifecycle.claim(desk.store, "one").id == single


def test_a_job_waits_for_its_input(desk):
    parent = desk.submit(input=desk.upload())
    child = desk.submit("ada", "langevin", input=parent)
    claimed = lifecycle.claim(desk.store, "one")
    assert lifecycle.claim(desk.store, "two") is None
    desk.finish(claimed)
    assert lifecycle.claim(desk.store, "two").id == child


def test_a_worker_that_lost_its_lease_can_change_nothing(new_desk):
    desk = new_desk(lease_seconds=0.01)
    id = desk.submit(input=desk.upload())
    stale = lifecycle.claim(desk.store, "slow")
    time.sleep(0.03)
    assert lifecycle.requeue_expired(desk.store)
    fresh = lifecycle.claim(desk.store, "quick")

    assert not lifecycle.heartbeat(desk.store, stale, 0.5, "late")
    lifecycle.fail(desk.store, stale, "late", "Too late.")
    assert not desk.finish(stale)
    assert desk.finish(fresh)
    assert desk.read(get_result, id)["attempt"] == 2
    assert [path.parent.name for path in desk.stored_folders()].count("results") == 1


def test_interruptions_are_capped_but_shutdowns_are_free(new_desk):
    desk = new_desk(interruptions=2)
    id = desk.submit(input=desk.upload())
    for _ in range(5):
        lifecycle.release(desk.store, lifecycle.claim(desk.store, "one"))
    lifecycle.interrupt(desk.store, lifecycle.claim(desk.store, "one"), "of a test")
    assert desk.job(id).status == "queued"
    lifecycle.interrupt(desk.store, lifecycle.claim(desk.store, "one"), "of a test")
    assert (desk.job(id).status, desk.job(id).error_code) == ("failed", "interrupted")


def test_a_cancelled_job_stores_no_result(desk):
    id = desk.submit(input=desk.upload())
    claimed = lifecycle.claim(desk.store, "one")
    lifecycle.cancel(desk.store, desk.user("ada"), id)
    assert not desk.finish(claimed)
    assert desk.job(id).status == "cancelled"


def test_an_error_with_a_nul_is_stored(desk):
    id = desk.submit(input=desk.upload())
    lifecycle.fail(desk.store, lifecycle.claim(desk.store, "one"), "odd", "a\0b\ud800")
    assert desk.job(id).error == "a?b?"


def test_racing_retries_with_one_key_make_one_job(desk):
    data = desk.upload()
    with ThreadPoolExecutor(6) as pool:
        ids = set(pool.map(lambda _: desk.submit(input=data, key="k"), range(12)))
    assert len(ids) == 1
    assert desk.submit("ben", input=data, key="k") not in ids
    with pytest.raises(InputError, match="different request"):
        desk.submit(input=data, key="k", seed=1)


def test_the_queue_has_a_limit_for_each_user(new_desk):
    desk = new_desk(queued_jobs=2)
    data = desk.upload()
    for seed in range(2):
        desk.submit(input=data, seed=seed)
    with pytest.raises(BusyError):
        desk.submit(input=data, seed=2)
    assert desk.job(desk.submit("ben", input=data)).status == "queued"


def test_a_large_job_is_left_for_the_worker_that_can_hold_it(desk):
    small = replace(
        desk.store, settings=desk.store.settings.model_copy(update={"job_memory_gb": 1e-9})
    )
    data = desk.upload()
    presence.check_in(small, "small")
    with pytest.raises(InputError, match=r"needs about .* GB"):
        desk.submit(input=data)
    presence.check_in(desk.store, "large")
    id = desk.submit(input=data)
    assert lifecycle.claim(small, "small") is None
    assert lifecycle.claim(desk.store, "large").id == id


def test_comparisons_of_comparisons_cannot_grow_without_bound(desk):
    comparison = desk.submit("ada", "mao", inputs=[desk.upload()] * 200)
    with pytest.raises(InputError, match="over 10,000 datasets"):
        desk.submit("ada", "mao", inputs=[comparison] * 200)
