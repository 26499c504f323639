"""From an uploaded file or folder to a stored dataset."""

from pathlib import Path

import numpy as np

from attractory.core.errors import InputError
from attractory.core.timeline import Timeline
from attractory.formats.dataset import Columns
from attractory.formats.dataset_files import open_dataset, save_description, save_values
from attractory.formats.options import ReadOptions
from attractory.formats.summary import DatasetSummary, summarize


def ingest(path: Path, name: str, options: ReadOptions, folder: Path) -> DatasetSummary:
    """Read `path`, which the user calls `name`, into the empty `folder`."""
    import polars as pl

    with path.open("rb") as file:
        start = file.read(4096)
    time, names, units = None, (), ()
    try:
        if start.startswith(b"\x93NUMPY"):
            format, values = "NumPy", np.load(path)
        elif start.startswith(b"PK"):
            held = dict(np.load(path))
            time = held.pop("time", None)
            names, units = (tuple(map(str, held.pop(key, ()))) for key in ("columns", "units"))
            format, values = "NumPy", max(held.values(), key=np.size)
        else:
            has_header = start.lstrip(b"+-.")[:1].isalpha()
            frame = pl.read_csv(path, has_header=has_header, comment_prefix="#")
            if frame.columns[0].lower() in ("t", "time"):
                time = frame.drop_in_place(frame.columns[0]).to_numpy()
            format, values = "text", frame.to_numpy().astype(float)
            names = tuple(frame.columns) if has_header else ()
        values = values.reshape(len(values), -1)
    except Exception as error:
        raise InputError("unreadable", f"{name} cannot be read.") from error
    if time is not None:
        timeline = Timeline.from_times(time)
    else:
        timeline = Timeline.regular(len(values), options.dt or 1, "s" if options.dt else "sample")
    dtype = np.dtype(np.float32 if values.dtype == np.float32 else np.float64)
    save_values([values], values.shape, dtype, folder)
    save_description(timeline, Columns(values.shape[1], names, units), None, (), folder)
    live = np.arange(values.shape[1])
    return summarize(open_dataset(folder, name), format, timeline.segment_count, "", live)
