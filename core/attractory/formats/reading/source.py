"""What a reader is given."""

import uuid
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from attractory.core.errors import InputError
from attractory.core.results import Caveat
from attractory.formats.options import ReadOptions
from attractory.formats.reading.names import listed, printable


@dataclass
class Unpacked:
    """The bytes that all archives of an upload have given so far."""

    bytes: int = 0


@dataclass(frozen=True)
class Source:
    """A file or folder, the user's options, and a place for warnings and temporary files.

    A reader's files stay open in `closing` until its rows have been stored.
    """

    path: Path
    name: str
    options: ReadOptions
    scratch: Path
    allowance: int
    warnings: list[Caveat] = field(default_factory=list)
    unpacked: Unpacked = field(default_factory=Unpacked)
    closing: ExitStack = field(default_factory=ExitStack)

    @cached_property
    def start(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(4096)

    def warn(self, code: str, message: str) -> None:
        caveat = Caveat(code, printable(message))
        if caveat not in self.warnings:
            self.warnings.append(caveat)

    def skipped(self, code: str, what: str, names: Iterable[str]) -> None:
        if names := list(names):
            self.warn(code, f"Left out {what}: {listed(names)}.")

    def at(self, path: Path, name: str) -> Self:
        return replace(self, path=path, name=name)

    def with_options(self, **changes: Any) -> Self:
        return replace(self, options=self.options.model_copy(update=changes))

    def new_file(self) -> Path:
        """Most files need no scratch folder, so it is made only now."""
        self.scratch.mkdir(0o700, exist_ok=True)
        return self.scratch / uuid.uuid4().hex

    def new_folder(self) -> Path:
        (folder := self.new_file()).mkdir()
        return folder

    def require_room(self, size: int) -> None:
        if size > self.allowance:
            raise InputError(
                "too_large",
                f"{self.name} unpacks to more than {self.allowance / 2**30:.3g} GiB, the limit for "
                "an upload of its size; upload it uncompressed, or split it up.",
            )
