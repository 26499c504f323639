"""From an uploaded file or folder to a stored dataset."""

import errno
import shutil
import uuid
import warnings
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from attractory.core.errors import InputError
from attractory.formats.options import ReadOptions
from attractory.formats.readers.registry import files_in, identify
from attractory.formats.reading.limits import allowance
from attractory.formats.reading.names import printable, tidy
from attractory.formats.reading.source import Source
from attractory.formats.reading.storing import store
from attractory.formats.summary import DatasetSummary

SERVER_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EMFILE)


def ingest(path: Path, name: str, options: ReadOptions, folder: Path) -> DatasetSummary:
    """Read the file or folder at `path`, which the user calls `name`, into the empty `folder`.

    Any fault of the file is an `InputError`. A full disk stays an `OSError`.
    """
    name = tidy(name) or "The file"
    with (
        ExitStack() as closing,
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        scratch = folder.absolute().with_name(f"tmp{uuid.uuid4().hex}")
        closing.callback(shutil.rmtree, scratch, ignore_errors=True)
        size = sum(file.stat().st_size for file in (files_in(path) if path.is_dir() else [path]))
        source = Source(path.absolute(), name, options, scratch, allowance(size), closing=closing)
        kind = "an archive or a container"
        try:
            source, format = identify(source)
            kind = format.name
            return store(format.read(source), format.name, source, folder)
        except InputError as error:
            raise InputError(error.code, printable(str(error))) from error
        except MemoryError as error:
            raise InputError(
                "too_large", f"{name} needs more memory than there is; split it up."
            ) from error
        except BaseException as error:
            # Libraries raise all kinds of errors for a damaged file, and those in Rust panic.
            is_panic = type(error).__name__ == "PanicException"
            if getattr(error, "errno", None) in SERVER_FAULTS or not (
                is_panic or isinstance(error, Exception)
            ):
                raise
            cause = str(error).replace(str(source.path), name).replace(str(scratch), "")
            cause = tidy(cause.partition("\n")[0]).rstrip(".") or type(error).__name__
            raise InputError(
                "damaged_file",
                f"{name} cannot be read as {kind} ({cause}); it may be damaged or cut short, so "
                "save or copy it again.",
            ) from error
