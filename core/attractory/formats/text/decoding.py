"""A text file as chunks of whole lines in UTF-8."""

import codecs
import os
from collections.abc import Iterator
from typing import IO

import charset_normalizer

from attractory.core.errors import InputError
from attractory.formats.reading.limits import MOST_LINE_BYTES, require_at_most
from attractory.formats.reading.source import Source

ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
SAMPLE_BYTES = 2**14
CHUNK_BYTES = 2**22
# A chunk costs something for each column, so one of a wide table must still hold many lines.
CHUNK_LINES = 2000


def chunks(source: Source) -> Iterator[bytes]:
    with source.path.open("rb") as file:
        sample = file.read(SAMPLE_BYTES)
        # The sample must not end inside a character.
        while sample[-1:] >= b"\x80" and len(sample) < 2 * SAMPLE_BYTES and (more := file.read(4)):
            sample += more
        encoding = _encoding(sample, source)
        line = len(sample) // (sample.count(b"\n") + 1)
        size = max(CHUNK_BYTES, CHUNK_LINES * line)
        if encoding in ("ascii", "utf_8") and b"\r" not in sample.replace(b"\r\n", b"")[:-1]:
            file.seek(len(codecs.BOM_UTF8) if sample.startswith(codecs.BOM_UTF8) else 0)
            while length := _to_line_end(file, size):
                yield file.read(length)
            return
    with source.path.open(encoding=encoding, errors="replace") as text:
        while chunk := text.read(size):
            yield (chunk.removeprefix("\ufeff") + _rest_of_line(text)).encode()


def _encoding(sample: bytes, source: Source) -> str:
    given = source.options.encoding
    match = charset_normalizer.from_bytes(
        sample, threshold=100, cp_isolation=[given] if given else ENCODINGS
    ).best()
    if match is None:
        raise InputError(
            "unknown_format",
            f"{source.name} is not in a known format, nor text in "
            f"{given or 'Unicode or Windows-1252'}; if it is text, set encoding to the right one.",
        )
    return match.encoding


def _to_line_end(file: IO[bytes], size: int) -> int:
    """How much to read for about `size` bytes of whole lines, so that no pieces need joining."""
    start, end = file.tell(), file.seek(0, os.SEEK_END)
    stop = file.seek(min(start + size, end)) + len(_rest_of_line(file))
    return stop - file.seek(start)


def _rest_of_line[S: (str, bytes)](file: IO[S]) -> S:
    rest = file.readline(MOST_LINE_BYTES + 1)
    require_at_most(len(rest), MOST_LINE_BYTES, "bytes in a line")
    return rest
