from dataclasses import replace

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from attractory.migrations import schema
from attractory.store import lifecycle
from attractory.store.backup import back_up
from attractory.store.errors import SetupError
from attractory.store.results import get_result
from attractory.store.storage import FolderStorage
from attractory.store.tables import metadata


def test_the_migrations_build_the_schema(desk):
    assert desk.read(lambda c: compare_metadata(MigrationContext.configure(c), metadata)) == []


def test_a_newer_database_is_refused(desk):
    desk.read(lambda c: c.execute(text("UPDATE alembic_version SET version_num = '99'")))
    with pytest.raises(SetupError, match="format 99, which is newer"):
        schema.prepare(desk.store)


def test_another_storage_is_refused(desk, tmp_path):
    with pytest.raises(SetupError, match="ATTRACTORY_STORAGE_URL"):
        schema.prepare(replace(desk.store, storage=FolderStorage(tmp_path / "elsewhere")))


def test_a_backup_keeps_results_and_requeues_what_ran(desk, new_store, tmp_path):
    data = desk.upload(drag="3.17")
    done, running = (desk.submit(input=data, seed=seed) for seed in range(2))
    desk.finish(lifecycle.claim(desk.store, "one"))
    lifecycle.claim(desk.store, "one")
    back_up(desk.store, tmp_path / "backup", schema.FORMAT)

    restored = type(desk)(new_store())
    schema.restore(restored.store, tmp_path / "backup")
    assert restored.read(get_result, done) == desk.read(get_result, done)
    assert restored.job(running).status == "queued"
    assert len(restored.stored_folders()) == 3
    with pytest.raises(SetupError, match="in use"):
        schema.restore(restored.store, tmp_path / "backup")


@pytest.mark.parametrize("victim", ["jobs.jsonl", "files/datasets/*/values.npy"])
def test_a_damaged_backup_is_refused_whole(desk, new_store, tmp_path, victim):
    desk.submit(input=desk.upload())
    back_up(desk.store, tmp_path / "backup", schema.FORMAT)
    next((tmp_path / "backup").glob(victim)).write_text("")
    target = new_store()
    with pytest.raises(SetupError, match="damaged"):
        schema.restore(target, tmp_path / "backup")
    assert type(desk)(target).read(schema.stored_format) is None
