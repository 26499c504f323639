"""Requeues the jobs of workers that died, and reclaims space. Any number may run at once."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import structlog

from attractory.store import bundles, lifecycle
from attractory.store.store import Store
from attractory.worker.repeating import Repeating

SWEEP_SECONDS = 1.0
TIDY_SECONDS = 60.0


@contextmanager
def sweeping(store: Store) -> Iterator[None]:
    lease = store.settings.lease_seconds
    reachable_since = last_reached = time.monotonic()

    def requeue() -> None:
        # After an outage every lease looks expired, so healthy workers get one lease to renew.
        nonlocal reachable_since, last_reached
        with store.database.connection():
            now = time.monotonic()
        if now - last_reached > lease / 2:
            reachable_since = now
        last_reached = now
        if now - reachable_since > lease and lifecycle.requeue_expired(store):
            structlog.get_logger().warning("requeued jobs whose worker stopped answering")

    def collect() -> None:
        bundles.collect(store)

    chores = [
        Repeating(requeue, min(SWEEP_SECONDS, lease / 8)),
        Repeating(collect, SWEEP_SECONDS),
        Repeating(store.storage.tidy, TIDY_SECONDS),
    ]
    for chore in chores:
        chore.start()
    try:
        yield
    finally:
        for chore in chores:
            chore.stop()
