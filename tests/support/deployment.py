"""A real attractory: `serve` and any workers as processes, started as users start them."""

import io
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx2
import numpy as np
import psutil

from tests.support.services import eventually, free_port

COMMAND = str(Path(sys.executable).with_name("attractory"))
TOKEN = "first-token-of-the-tests"


def clean_environment(**settings):
    inherited = {key: value for key, value in os.environ.items() if "ATTRACTORY_" not in key}
    return inherited | {f"ATTRACTORY_{key.upper()}": str(value) for key, value in settings.items()}


class Deployment:
    """Keywords are settings, such as `database_url`. With a `broker_url` it starts one worker."""

    def __init__(self, folder, **settings):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.settings = {"home": self.folder / "home", "token": TOKEN} | settings
        self.url = f"http://127.0.0.1:{free_port()}"
        self.http = self.client(TOKEN)
        self.processes = []

    def __enter__(self):
        try:
            self.start_api()
            if "broker_url" in self.settings:
                self.start_worker()
            eventually(lambda: self.http.get("/ready").is_success, 120)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.send_signal(signal.SIGCONT)
            process.terminate()
        for process in self.processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(30)
            process.kill()

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx2.Client(base_url=self.url, headers=headers, timeout=600, trust_env=False)

    def start_api(self, *flags):
        self.api = self._spawn("serve", "--port", self.url.rpartition(":")[2], *flags)

        def is_up():
            assert self.api.poll() is None, self.log
            return self.http.get("/health").is_success

        eventually(is_up, 120, tolerating=httpx2.TransportError)
        return self.api

    def start_worker(self, **settings):
        self.worker = self._spawn("worker", **settings)
        return self.worker

    def command(self, *arguments, **settings):
        """Run `attractory` to its end, with this deployment's settings."""
        return subprocess.run(
            [COMMAND, *map(str, arguments)],
            env=clean_environment(**self.settings | settings),
            capture_output=True,
            text=True,
        )

    def upload(self, content, **options):
        """The ID of a dataset made from a path, bytes, an array, or a dict of arrays."""
        if isinstance(content, Path):
            with content.open("rb") as file:
                return self.upload(file, **{"name": content.name} | options)
        if isinstance(content, np.ndarray | dict):
            file = io.BytesIO()
            np.savez(file, **content) if isinstance(content, dict) else np.save(file, content)
            content = file.getvalue()
        return expect(201, self.http.post("/v1/datasets", content=content, params=options))["id"]

    def submit(self, analysis, /, *, wait=0, reuse=False, **parameters):
        query = {"wait": wait, "reuse": reuse}
        return expect(
            202, self.http.post(f"/v1/analyses/{analysis}", json=parameters, params=query)
        )

    def job(self, id, wait=0):
        return expect(200, self.http.get(f"/v1/jobs/{id}", params={"wait": wait}))

    def result(self, id):
        return expect(200, self.http.get(f"/v1/jobs/{id}/result"))

    def run(self, analysis, /, **parameters):
        """Submit, wait, and fetch the result, which is always computed afresh."""
        job = self.submit(analysis, wait=500, **parameters)
        assert job["status"] == "succeeded", job
        return self.result(job["id"])

    def array(self, id, name):
        reply = self.http.get(f"/v1/jobs/{id}/arrays/{name}.npy").raise_for_status()
        return np.load(io.BytesIO(reply.content))

    def _spawn(self, *arguments, **settings):
        with (self.folder / "log").open("a") as log:
            environment = clean_environment(**self.settings | settings)
            process = subprocess.Popen(
                [COMMAND, *arguments], env=environment, stdout=log, stderr=log
            )
        self.processes.append(process)
        return process


def expect(status, reply):
    assert reply.status_code == status, reply.text
    return reply.json()


def job_children(lab):
    """The processes that compute this deployment's jobs."""
    found = []
    for process in lab.processes:
        if process.poll() is None:
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    if child.cmdline()[-2:] == ["attractory.worker.child", "jobs"]:
                        found.append(child)
    return found
