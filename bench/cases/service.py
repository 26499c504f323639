"""What the server itself costs: requests under load, and HTTP beside the library."""

import asyncio
import multiprocessing
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import httpx2
import numpy as np
from sqlalchemy import insert, select

from attractory.core.diffusion.map import diffusion_map
from attractory.core.flows.convection import convection
from attractory.store.database import Database
from attractory.store.tables import jobs, links, new_id
from bench.harness import Comparison, Scale, fastest
from bench.served import Deployment, timed_job
from tests.support.services import Postgres, Redis, eventually

STORED_JOBS = {"small": 10_000, "usual": 100_000, "large": 1_000_000}
LONG_POLLS = 200
POLL_SECONDS = 20
REQUESTS = 1000


def under_load(folder: Path, scale: Scale) -> Iterator[Comparison]:
    with Postgres() as postgres, Redis() as redis:
        url = postgres.new_database()
        with Deployment(folder / "postgres", database_url=url, broker_url=redis.url) as lab:
            yield from _idle_then_loaded(lab, "Postgres", url, STORED_JOBS[scale])
    with Deployment(folder / "embedded") as lab:
        url = f"sqlite:///{lab.settings['home']}/attractory.sqlite"
        yield from _idle_then_loaded(lab, "SQLite", url, STORED_JOBS[scale])


def _idle_then_loaded(lab: Deployment, kind: str, url: str, stored: int) -> Iterator[Comparison]:
    data = lab.upload(convection(100_000).values)
    first = lab.run("explore", input=data)["job"]
    paths = {"status": f"/v1/jobs/{first}", "list": "/v1/jobs"}
    idle = {name: _slow_request(lab, path) for name, path in paths.items()}

    _copy_job(Database(url), first, data, stored)
    busy = [lab.submit("diffusion-map", input=data, seed=seed)["id"] for seed in range(400)]
    with ExitStack() as stack:
        arguments = lab.url, dict(lab.http.headers), busy[-LONG_POLLS:]
        pollers = multiprocessing.Process(target=_poll, args=arguments)
        pollers.start()
        stack.callback(pollers.kill)
        eventually(lambda: lab.job(busy[15])["status"] == "succeeded", 300)
        loaded = {name: _slow_request(lab, path) for name, path in paths.items()}
        assert lab.job(busy[-LONG_POLLS])["status"] == "queued", "the workers ran out of work"
    for name in paths:
        work = f"{name.title()} request, {stored:,} jobs, {LONG_POLLS} long polls, busy, {kind}"
        peer = "ours, idle and empty"
        yield Comparison(work, "HTTP", loaded[name], peer, idle[name], 1 / 3, "95th percentiles")


def _slow_request(lab: Deployment, path: str) -> float:
    times = []
    for _ in range(REQUESTS):
        started = time.perf_counter()
        lab.http.get(path).raise_for_status()
        times.append(time.perf_counter() - started)
    return float(np.percentile(times, 95))


def _copy_job(database: Database, id: str, data: str, count: int) -> None:
    with database.transaction() as transaction:
        row = transaction.execute(select(jobs).where(jobs.c.id == id)).one()._asdict()
        for _ in range(count // 5000):
            ids = [new_id("job_") for _ in range(5000)]
            transaction.execute(insert(jobs), [row | {"id": id, "fingerprint": id} for id in ids])
            transaction.execute(insert(links), [{"job": id, "source": data} for id in ids])
    database.engine.dispose()


def _poll(url: str, headers: dict[str, str], ids: list[str]) -> None:
    async def poll(number: int, id: str) -> None:
        async with httpx2.AsyncClient(
            base_url=url, headers=headers, timeout=60, verify=False
        ) as http:
            for turn in range(20):
                # The first waits differ, so that the polls renew at an even rate.
                wait = POLL_SECONDS if turn else POLL_SECONDS * (number + 1) / len(ids)
                await http.get(f"/v1/jobs/{id}", params={"wait": wait})

    async def poll_all() -> None:
        await asyncio.gather(*(poll(number, id) for number, id in enumerate(ids)))

    asyncio.run(poll_all())


def overhead(folder: Path, scale: Scale) -> Iterator[Comparison]:
    if scale == "small":
        return
    rows = convection({"usual": 1_000_000, "large": 3_000_000}[scale]).values
    direct, found = fastest(lambda: diffusion_map(rows))
    with Deployment(folder) as lab:
        seconds, megabytes, result = timed_job(lab, "diffusion-map", input=lab.upload(rows))
    np.testing.assert_allclose(result["values"]["eigenvalues"], found.eigenvalues, atol=1e-9)
    work = f"Diffusion map, {len(rows):,} × 24"
    yield Comparison(work, "HTTP", seconds, "ours, library", direct, 1 / 1.2, "equal", megabytes)


CASES = [under_load, overhead]
