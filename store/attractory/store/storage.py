"""Where bundles of files are kept: a folder, or an S3 bucket with a local cache."""

import errno
import os
import shutil
import threading
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import obstore
from filelock import FileLock, Timeout
from obstore.exceptions import BaseError
from obstore.store import S3Store

# A bundle that was asked for this recently may be about to be opened.
CACHE_GRACE_SECONDS = 600
# Left free, as the database may share the disk, and even a deletion must write to it.
RESERVE_BYTES = 10**8
FLUSH_SECONDS = 0.02
FLUSHES_AT_ONCE = 16


class Storage(ABC):
    """A bundle is visible whole or not at all. `root` is the local folder that this may use."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._scratch = root / "scratch"
        self._scratch.mkdir(parents=True, exist_ok=True)

    @abstractmethod
    def put(self, key: str, folder: Path) -> None:
        """Keep the folder's files for good. The folder must be in `scratch`, and is taken away."""

    @abstractmethod
    def folder(self, key: str) -> Path:
        """A local folder with the bundle's files, for reading."""

    @abstractmethod
    def holds(self, key: str) -> bool: ...

    def remove(self, key: str) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.root / key)

    def must_have_room(self, added_bytes: int = 0) -> None:
        disk = shutil.disk_usage(self.root)
        if disk.free - added_bytes < min(RESERVE_BYTES, disk.total // 10):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A temporary folder. Its lock tells `tidy` that its process still lives."""
        folder = self._scratch / uuid.uuid4().hex
        with _lock_of(folder):
            folder.mkdir()
            try:
                yield folder
            finally:
                _discard(folder)

    def tidy(self) -> None:
        """Remove what killed processes left behind."""
        for folder in self._scratch.iterdir():
            if folder.is_dir():
                with suppress(Timeout), _lock_of(folder):
                    _discard(folder)

    def _move_in(self, key: str, folder: Path) -> None:
        (self.root / key).parent.mkdir(exist_ok=True)
        folder.rename(self.root / key)


class FolderStorage(Storage):
    def put(self, key: str, folder: Path) -> None:
        # At once, so that the file system's journal can commit them together.
        with ThreadPoolExecutor(FLUSHES_AT_ONCE) as pool:
            list(pool.map(flush, [*folder.iterdir(), folder]))
        self._move_in(key, folder)
        flush((self.root / key).parent)

    def folder(self, key: str) -> Path:
        return (self.root / key).resolve(strict=True)

    def holds(self, key: str) -> bool:
        return (self.root / key).is_dir()


class BucketStorage(Storage):
    """Credentials and the endpoint come from the usual `AWS_*` variables."""

    def __init__(self, url: str, cache: Path, cache_bytes: int) -> None:
        super().__init__(cache)
        self._bucket = S3Store.from_url(url, retry_config={"max_retries": 3})
        self._cache_bytes = cache_bytes

    def put(self, key: str, folder: Path) -> None:
        with _as_connection_error():
            for path in folder.iterdir():
                obstore.put(self._bucket, f"{key}/{path.name}", path, max_concurrency=4)
        self._move_in(key, folder)

    def folder(self, key: str) -> Path:
        cached = self.root / key
        if not cached.is_dir():
            with self.scratch() as scratch:
                self._download(key, scratch / "bundle")
                try:
                    self._move_in(key, scratch / "bundle")
                except OSError:
                    if not cached.is_dir():  # else another process was quicker
                        raise
        cached.touch()
        return cached

    def holds(self, key: str) -> bool:
        return bool(self._paths(key))

    def remove(self, key: str) -> None:
        with _as_connection_error():
            obstore.delete(self._bucket, self._paths(key))
        super().remove(key)

    def tidy(self) -> None:
        """Also drop the least recently used bundles from a cache that is too large."""
        super().tidy()
        cached = [path for path in self.root.glob("*/*") if path.parent != self._scratch]
        total = 0
        for used, folder in sorted(((path.stat().st_mtime, path) for path in cached), reverse=True):
            total += size_of(folder)
            if total > self._cache_bytes and time.time() - used > CACHE_GRACE_SECONDS:
                with self.scratch() as scratch:
                    folder.rename(scratch / "bundle")

    def _paths(self, key: str) -> list[str]:
        with _as_connection_error():
            return [entry["path"] for entry in obstore.list(self._bucket, key).collect()]

    def _download(self, key: str, folder: Path) -> None:
        folder.mkdir()
        if not (paths := self._paths(key)):
            raise FileNotFoundError(f"The bucket holds nothing under {key}")
        for path in paths:
            with _as_connection_error(), (folder / Path(path).name).open("wb") as file:
                reader = obstore.open_reader(self._bucket, path, buffer_size=2**24)
                while chunk := reader.read(2**24):
                    file.write(chunk)
                file.flush()
                os.fsync(file.fileno())


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.iterdir())


@contextmanager
def _as_connection_error() -> Iterator[None]:
    try:
        yield
    except BaseError as error:
        raise ConnectionError(f"The bucket did not answer: {str(error).splitlines()[0]}") from error


@contextmanager
def flushing_meanwhile(*folders: Path) -> Iterator[None]:
    """Let the disk take files while they are being written, so that little is left for `put`."""
    ended = threading.Event()

    def keep_flushing() -> None:
        while not ended.wait(FLUSH_SECONDS):
            for path in [path for folder in folders for path in folder.iterdir()]:
                if not ended.is_set():
                    with suppress(FileNotFoundError):
                        flush(path)

    with ThreadPoolExecutor(1) as meanwhile:
        flushing = meanwhile.submit(keep_flushing)
        try:
            yield
        finally:
            ended.set()
    # The system reports a failed write only once.
    flushing.result()


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _lock_of(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"), blocking=False, thread_local=False)


def _discard(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.with_suffix(".lock").unlink(missing_ok=True)
