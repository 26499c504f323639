"""Real Postgres and Redis servers on free loopback ports."""

import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import psycopg
import redis
from obstore.exceptions import BaseError
from obstore.store import S3Store

from tests.support.programs import IS_ROOT, program


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(check, seconds=60, tolerating=()):
    """What `check` returns, as soon as that is true."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if found := check():
                return found
        except tolerating:
            if time.monotonic() > deadline:
                raise
        if time.monotonic() > deadline:
            raise TimeoutError(f"{check} stayed false for {seconds} s")
        time.sleep(0.05)


class Server:
    """A process with a folder and a port, which it keeps over restarts."""

    user = process = None
    stop_signal = signal.SIGTERM

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="attractory-service-"))
        self.port = free_port()
        if self.user:
            shutil.chown(self.folder, self.user)

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if self.process:
            self.stop()
        shutil.rmtree(self.folder)

    def spawn(self, *command, env=None):
        with (self.folder / "log").open("a") as log:
            return subprocess.Popen(
                list(map(str, command)),
                cwd=self.folder,
                stdout=log,
                stderr=log,
                user=self.user,
                env=env,
            )

    def stop(self, how=None):
        self.process.send_signal(signal.SIGCONT)
        self.process.send_signal(how or self.stop_signal)
        self.process.wait(60)


class Postgres(Server):
    user = "nobody" if IS_ROOT else None
    stop_signal = signal.SIGINT

    def start(self):
        if not (self.folder / "data").exists():
            options = [
                "--username=lab",
                "--auth=trust",
                "--encoding=UTF8",
                "--no-locale",
                "--no-sync",
            ]
            made = self.spawn(program("initdb"), "data", *options)
            assert made.wait() == 0, (self.folder / "log").read_text()
        options = ["-D", "data", "-p", self.port, "-h", "127.0.0.1", "-k", ""]
        self.process = self.spawn(program("postgres"), *options)
        eventually(lambda: self._execute("SELECT 1"), tolerating=psycopg.OperationalError)

    def new_database(self):
        """The URL of an empty database."""
        name = f"test_{uuid.uuid4().hex}"
        self._execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://lab@127.0.0.1:{self.port}/{name}"

    def _execute(self, statement):
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            return connection.execute(statement).statusmessage


class Redis(Server):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    @property
    def client(self):
        return redis.Redis.from_url(self.url, socket_timeout=2)

    def start(self):
        options = ["--port", self.port, "--bind", "127.0.0.1", "--save", ""]
        self.process = self.spawn(program("redis-server"), *options)
        eventually(self.client.ping, tolerating=redis.RedisError)


class Bucket(Server):
    """SeaweedFS, an S3-compatible server, with one bucket."""

    stop_signal = signal.SIGKILL
    url = "s3://lab/attractory"

    @property
    def endpoint(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def environment(self):
        return {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ALLOW_HTTP": "true",
            "AWS_ACCESS_KEY_ID": "key-of-the-tests",
            "AWS_SECRET_ACCESS_KEY": "secret-of-the-tests",
            "AWS_REGION": "us-east-1",
        }

    def start(self):
        ports = [
            f"{part}.port{kind}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")
        ]
        options = [f"-{name}={free_port()}" for name in (*ports, "s3.port.grpc")]
        options += ["-ip=127.0.0.1", "-dir=.", "-s3", f"-s3.port={self.port}", "-s3.port.iceberg=0"]
        options += [
            "-master.telemetry=false",
            "-master.volumeSizeLimitMB=64",
            "-master.raftHashicorp",
        ]
        self.process = self.spawn(program("weed"), "server", *options, env=self.environment)
        # It makes a bucket at its first write.
        config = dict(self.environment)
        plain_http = {"allow_http": config.pop("AWS_ALLOW_HTTP")}
        bucket = S3Store.from_url(self.url, config=config, client_options=plain_http)
        eventually(lambda: bucket.put("probe", b"1" * 5000), 120, tolerating=BaseError)
