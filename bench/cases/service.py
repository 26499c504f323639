"""What the server itself costs: requests under load, and jobs that share the cores."""

import asyncio
import multiprocessing
import time
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import httpx2
import numpy as np
from sqlalchemy import insert, select

from attractory.core import machine
from attractory.core.flows.convection import convection
from attractory.store.database import Database
from attractory.store.tables import jobs, links, new_id
from bench.harness import Bench, Comparison, Peer, Run
from bench.served import Served, Server
from tests.support.deployment import Deployment
from tests.support.services import Postgres, Redis, eventually

STORED_JOBS = 100_000
LONG_POLLS = 200
POLL_SECONDS = 20
REQUESTS = 1000


def under_load(bench: Bench) -> Iterator[Comparison]:
    if bench.scale != "usual":
        return
    with Postgres() as postgres, Redis() as redis:
        url = postgres.new_database()
        with Deployment(bench.folder / "postgres", database_url=url, broker_url=redis.url) as lab:
            yield from _idle_then_loaded(lab, "Postgres", url)
    with Deployment(bench.folder / "embedded") as lab:
        url = f"sqlite:///{lab.settings['home']}/attractory.sqlite"
        yield from _idle_then_loaded(lab, "SQLite", url)


def _idle_then_loaded(lab: Deployment, kind: str, url: str) -> Iterator[Comparison]:
    data = lab.upload(convection(100_000).values)
    first = lab.run("explore", input=data)["job"]
    paths = {"status": f"/v1/jobs/{first}", "list": "/v1/jobs"}
    idle = {name: _slow_request(lab, path) for name, path in paths.items()}

    _copy_job(Database(url), first, data, STORED_JOBS)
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
        work = f"{name.title()} request under load, {kind}"
        peer, served = Peer("ours, idle and empty", idle[name]), Served(Run(loaded[name]))
        yield Comparison(work, None, peer, "95th percentiles", served, 1 / 3)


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


def cores(bench: Bench) -> Iterator[Comparison]:
    """One job gains from every core, and two lose nothing by running side by side."""
    if bench.scale != "usual":
        return
    rows, count = convection(302_360).values, machine.cores()

    def timed(jobs: int, **settings: int) -> Run:
        with Server(bench.folder / str(settings), **settings) as server:
            lab, data = server.lab, server.lab.upload(rows)

            def run() -> list[Any]:
                ids = [lab.submit("explore", input=data)["id"] for _ in range(jobs)]
                return [lab.result(lab.job(id, wait=500)["id"])["values"] for id in ids]

            return server.http(run, most_runs=2)

    alone, narrow = timed(1, workers=1), timed(1, workers=1, threads=1)
    assert alone.answer == narrow.answer
    peer = Peer("ours on one thread", narrow.seconds)
    yield Comparison(f"Explore on {count} cores", None, peer, "equal", Served(alone), 0.8 * count)
    in_turn = Peer("ours, one after the other", 2 * alone.seconds)
    for words, threads in (("half the cores", count // 2), ("all the cores", count)):
        both = timed(2, workers=2, threads=threads)
        assert both.answer == 2 * alone.answer
        yield Comparison(
            f"Two at once, each given {words}", None, in_turn, "equal", Served(both), 0.9
        )


CASES = [under_load, cores]
