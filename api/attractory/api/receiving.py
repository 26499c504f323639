"""Streams an upload's body, raw or multipart, into a file."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.requests import Request

from attractory.core.errors import InputError
from attractory.store.storage import Storage
from attractory.store.users import User

BATCH_BYTES = 2**21


async def receive_file(
    request: Request, path: Path, user: User, storage: Storage
) -> tuple[str, str]:
    """The file's SHA-256, and its name if a form gave one."""
    declared = int(request.headers.get("content-length", 0))
    user.must_have_room(declared)
    storage.must_have_room(declared)

    def check_room(received: int) -> None:
        user.must_have_room(received)
        storage.must_have_room()

    kind, options = parse_options_header(request.headers.get("content-type"))
    if kind.lower() != b"multipart/form-data":
        return await _write(request.stream(), path, check_room), ""
    form = FileField()
    try:
        sha256 = await _write(form.chunks(request, options.get(b"boundary", b"")), path, check_room)
    except FormParserError as error:
        raise InputError("bad_form", f"The multipart body is malformed ({error}).") from error
    return sha256, form.file_name


class FileField:
    """The one field of a form. Starlette's parser would spool it to the system's /tmp first."""

    def __init__(self) -> None:
        self.file_name = ""
        self._header = b""
        self._fields: list[bytes | None] = []
        self._ended = False

    async def chunks(self, request: Request, boundary: bytes) -> AsyncIterator[bytes]:
        pieces: list[bytes] = []
        parser = MultipartParser(
            boundary,
            {
                "on_part_begin": lambda: self._fields.append(None),
                "on_header_value": self._on_header_value,
                "on_header_end": self._on_header_end,
                "on_part_data": lambda data, start, end: pieces.append(data[start:end]),
                "on_end": lambda: setattr(self, "_ended", True),
            },
        )
        async for chunk in request.stream():
            parser.write(chunk)
            if (pieces or self._ended) and self._fields != [b"file"]:
                raise InputError(
                    "bad_form", "A multipart body has one field, file; put options in the query."
                )
            yield b"".join(pieces)
            pieces.clear()
        if not self._ended:
            raise FormParserError("it has no closing boundary")

    def _on_header_value(self, data: bytes, start: int, end: int) -> None:
        self._header += data[start:end]

    def _on_header_end(self) -> None:
        kind, options = parse_options_header(self._header)
        self._header = b""
        if kind.lower() == b"form-data":
            self._fields[-1] = options.get(b"name")
            self.file_name = options.get(b"filename", b"").decode(errors="replace")[-300:]


async def _write(
    chunks: AsyncIterator[bytes], path: Path, check_room: Callable[[int], None]
) -> str:
    """Write and hash each batch in a thread while the next one arrives."""
    sha256, batch, size, written = hashlib.sha256(), list[bytes](), 0, 0
    with path.open("wb") as file, ThreadPoolExecutor(1) as writer:

        def write(pieces: list[bytes]) -> None:
            data = b"".join(pieces)
            sha256.update(data)
            file.write(data)

        pending = writer.submit(write, [])
        async for chunk in chunks:
            batch.append(chunk)
            size += len(chunk)
            if size - written >= BATCH_BYTES:
                check_room(size)
                await asyncio.wrap_future(pending)
                pending, batch, written = writer.submit(write, batch), [], size
        await asyncio.wrap_future(pending)
        await asyncio.wrap_future(writer.submit(write, batch))
    return sha256.hexdigest()
