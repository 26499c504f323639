import os
import subprocess

import pytest

from attractory.client import Client
from attractory.core.flows.convection import convection
from tests.support.deployment import COMMAND, TOKEN, clean_environment


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test sees the settings or the home of whoever runs it."""
    for name in ("ATTRACTORY_URL", "ATTRACTORY_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ATTRACTORY_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def client(embedded):
    with Client(embedded.url, TOKEN) as client:
        yield client


@pytest.fixture(scope="session")
def flow():
    return convection(2_000)


@pytest.fixture(scope="session")
def cell(client, flow):
    return client.upload(flow.values, dt=3.4, columns=flow.columns, units="K", name="cell")


@pytest.fixture(scope="session")
def explored(client, cell):
    return client.run("explore", input=cell, rings=3, landmarks=500)


@pytest.fixture(scope="session")
def slow_request(client):
    """A comparison that runs for minutes, for tests that stop it."""
    runs = [client.upload(convection(3_000, seed=seed).values).id for seed in (1, 2)]
    return {"inputs": runs, "clusters": 300, "restarts": 100_000}


@pytest.fixture
def start(tmp_path):
    """Starts `attractory` as a shell does, in a process group of its own."""
    started = []

    def start(*arguments, **settings):
        process = subprocess.Popen(
            [COMMAND, *map(str, arguments)],
            env=clean_environment(home=os.environ["ATTRACTORY_HOME"], **settings),
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()
