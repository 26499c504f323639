"""Unpacking, within limits. Only plain files come out, and only into the given folder."""

import bz2
import gzip
import lzma
import stat
import tarfile
import zipfile
from collections.abc import Callable
from io import BufferedIOBase
from pathlib import Path, PurePosixPath
from typing import IO

from attractory.core.errors import InputError
from attractory.formats.reading.limits import MOST_MEMBERS, require_at_most
from attractory.formats.reading.names import tidy
from attractory.formats.reading.source import Source

COMPRESSIONS: dict[bytes, Callable[[Path], BufferedIOBase]] = {
    b"\x1f\x8b": gzip.GzipFile,
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ": lzma.LZMAFile,
}
COPY_BYTES = 2**20


def decompress(source: Source, folder: Path) -> None:
    opener = next(
        opener for magic, opener in COMPRESSIONS.items() if source.start.startswith(magic)
    )
    with opener(source.path) as packed:
        _copy(packed, folder / "unpacked", source)


def unzip(source: Source, folder: Path) -> list[Path]:
    with zipfile.ZipFile(source.path) as archive:
        members = check_zip(archive, source)
        targets = []
        for member in members:
            if member.flag_bits & 1:
                raise InputError("encrypted", f"{source.name} has a password; pack it without one.")
            if not member.is_dir():
                is_plain = not stat.S_ISLNK(member.external_attr >> 16)
                targets.append(_target(member.filename, is_plain, folder))
                with archive.open(member) as packed:
                    _copy(packed, targets[-1], source)
    return targets


def check_zip(archive: zipfile.ZipFile, source: Source) -> list[zipfile.ZipInfo]:
    members = archive.infolist()
    require_at_most(len(members), MOST_MEMBERS, "files")
    source.require_room(sum(member.file_size for member in members))
    return members


def untar(source: Source, folder: Path) -> None:
    with tarfile.open(source.path, "r:") as archive:
        for count, member in enumerate(archive, 1):
            require_at_most(count, MOST_MEMBERS, "files")
            if not member.isdir():
                target = _target(member.name, member.isfile(), folder)
                source.require_room(member.size)
                packed = archive.extractfile(member)
                assert packed
                _copy(packed, target, source)
        # tarfile takes a cut or a garbled header between two members for the end.
        with source.path.open("rb") as file:
            file.seek(archive.offset)
            if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise EOFError("the archive has no proper end")


def _target(name: str, is_plain: bool, folder: Path) -> Path:
    path = PurePosixPath(name.replace("\\", "/"))
    if (
        not is_plain
        or path.is_absolute()
        or ".." in path.parts
        or ":" in "".join(path.parts[:1])[:2]
    ):
        raise outside_upload(name)
    target = folder.joinpath(*path.parts)
    target.parent.mkdir(parents=True, exist_ok=True)
    return target


def outside_upload(name: str) -> InputError:
    return InputError(
        "outside_upload",
        f"{tidy(name)} is a link, or lies outside the upload; upload the data itself.",
    )


def _copy(packed: IO[bytes] | BufferedIOBase, target: Path, source: Source) -> None:
    with target.open("xb") as file:
        while block := packed.read(COPY_BYTES):
            source.unpacked.bytes += len(block)
            source.require_room(source.unpacked.bytes)
            file.write(block)
