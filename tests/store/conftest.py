import hashlib

import numpy as np
import pytest

from attractory.analyses.catalog import analyses
from attractory.formats.dataset import Attribute
from attractory.formats.ingest import ingest
from attractory.formats.options import ReadOptions
from attractory.migrations import schema
from attractory.store import bundles, lifecycle, users
from attractory.store.datasets import ORIGINAL_FILE, Upload, add_dataset
from attractory.store.jobs import get_job
from attractory.store.provenance import provenance
from attractory.store.settings import Settings
from attractory.store.store import Store
from attractory.store.submission import Submission, submit


def read_here(path, name, options, folder):
    return ingest(path, name, options, folder).model_dump(mode="json")


class Desk:
    """A store, driven by hand as the API and the workers drive it."""

    def __init__(self, store):
        self.store = store

    def user(self, name):
        return self.read(lambda connection: users.user_named(self.store, connection, name))

    def read(self, query, *arguments):
        with self.store.database.connection() as connection:
            return query(connection, *arguments)

    def upload(self, owner="ada", *, name="run", seed=0, **attributes):
        with self.store.storage.scratch() as scratch:
            (folder := scratch / "received").mkdir()
            with (folder / ORIGINAL_FILE).open("wb") as file:
                np.save(file, np.random.default_rng(seed).normal(size=(50, 3)))
            sha256 = hashlib.sha256((folder / ORIGINAL_FILE).read_bytes()).hexdigest()
            listed = [Attribute(*pair) for pair in attributes.items()]
            upload = Upload(folder, sha256, name, ReadOptions(), listed)
            return add_dataset(self.store, owner, upload, read_here).id

    def submit(self, owner="ada", name="diffusion-map", /, *, key=None, **given):
        analysis = analyses()[name]
        submission = Submission(analysis, analysis.parameters(**given), owner, idempotency_key=key)
        return submit(self.store, submission)[0].id

    def job(self, id):
        return self.read(get_job, id)

    def finish(self, claimed):
        """Whether the attempt's result was stored."""
        with self.store.storage.scratch() as scratch:
            (folder := scratch / "result").mkdir()
            (folder / "attempt").write_text(str(claimed.attempts))
            bundle = bundles.write(self.store, "results", claimed.id, folder)
        record = self.read(provenance, claimed, claimed.parameters)
        result = {"record": {}, "views": {"": {"attempt": claimed.attempts}}, "provenance": record}
        return lifecycle.succeed(self.store, claimed, bundle, result, "")

    def stored_folders(self):
        bundles.collect(self.store)
        root = self.store.storage.root
        return [
            path for kind in ("uploads", "datasets", "results") for path in root.glob(f"{kind}/*")
        ]


@pytest.fixture(params=["sqlite", "postgres"])
def new_store(request, tmp_path):
    """Makes stores, each with its own empty database and folder."""
    made = []

    def make(**settings):
        if request.param == "postgres":
            settings["database_url"] = request.getfixturevalue("postgres").new_database()
        made.append(Store.from_settings(Settings(home=tmp_path / f"home{len(made)}", **settings)))
        return made[-1]

    yield make
    for store in made:
        store.database.engine.dispose()


@pytest.fixture
def new_desk(new_store):
    def make(**settings):
        store = new_store(**settings)
        schema.prepare(store)
        for name in ("ada", "ben"):
            users.add_user(store, name)
        return Desk(store)

    return make


@pytest.fixture
def desk(new_desk):
    return new_desk()
