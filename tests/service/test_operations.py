"""Servers of their own: limits, outages, backups and separate machines."""

import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

from tests import faults
from tests.support.deployment import TOKEN, Deployment, expect
from tests.support.services import Bucket, Postgres, Redis, eventually


@pytest.mark.parametrize(("embedded_mode", "jobs", "kinds"), [(True, 24, 3), (False, 56, 8)])
def test_no_job_is_lost_to_faults(tmp_path, embedded_mode, jobs, kinds):
    struck, _ = faults.run(tmp_path, jobs, embedded_mode)
    assert len(struck) == kinds


def test_a_sweep_runs_on_two_workers_that_share_no_folder(tmp_path, postgres, flow, monkeypatch):
    with Bucket() as bucket, Redis() as redis:
        for name, value in bucket.environment.items():
            monkeypatch.setenv(name, value)
        urls = {"database_url": postgres.new_database(), "broker_url": redis.url}
        lab = Deployment(tmp_path, storage_url=bucket.url, workers=1, threads=1, **urls)
        with lab:
            lab.worker.terminate()
            lab.worker.wait()
            data = lab.upload(flow.values, dt=3.4)
            request = {"analysis": "diffusion-map", "parameters": {"input": data}, "vary": "seed"}
            sweep = lab.submit("sweep", **request, over=list(range(30)))["id"]
            for name in ("left", "right"):
                lab.start_worker(home=tmp_path / name)
            assert lab.job(sweep, wait=200)["status"] == "succeeded"

            points = lab.result(sweep)["values"]["jobs"]
            assert len({lab.result(id)["provenance"]["worker"] for id in points}) == 2
            assert {lab.array(id, "embedding").shape[0] for id in points} == {2000}
            stray = lab.command("worker", storage_url=tmp_path / "wrong")
            assert "ATTRACTORY_STORAGE_URL" in stray.stderr and stray.returncode
            bucket.stop()
            assert "storage" in expect(503, lab.http.get("/ready"))["detail"]


def test_readiness_names_the_part_that_is_down(tmp_path, flow):
    with (
        Postgres() as postgres,
        Redis() as redis,
        Deployment(tmp_path, database_url=postgres.new_database(), broker_url=redis.url) as lab,
    ):
        data = lab.upload(flow.values)
        redis.process.send_signal(signal.SIGSTOP)
        assert expect(503, lab.http.get("/ready"))["detail"] == "Down: broker."
        assert lab.run("dmd", input=data)["values"]["rank"]
        redis.process.send_signal(signal.SIGCONT)

        postgres.stop()
        assert expect(503, lab.http.get("/ready"))["detail"] == "Down: database."
        assert expect(503, lab.http.get("/v1/jobs"))["code"] == "database_down"
        postgres.start()

        lab.worker.terminate()
        lab.worker.wait()
        assert expect(503, lab.http.get("/ready"))["detail"] == "Down: workers."


def test_a_backup_under_load_moves_an_embedded_home_to_postgres(tmp_path, postgres, flow):
    with Deployment(tmp_path / "old") as old, ThreadPoolExecutor(1) as pool:
        data = old.upload(flow.values, dt=3.4)
        before = {id: faults.numbers(old, id) for id in [old.run("explore", input=data)["job"]]}
        backing_up = pool.submit(old.command, "backup", tmp_path / "backup")
        while not backing_up.done():
            old.run("diffusion-map", input=data, count=4)
        assert backing_up.result().returncode == 0, backing_up.result().stderr
        expected = faults.numbers(old, old.run("diffusion-map", input=data, count=4)["job"])

    new = Deployment(tmp_path / "new", database_url=postgres.new_database())
    restored = new.command("restore", tmp_path / "backup")
    assert restored.returncode == 0, restored.stderr
    with new:
        jobs = [
            job["id"] for job in new.http.get("/v1/jobs", params={"limit": 1000}).json()["items"]
        ]
        assert before.keys() < set(jobs)
        for id in jobs:
            assert new.job(id, wait=200)["status"] == "succeeded"
            assert faults.numbers(new, id) == before.get(id, expected)


def test_a_stopped_server_hands_its_job_back_and_leaves_no_process(tmp_path, flow, stuck_job):
    with Deployment(tmp_path, lease_seconds=3600) as lab:
        with stuck_job(lab, lab.upload(flow.values)) as (id, _):
            lab.api.terminate()
            assert lab.api.wait() == 0
        lab.start_api()
        assert lab.job(id, wait=200)["status"] == "succeeded"

        children = psutil.Process(lab.api.pid).children()
        lab.api.kill()
        eventually(lambda: not any(is_alive(child) for child in children))


def test_a_stopped_server_tells_an_upload_so_and_keeps_none_of_it(tmp_path):
    with Deployment(tmp_path) as lab:
        scratch, address = tmp_path / "home/files/scratch", lab.http.base_url
        with socket.create_connection((address.host, address.port)) as upload:
            head = f"POST /v1/datasets HTTP/1.1\r\nHost: lab\r\nAuthorization: Bearer {TOKEN}\r\n"
            upload.sendall(f"{head}Content-Length: 1000\r\n\r\n1,2\n".encode())
            eventually(lambda: any(scratch.iterdir()))
            lab.api.terminate()
            assert b'"code": "shutting_down"' in upload.makefile("rb").read()
        assert (lab.api.wait(), list(scratch.iterdir())) == (0, [])


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_limits_stop_one_job_or_request_alone(tmp_path, flow, stuck_job):
    limits = {"job_memory_gb": 0.4, "upload_gb": 0.05, "queued_jobs": 1, "workers": 1}
    with Deployment(tmp_path, **limits) as lab:
        too_long = iter([b"1\n" * 1_000_000] * 26)
        assert "50 MB" in expect(413, lab.http.post("/v1/datasets", content=too_long))["detail"]

        data = lab.upload(flow.values)
        with stuck_job(lab, data) as (id, _):
            assert expect(429, lab.http.post("/v1/analyses/dmd", json={"input": data}))
        assert lab.job(id, wait=200)["status"] == "succeeded"

        long = lab.upload(np.random.default_rng(0).normal(size=(2_000_000, 2)))
        greedy = lab.http.post("/v1/analyses/diffusion-map", json={"input": long, "delays": 30})
        assert "needs about" in expect(422, greedy)["detail"]
        assert lab.run("dmd", input=data)["values"]["rank"]
