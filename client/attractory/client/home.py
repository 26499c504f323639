"""The local home: where an embedded server keeps its data, its first token and its address."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from platformdirs import user_data_path


@dataclass(frozen=True)
class Home:
    folder: Path

    @classmethod
    def default(cls) -> Self:
        given = os.environ.get("ATTRACTORY_HOME")
        folder = Path(given) if given else user_data_path("attractory", appauthor=False)
        return cls(folder.expanduser().absolute())

    @property
    def token_file(self) -> Path:
        return self.folder / "token"

    def token(self) -> str | None:
        return self.token_file.read_text().strip() if self.token_file.is_file() else None

    def keep_token(self, token: str) -> None:
        self.token_file.unlink(missing_ok=True)
        self.token_file.touch(0o600, exist_ok=False)
        self.token_file.write_text(token + "\n")

    def address(self) -> str | None:
        """Where this home's server listens now. A stranger may hold a dead server's port."""
        from filelock import FileLock, Timeout  # slow to load, and a remote client needs none

        for file in self.folder.glob("serving-*.address"):
            try:
                with FileLock(file.with_suffix(".lock"), blocking=False):
                    file.unlink(missing_ok=True)
            except Timeout:
                return file.read_text()
        return None

    @contextmanager
    def serving_at(self, address: str) -> Iterator[None]:
        from filelock import FileLock

        lock = self.folder / f"serving-{os.getpid()}.lock"
        with FileLock(lock, thread_local=False):
            (draft := lock.with_suffix(".draft")).write_text(address)
            file = draft.replace(lock.with_suffix(".address"))
            try:
                yield
            finally:
                file.unlink(missing_ok=True)
                lock.unlink(missing_ok=True)
