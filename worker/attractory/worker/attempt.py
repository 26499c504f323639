"""One attempt at a claimed job: run it in the child, renew its lease, and store how it ended."""

import errno
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import structlog
from sqlalchemy.exc import OperationalError, SQLAlchemyError

from attractory.core.errors import InputError
from attractory.store import bundles, lifecycle, results
from attractory.store.errors import ConflictError, NotFoundError
from attractory.store.provenance import inputs_of, provenance
from attractory.store.search import AnyRow
from attractory.store.storage import flushing_meanwhile
from attractory.store.store import Store
from attractory.worker.supervisor import Child, KilledError, StoppedError, Watch

HEARTBEAT_SECONDS = 0.4
# After this long without the database or the bucket, the lease is left to expire.
PATIENCE_SECONDS = 600


class Attempt:
    def __init__(self, store: Store, child: Child, job: AnyRow) -> None:
        self._store, self._child, self._job = store, child, job
        self._log = structlog.get_logger().bind(job=job.id, attempt=job.attempts)
        self._progress = (0.0, "starting")
        self.stop = threading.Event()

    def run(self) -> None:
        self._log.info("job started", analysis=self._job.analysis, user=self._job.owner)
        ended = threading.Event()
        threading.Thread(target=self._beat_until, args=(ended,), daemon=True).start()
        try:
            self._log.info("job ended", outcome=self._run())
        finally:
            ended.set()

    def _run(self) -> str:
        store, job = self._store, self._job
        try:
            with store.storage.scratch() as scratch:
                return "succeeded" if self._compute_and_store(scratch) else "superseded"
        except StoppedError:
            lifecycle.release(store, job)
            return "stopped"
        except (KilledError, ConnectionError, OperationalError) as error:
            cause = str(error) if isinstance(error, KilledError) else "a service stayed down"
            self._patiently(lifecycle.interrupt, store, job, cause)
            return "interrupted"
        except Exception as error:
            code, message = self._explained(error)
            self._patiently(lifecycle.fail, store, job, code, message)
            return code

    def _compute_and_store(self, scratch: Path) -> bool:
        store, job, settings = self._store, self._job, self._store.settings
        (out := scratch / "result").mkdir()
        inputs, arguments = self._patiently(self._gather)
        watch = Watch(
            settings.job_memory,
            settings.job_seconds,
            lambda id: self._patiently(results.locate, store, id),
            self.stop,
            self._note_progress,
        )
        arguments |= {"folder": str(scratch), "out": str(out)}
        with flushing_meanwhile(out):
            done = self._child.call("analyse", arguments, watch)
        bundle = self._patiently(bundles.write, store, "results", f"{job.id}-{job.attempts}", out)

        def commit() -> bool:
            with store.database.connection() as connection:
                record = provenance(connection, job, done["record"]["parameters"], inputs)
            result = {"record": done["record"], "views": done["views"], "provenance": record}
            return lifecycle.succeed(store, job, bundle, result, done["verdict"])

        return self._patiently(commit)

    def _gather(self) -> tuple[list[dict[str, Any]], dict[str, Any]]:
        job, compare_with = self._job, ""
        if job.rerun_of:
            with suppress(NotFoundError, ConflictError):
                results.locate(self._store, job.rerun_of)
                compare_with = job.rerun_of
        with self._store.database.connection() as connection:
            return inputs_of(connection, job), {
                "analysis": job.analysis,
                "parameters": job.parameters,
                "points": results.finished_points(connection, job),
                "compare_with": compare_with,
            }

    def _explained(self, error: Exception) -> tuple[str, str]:
        match error:
            case NotFoundError() | ConflictError():
                return "input_failed", f"An input cannot be used. {error}"
            case InputError():
                return error.code, str(error)
            case OSError(errno=errno.ENOSPC | errno.EDQUOT):
                return (
                    "disk_full",
                    "The server's disk is full; free some space, then rerun the job.",
                )
        self._log.exception("job failed unexpectedly")
        return "internal_error", f"The worker failed ({type(error).__name__}); its log says more."

    def _patiently[**P, R](self, step: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Finished work is not thrown away because the database or the bucket is restarting."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return step(*args, **kwargs)
            except (OperationalError, ConnectionError) as error:
                self._log.warning("waiting for a service", cause=str(error).splitlines()[0])
                if time.monotonic() > deadline:
                    raise
                if self.stop.wait(1):
                    raise StoppedError from error

    def _note_progress(self, fraction: float, stage: str) -> None:
        self._progress = (max(fraction, self._progress[0]), stage)

    def _beat_until(self, ended: threading.Event) -> None:
        while not ended.wait(HEARTBEAT_SECONDS):
            # The sweeper waits a whole lease after an outage, so the next beat is soon enough.
            with suppress(SQLAlchemyError):
                if not lifecycle.heartbeat(self._store, self._job, *self._progress):
                    self.stop.set()
