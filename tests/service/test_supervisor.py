"""A child's limits, and what a full disk does."""

import errno
import shutil
import subprocess
import sys

import numpy as np
import pytest
from starlette.testclient import TestClient

from attractory.api.app import create_app
from attractory.cli.wiring import ensure_first_user, running_service
from attractory.core.errors import InputError
from attractory.migrations import schema
from attractory.store import storage
from attractory.store.settings import Settings
from attractory.store.store import Store
from attractory.worker import warmup
from attractory.worker.child import _refusal
from attractory.worker.supervisor import Child, Watch


@pytest.fixture(scope="module")
def child():
    child = Child(threads=1, warm_for="nothing")
    yield child
    child.close()


def read(child, folder, **limits):
    np.save(folder / "rows.npy", np.arange(12.0).reshape(4, 3) ** 2)
    (out := folder / "out").mkdir(exist_ok=True)
    arguments = {"folder": str(out), "path": str(folder / "rows.npy"), "name": "x", "options": {}}
    return child.call(
        "read", arguments, Watch(**{"memory": 10**10, "seconds": 100} | limits, locate=None)
    )


@pytest.mark.parametrize(
    ("limit", "code"), [({"memory": 10**6}, "out_of_memory"), ({"seconds": 0}, "out_of_time")]
)
def test_a_task_past_a_limit_is_stopped_with_that_reason(child, tmp_path, limit, code):
    with pytest.raises(InputError) as stopped:
        read(child, tmp_path, **limit)
    assert stopped.value.code == code
    assert read(child, tmp_path)["rows"] == 4


def test_every_step_of_warming_up_works():
    for steps in warmup.STEPS.values():
        for step in steps:
            step()
    assert {"numba", "polars", "matplotlib"} <= sys.modules.keys()


def test_the_server_and_the_supervisor_load_no_numba():
    program = (
        "import sys, attractory.cli.wiring, attractory.api.app, attractory.worker.broker;"
        "print([name for name in ('numba', 'matplotlib', 'polars') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_a_full_disk_is_known_whatever_a_library_calls_it(tmp_path, monkeypatch):
    error = RuntimeError("NetCDF: HDF error")
    assert _refusal(error, tmp_path)[0] == "internal_error"
    full = shutil.disk_usage(tmp_path)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    assert _refusal(error, tmp_path)[0] == "disk_full"


def test_a_full_disk_fails_one_request_and_one_job(tmp_path, monkeypatch):
    def full(_path):
        raise OSError(errno.ENOSPC, "No space left on device")

    store = Store.from_settings(Settings(home=tmp_path, token="t"))
    schema.prepare(store)
    ensure_first_user(store)
    rows = "\n".join(f"{np.cos(n / 3)},{np.sin(n / 3)}" for n in range(100))
    with (
        running_service(store, warm=False) as service,
        TestClient(create_app(service), headers={"Authorization": "Bearer t"}) as http,
    ):

        def analyse():
            return http.post("/v1/analyses/dmd?wait=200", json={"input": data}).json()

        data = http.post("/v1/datasets", content=rows).json()["id"]
        with monkeypatch.context() as patch:
            patch.setattr(storage, "flush", full)
            assert http.post("/v1/datasets", content=rows + "\n1,0").status_code == 507
            assert analyse()["error_code"] == "disk_full"
        assert analyse()["status"] == "succeeded"
        assert len(http.get("/v1/datasets").json()["items"]) == 1
