from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from attractory.formats.dataset_files import open_dataset
from attractory.store import bundles, lifecycle, removal, users
from attractory.store.errors import ConflictError, TooLargeError
from attractory.store.jobs import JobSearch, list_jobs
from attractory.store.results import get_result, locate


def rows_of(desk, id):
    return len(open_dataset(Path(locate(desk.store, id)["folder"]), "").values)


def delete(desk, id, force=False):
    remove = removal.delete_dataset if id.startswith("ds_") else removal.delete_job
    remove(desk.store, desk.user("ada"), id, force=force)


def test_equal_uploads_share_files_until_the_last_is_deleted(desk):
    first, second = desk.upload(), desk.upload()
    assert len(desk.stored_folders()) == 2
    delete(desk, first)
    assert len(desk.stored_folders()) == 2
    assert rows_of(desk, second) == 50
    delete(desk, second)
    assert desk.stored_folders() == []
    assert desk.user("ada").stored_bytes == 0


def test_an_upload_survives_the_deletion_of_the_copy_that_it_found(desk, monkeypatch):
    doomed = [desk.upload()]
    find = bundles.find

    def find_then_delete(connection, digest):
        found = find(connection, digest)
        if doomed:
            delete(desk, doomed.pop())
            bundles.collect(desk.store)
        return found

    monkeypatch.setattr(bundles, "find", find_then_delete)
    assert rows_of(desk, desk.upload()) == 50
    assert len(desk.stored_folders()) == 2


def test_uploads_and_deletions_of_the_same_bytes_race_safely(desk):
    def cycle(_):
        id = desk.upload()
        bundles.collect(desk.store)
        rows = rows_of(desk, id)
        delete(desk, id)
        return rows

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(cycle, range(40))) == {50}
    assert desk.stored_folders() == []


def test_deleting_an_input_names_its_dependants_unless_forced(desk):
    data = desk.upload()
    parent = desk.submit(input=data)
    child = desk.submit("ben", "langevin", input=parent)
    for _ in range(2):
        desk.finish(lifecycle.claim(desk.store, "one"))
    with pytest.raises(ConflictError, match=f"{parent}.*{child}"):
        delete(desk, data)
    delete(desk, data, force=True)
    behind = desk.read(get_result, child)["provenance"]["inputs"][0]["provenance"]["inputs"]
    assert behind[0]["id"] == data


def test_a_reused_result_outlives_the_job_that_computed_it(desk):
    first = desk.submit(input=desk.upload())
    desk.finish(lifecycle.claim(desk.store, "one"))
    copy = desk.upload(name="the same bytes")
    second = desk.submit(input=copy)
    assert desk.job(second).reused_from == first
    delete(desk, first)
    bundles.collect(desk.store)
    place = locate(desk.store, second)
    assert (Path(place["folder"]) / "attempt").exists()
    assert place["record"]["parameters"]["input"] == copy


def test_other_bytes_or_parameters_are_not_reused(desk):
    data = desk.upload()
    desk.submit(input=data)
    desk.finish(lifecycle.claim(desk.store, "one"))
    others = [desk.submit(input=data, alpha=0.5), desk.submit(input=desk.upload(seed=1))]
    assert [desk.job(id).status for id in others] == ["queued", "queued"]


def test_an_upload_over_the_quota_leaves_nothing(desk):
    users.set_quota(desk.store, "ada", 100)
    with pytest.raises(TooLargeError, match="quota"):
        desk.upload()
    assert desk.stored_folders() == []


def test_tidying_removes_only_scratch_folders_without_an_owner(desk):
    storage = desk.store.storage
    with storage.scratch() as live:
        (orphan := live.with_name("orphan")).mkdir()
        storage.tidy()
        assert (live.exists(), orphan.exists()) == (True, False)


def test_a_job_is_reused_only_on_the_very_computation_that_it_read(desk):
    data = desk.upload()
    first, computed_again = (desk.submit(input=data) for _ in range(2))
    desk.submit("ada", "langevin", input=first)
    for _ in range(3):
        desk.finish(lifecycle.claim(desk.store, "one"))
    parents = [desk.submit(input=data), computed_again]
    children = [desk.job(desk.submit("ada", "langevin", input=parent)) for parent in parents]
    assert [child.status for child in children] == ["succeeded", "queued"]


def test_the_points_of_a_deleted_sweep_are_listed_on_their_own(desk):
    shared = {"analysis": "dmd", "parameters": {"input": desk.upload()}}
    delete(desk, desk.submit("ada", "sweep", **shared, vary="lag", over=[1, 2]))
    assert len(desk.read(list_jobs, JobSearch(sweep="")).items) == 2
