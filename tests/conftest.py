import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.workbench import Workbench

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("ATTRACTORY_PUBLIC_DATA")
    if not folder:
        pytest.skip("ATTRACTORY_PUBLIC_DATA does not name a folder of public data")
    return Path(folder)


@pytest.fixture
def workbench(tmp_path):
    return Workbench(tmp_path)
