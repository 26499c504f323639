import os
import select
import signal
from contextlib import contextmanager, suppress

import psutil
import pytest

from attractory.core.flows.convection import convection
from tests.support.deployment import job_children
from tests.support.services import eventually


@pytest.fixture(scope="session")
def flow():
    return convection(2000)


@pytest.fixture(scope="session")
def data(lab, flow):
    return lab.upload(flow.values, dt=3.4, name="flow")


@pytest.fixture(scope="session")
def embedding(lab, data):
    return lab.run("diffusion-map", input=data)["job"]


def has_unread_request(child):
    """A job counts as running a moment before its child is sent the request."""
    pipe = os.open(f"/proc/{child.pid}/fd/0", os.O_RDONLY | os.O_NONBLOCK)
    try:
        return bool(select.select([pipe], [], [], 0)[0])
    finally:
        os.close(pipe)


@pytest.fixture
def stuck_job():
    """A job that stays running, because the process that should compute it is frozen."""

    @contextmanager
    def stuck(lab, data):
        children = eventually(lambda: job_children(lab))
        for child in children:
            child.send_signal(signal.SIGSTOP)
        try:
            id = lab.submit("diffusion-map", input=data)["id"]
            eventually(lambda: lab.job(id)["status"] == "running")
            eventually(lambda: any(map(has_unread_request, children)))
            yield id, children
        finally:
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.send_signal(signal.SIGCONT)

    return stuck
