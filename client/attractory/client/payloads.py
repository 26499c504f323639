"""A file or a folder as the bytes of an upload, read piece by piece."""

import os
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from attractory.client.errors import InvalidInputError, NotFoundError

CHUNK_BYTES = 2**20


@dataclass(frozen=True)
class Payload:
    """Bytes, and files with the number of bytes to take from each. A logger may still append."""

    pieces: list[bytes | tuple[Path, int]]

    @property
    def size(self) -> int:
        return sum(len(piece) if isinstance(piece, bytes) else piece[1] for piece in self.pieces)

    def chunks(self) -> Iterator[bytes]:
        for piece in self.pieces:
            yield from [piece] if isinstance(piece, bytes) else _read(*piece)


def payload_of(path: Path) -> Payload:
    """A folder becomes a tar archive with no dates or owners, so the same files hash the same."""
    if not os.path.exists(path):  # noqa: PTH110
        raise NotFoundError("no_such_file", f"There is no file or folder {path}; check the path.")
    if not path.is_dir():
        return Payload([(path, _size(path))])
    pieces: list[bytes | tuple[Path, int]] = []
    for file in _files_in(path):
        member = tarfile.TarInfo(file.relative_to(path).as_posix())
        member.size = _size(file)
        pieces += [member.tobuf(), (file, member.size), bytes(-member.size % tarfile.BLOCKSIZE)]
    if not pieces:
        raise InvalidInputError("empty_file", f"{path} holds no files; check the path.")
    return Payload([*pieces, bytes(2 * tarfile.BLOCKSIZE)])


def name_of(path: Path) -> str:
    """The last step of the path, also for `.` and `..`."""
    name = os.path.basename(os.path.abspath(path))  # noqa: PTH100, PTH119
    return name.encode(errors="replace").decode()


def _files_in(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_symlink():
            raise InvalidInputError(
                "outside_upload",
                f"{path} is a link, which may lead out of the folder; put a copy in its place.",
            )
        yield from _files_in(path) if path.is_dir() else [path]


def _size(file: Path) -> int:
    if not file.is_file():
        raise InvalidInputError("not_a_file", f"{file} is a pipe or a device; save it as a file.")
    return file.stat().st_size


def _read(path: Path, size: int) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            while size and (chunk := file.read(min(size, CHUNK_BYTES))):
                size -= len(chunk)
                yield chunk
    except OSError as error:  # which the HTTP library would take for a fault of the network
        raise InvalidInputError("unreadable", f"{path} cannot be read: {error.strerror}.") from None
    if size:
        raise InvalidInputError("file_changed", f"{path} shrank while it was sent; try again.")
