import itertools
from dataclasses import dataclass

import numpy as np
import pytest

from attractory.core.errors import InputError
from attractory.formats.dataset import Dataset
from attractory.formats.dataset_files import open_dataset
from attractory.formats.ingest import ingest
from attractory.formats.options import ReadOptions
from attractory.formats.summary import DatasetSummary


@dataclass(frozen=True)
class Read:
    summary: DatasetSummary
    dataset: Dataset

    def __getattr__(self, name):
        return getattr(self.summary, name)

    @property
    def values(self):
        return np.asarray(self.dataset.values)

    @property
    def time(self):
        return self.dataset.timeline.time

    @property
    def notes(self):
        return {warning.code: warning.message for warning in self.summary.warnings}


class Reader:
    """Reads a path, or text or bytes, as an upload whose name says nothing."""

    def __init__(self, folder):
        self.folder = folder
        self.numbers = itertools.count()

    def __call__(self, content, **options):
        home = self.folder / f"upload{next(self.numbers)}"
        (stored := home / "stored").mkdir(parents=True)
        path = content
        if isinstance(content, str | bytes):
            path = home / "received"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        try:
            summary = ingest(path, "upload", ReadOptions(**options), stored)
        finally:
            assert {entry.name for entry in home.iterdir()} <= {"stored", "received"}
        assert "\\u0000" not in summary.model_dump_json().replace("\\\\", "")
        dataset = open_dataset(stored, "upload")
        assert dataset.values.shape == (summary.rows, summary.width)
        assert np.isfinite(dataset.timeline.time).all()
        return Read(summary, dataset)

    def refusal(self, content, code, **options):
        with pytest.raises(InputError) as caught:
            self(content, **options)
        assert caught.value.code == code, caught.value
        return str(caught.value)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    return Reader(tmp_path_factory.mktemp("uploads"))
