"""`python -m tests.faults [--jobs 300] [--embedded]` runs real jobs while it breaks things.

Every accepted job must end, once, with the numbers of an undisturbed run.
"""

import hashlib
import itertools
import random
import signal
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import click
import httpx2
import psutil

from attractory.core.flows.convection import convection
from tests.support.deployment import Deployment, job_children
from tests.support.services import Postgres, Redis, eventually

LEASE_SECONDS = 3
JOBS_BETWEEN_FAULTS = 6
VARIANTS = 5


class Saboteur:
    """Each method is one fault, which it also undoes."""

    def __init__(self, lab, postgres, redis):
        self.lab, self.postgres, self.redis = lab, postgres, redis
        self.workers = [lab.worker, lab.start_worker()] if redis else []
        self.faults = [self.kill_children, self.kill_api, self.stop_api]
        if redis:
            self.faults += [self.kill_worker, self.freeze_worker, self.empty_redis]
            self.faults += [self.freeze_redis, self.restart_postgres]

    def kill_children(self):
        for child in job_children(self.lab):
            with suppress(psutil.NoSuchProcess):
                child.kill()

    def kill_api(self, how=signal.SIGKILL):
        self.lab.api.send_signal(how)
        self.lab.api.wait()
        self.lab.start_api()

    def stop_api(self):
        self.kill_api(signal.SIGTERM)

    def kill_worker(self):
        self._signal_worker(signal.SIGKILL)
        self.workers.pop(0).wait()
        self.workers.append(self.lab.start_worker())

    def freeze_worker(self):
        self._signal_worker(signal.SIGSTOP)
        time.sleep(LEASE_SECONDS + 1.5)
        self._signal_worker(signal.SIGCONT)

    def empty_redis(self):
        self.redis.stop(signal.SIGKILL)
        self.redis.start()

    def freeze_redis(self):
        self.redis.process.send_signal(signal.SIGSTOP)
        time.sleep(3)
        self.redis.process.send_signal(signal.SIGCONT)

    def restart_postgres(self):
        self.postgres.stop(signal.SIGQUIT)  # as in a crash: it recovers from its log
        time.sleep(LEASE_SECONDS + 0.5)
        self.postgres.start()

    def _signal_worker(self, how):
        main = psutil.Process(self.workers[0].pid)
        for process in (main, *main.children()):
            with suppress(psutil.NoSuchProcess):
                process.send_signal(how)


def patiently(lab, method, path, **options):
    """What a careful client does: try again until the server answers."""

    def answered():
        reply = lab.http.request(method, path, **options)
        return reply.status_code != 503 and reply.raise_for_status()

    return eventually(answered, 180, tolerating=httpx2.TransportError)


def submit_group(lab, runs, variant, key):
    """Four jobs, two of which wait for another."""

    def submit(analysis, **body):
        options = {"params": {"reuse": False}, "headers": {"Idempotency-Key": f"{key} {analysis}"}}
        return patiently(lab, "POST", f"/v1/analyses/{analysis}", json=body, **options).json()["id"]

    embedding = submit("diffusion-map", input=runs[0], seed=variant, landmarks=2000)
    return [
        embedding,
        submit("langevin", input=embedding),
        submit("transition-matrix", input=embedding),
        submit("mao", inputs=runs, stride=variant + 2),
    ]


def wait_for(lab, id):
    def ended():
        job = patiently(lab, "GET", f"/v1/jobs/{id}", params={"wait": 5}).json()
        return job["status"] not in ("queued", "running") and job

    job = eventually(ended, 300)
    assert job["status"] == "succeeded", job
    return job


def numbers(lab, id):
    result = lab.result(id)
    arrays = [lab.array(id, entry["name"]).tobytes() for entry in result["arrays"]]
    return result["values"], hashlib.sha256(b"".join(arrays)).hexdigest()


def torment(lab, saboteur, jobs):
    runs = [lab.upload(convection(12_000, seed=seed).values, dt=3.4) for seed in range(2)]
    calm = [submit_group(lab, runs, variant, f"calm {variant}") for variant in range(VARIANTS)]
    expected = [[numbers(lab, wait_for(lab, id)["id"]) for id in group] for group in calm]

    groups, ended, faults = [], [], Counter()

    def work():
        for number in itertools.count():
            if number >= jobs // 4 and len(faults) == len(saboteur.faults):
                break
            groups.append(submit_group(lab, runs, number % VARIANTS, number))
            if number > 0:
                ended.extend(wait_for(lab, id) for id in groups[-2])
        ended.extend(wait_for(lab, id) for id in groups[-1])

    jitter = random.Random(0)
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work)
        for step, fault in enumerate(itertools.cycle(saboteur.faults)):
            due = step * JOBS_BETWEEN_FAULTS
            eventually(lambda due=due: len(ended) >= due or working.done(), 600)
            if working.done():
                break
            time.sleep(jitter.uniform(0.05, 0.2))
            fault()
            faults[fault.__name__] += 1
        working.result()

    for number, group in enumerate(groups):
        for id, undisturbed in zip(group, expected[number % VARIANTS], strict=True):
            assert numbers(lab, id) == undisturbed, (lab.job(id), numbers(lab, id), undisturbed)
    accepted = {id for group in calm + groups for id in group}
    listed = lab.http.get("/v1/jobs", params={"limit": 1000}).json()["items"]
    assert sorted(job["id"] for job in listed) == sorted(accepted)
    return faults, sum(job["attempts"] > 1 for job in ended)


def run(folder, jobs, embedded):
    """How often each fault struck, and how many jobs needed more than one attempt."""
    with ExitStack() as stack:
        postgres = redis = None
        settings = {"lease_seconds": LEASE_SECONDS, "workers": 2 if embedded else 1, "threads": 1}
        if not embedded:
            postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
            settings |= {"database_url": postgres.new_database(), "broker_url": redis.url}
        lab = stack.enter_context(Deployment(folder, **settings))
        return torment(lab, Saboteur(lab, postgres, redis), jobs)


@click.command()
@click.option("--jobs", type=click.IntRange(8, 900), default=300)
@click.option("--embedded", is_flag=True, help="SQLite and local workers.")
def main(jobs, embedded):
    with tempfile.TemporaryDirectory() as folder:
        faults, repeated = run(Path(folder), jobs, embedded)
    click.echo(f"Faults: {', '.join(f'{name} × {count}' for name, count in faults.items())}")
    click.echo(f"All jobs ended once with the right numbers; {repeated} were retried.")


if __name__ == "__main__":
    main()
