"""Celery and Redis: how the server wakes workers on other machines.

A message carries only a job's ID. The worker that gets it takes the fairest job from the database.
"""

import os
import socket
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from celery import Celery, signals
from kombu.exceptions import OperationalError
from redis import RedisError

from attractory.store.settings import Settings
from attractory.store.store import Store
from attractory.worker.repeating import Repeating
from attractory.worker.runner import Runner
from attractory.worker.sweeper import sweeping

TASK = "attractory.run"
MOST_UNSENT = 256


def _celery(settings: Settings, **options: Any) -> Any:
    assert settings.broker_url
    app = Celery("attractory", broker=settings.broker_url.get_secret_value())
    app.conf.update(task_default_queue="attractory", task_ignore_result=True, **options)
    return app


class Announcer:
    """Publishes from a thread of its own, so that a frozen Redis holds up no request."""

    def __init__(self, settings: Settings) -> None:
        quick = {"socket_timeout": 1, "socket_connect_timeout": 1, "max_retries": 0}
        self._app = _celery(settings, task_publish_retry=False, broker_transport_options=quick)
        self._unsent: deque[str] = deque(maxlen=MOST_UNSENT)
        self._sender = Repeating(self._publish, 5.0)

    def __enter__(self) -> Self:
        self._sender.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._sender.stop()

    def __call__(self, job: str) -> None:
        self._unsent.append(job)
        self._sender.wake()

    def check(self) -> None:
        with _as_connection_error(), self._app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0).default_channel.client.ping()

    def _publish(self) -> None:
        while self._unsent:
            with _as_connection_error():
                self._app.send_task(TASK, [self._unsent[0]])
            self._unsent.popleft()


@contextmanager
def _as_connection_error() -> Iterator[None]:
    try:
        yield
    except (OperationalError, RedisError) as error:
        raise ConnectionError(f"Redis did not answer: {error}") from error


def work(settings: Settings) -> None:
    """Run a Celery worker, with a runner in each process of its pool, until it is told to stop."""
    app = _celery(
        settings,
        worker_disable_prefetch=True,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        worker_proc_alive_timeout=60,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
    )
    # The pool sees this pipe close when the main process shuts down, and also when it is killed.
    main_gone, main_alive = os.pipe()
    lifeline = os.fdopen(main_alive, "wb")
    runners: list[Runner] = []
    keepers: list[threading.Thread] = []

    def keep_running(store: Store, runner: Runner) -> None:
        with sweeping(store), runner:
            os.read(main_gone, 1)
        # Left to Celery, it would wait 30 s for the main process to take its last task's result.
        os._exit(0)

    def start_runner(**_: Any) -> None:
        lifeline.close()
        store = Store.from_settings(settings)
        runners.append(Runner(store))
        keepers.append(threading.Thread(target=keep_running, args=(store, *runners), daemon=True))
        keepers[0].start()

    def run(_job: str) -> None:
        runners[0].drain()

    app.task(name=TASK)(run)
    signals.worker_process_init.connect(start_runner, weak=False)
    signals.worker_process_shutdown.connect(lambda **_: keepers[0].join(3), weak=False)
    signals.worker_shutting_down.connect(lambda **_: lifeline.close(), weak=False)
    signals.setup_logging.connect(lambda **_: None, weak=False)
    app.Worker(
        hostname=f"{os.getpid()}@{socket.gethostname()}",
        concurrency=settings.workers,
        pool_cls="prefork",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()
