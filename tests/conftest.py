import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.deployment import Deployment
from tests.support.services import Postgres, Redis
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


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def embedded(tmp_path_factory):
    """A server with SQLite and local workers, shared by every test that does it no harm."""
    with Deployment(tmp_path_factory.mktemp("embedded")) as deployment:
        yield deployment


@pytest.fixture(scope="session")
def distributed(tmp_path_factory, postgres):
    """A server with Postgres, Redis and a Celery worker that hears of jobs through Redis alone."""
    folder = tmp_path_factory.mktemp("distributed")
    with Redis() as redis:
        urls = {"database_url": postgres.new_database(), "broker_url": redis.url}
        with Deployment(folder, poll_seconds=3600, **urls) as deployment:
            yield deployment


@pytest.fixture(scope="session", params=["embedded", "distributed"])
def lab(request):
    """Each of the two ways to run."""
    return request.getfixturevalue(request.param)
