"""A text file as chunks of whole lines in UTF-8."""

import codecs
from collections.abc import Iterator
from typing import IO

import charset_normalizer

from attractory.core.errors import InputError
from attractory.formats.reading.limits import MOST_LINE_BYTES, require_at_most
from attractory.formats.reading.source import Source

ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
SAMPLE_BYTES = 2**14
CHUNK_BYTES = 2**24


def chunks(source: Source) -> Iterator[bytes]:
    with source.path.open("rb") as file:
        sample = file.read(SAMPLE_BYTES)
        # The sample must not end inside a character.
        while sample[-1:] >= b"\x80" and len(sample) < 2 * SAMPLE_BYTES and (more := file.read(4)):
            sample += more
        encoding = _encoding(sample, source)
        if encoding in ("ascii", "utf_8") and b"\r" not in sample.replace(b"\r\n", b"")[:-1]:
            file.seek(len(codecs.BOM_UTF8) if sample.startswith(codecs.BOM_UTF8) else 0)
            yield from _whole_lines(file)
            return
    with source.path.open(encoding=encoding, errors="replace") as text:
        yield from (chunk.removeprefix("\ufeff").encode() for chunk in _whole_lines(text))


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


def _whole_lines[S: (str, bytes)](file: IO[S]) -> Iterator[S]:
    while chunk := file.read(CHUNK_BYTES):
        rest = file.readline(MOST_LINE_BYTES + 1)
        require_at_most(len(rest), MOST_LINE_BYTES, "bytes in a line")
        yield chunk + rest
