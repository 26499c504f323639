"""Lost files, and a disk that is nearly full."""

import shutil
from pathlib import Path

import pytest

from attractory.migrations import schema
from attractory.store import lifecycle
from attractory.store.backup import back_up
from attractory.store.errors import ConflictError
from attractory.store.results import locate


def folder_of(desk, id):
    return Path(locate(desk.store, id)["folder"])


def cut_short(folder):
    next(folder.iterdir()).write_bytes(b"")


@pytest.mark.parametrize("damage", [shutil.rmtree, cut_short])
def test_a_damaged_dataset_is_named_and_can_be_uploaded_again(desk, damage):
    data = desk.upload()
    damage(folder_of(desk, data))
    assert (folder_of(desk, desk.upload()) / "values.npy").stat().st_size
    with pytest.raises(ConflictError, match=f"{data}.*upload the file again"):
        folder_of(desk, data)


def test_a_damaged_result_is_not_reused(desk):
    data = desk.upload()
    first = desk.submit(input=data)
    desk.finish(lifecycle.claim(desk.store, "one"))
    cut_short(folder_of(desk, first))
    with pytest.raises(ConflictError, match="rerun"):
        folder_of(desk, first)
    assert desk.job(desk.submit(input=data)).status == "queued"


def test_one_damaged_dataset_costs_a_backup_nothing_else(desk, new_store, tmp_path):
    sound, damaged = desk.upload(), desk.upload(seed=1)
    cut_short(folder_of(desk, damaged))
    assert len(back_up(desk.store, tmp_path / "backup", schema.FORMAT)["lost"]) == 1
    restored = type(desk)(new_store())
    schema.restore(restored.store, tmp_path / "backup")
    assert (folder_of(restored, sound) / "values.npy").stat().st_size


def test_stored_files_leave_room_for_the_database(desk, monkeypatch):
    nearly_full = shutil.disk_usage(desk.store.storage.root)._replace(free=10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: nearly_full)
    with pytest.raises(OSError, match="No space"):
        desk.upload()
    assert desk.stored_folders() == []
