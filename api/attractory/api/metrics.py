"""Prometheus metrics: requests as this process saw them, and the rest from the database."""

from prometheus_client import CollectorRegistry, Gauge, Histogram, generate_latest
from sqlalchemy import Connection, func, select

from attractory.store import presence
from attractory.store.database import Now
from attractory.store.jobs import count_by_status
from attractory.store.tables import Status, bundles, jobs


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        self._requests = Histogram(
            "attractory_request_seconds", "Time to answer.", ["route", "status"], registry=registry
        )
        self._jobs = Gauge("attractory_jobs", "Stored jobs.", ["status"], registry=registry)
        self._workers = Gauge("attractory_workers", "Jobs that can run at once.", registry=registry)
        self._stored = Gauge("attractory_stored_bytes", "Size of stored files.", registry=registry)
        self._wait = Gauge(
            "attractory_oldest_queued_seconds", "Age of the oldest queued job.", registry=registry
        )

    def observe(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).observe(seconds)

    def text(self, connection: Connection) -> bytes:
        for status, count in count_by_status(connection).items():
            self._jobs.labels(status).set(count)
        self._workers.set(presence.count(connection))
        self._stored.set(connection.scalar(select(func.sum(bundles.c.bytes))) or 0)
        oldest = select(Now() - func.min(jobs.c.created)).where(jobs.c.status == Status.QUEUED)
        self._wait.set(connection.scalar(oldest) or 0)
        return generate_latest(self._registry)
