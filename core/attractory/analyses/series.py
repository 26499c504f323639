"""A dataset's selected rows in memory, for the analyses of one record."""

from dataclasses import dataclass

import numpy as np

from attractory.analyses.selection import Selection, select, standardized
from attractory.core.arrays import Floats, incomplete_rows
from attractory.core.errors import InputError
from attractory.core.results import Caveat
from attractory.core.timeline import Timeline
from attractory.formats.dataset import Columns, Dataset


@dataclass(frozen=True)
class Series:
    """Rows with a missing cell are missing in the timeline."""

    values: Floats
    timeline: Timeline
    columns: Columns
    warnings: tuple[Caveat, ...]


def load_series(dataset: Dataset, selection: Selection, *, keep_empty: bool = False) -> Series:
    """The selected rows, less the columns that hold no number at all.

    With `keep_empty` those stay, and which rows are missing is left to the caller.
    """
    selected = select(dataset, selection)
    values = selected.load()
    warnings = []
    missing = np.zeros(len(values), bool) if keep_empty else incomplete_rows(values)
    if missing.all():
        filled = np.isfinite(values).any(axis=0)
        if not filled.any():
            raise InputError("no_numbers", f"The selected part of {dataset.name} holds no number.")
        if not filled.all():
            names = named(selected.columns, np.flatnonzero(~filled).tolist())
            warnings.append(Caveat("empty_columns", f"Left out, as they hold no number: {names}."))
            selected, values = selected.narrowed(np.flatnonzero(filled)), values[:, filled]
            missing = incomplete_rows(values)
    if missing.any():
        worst = selected.columns.name(int(np.isfinite(values).sum(axis=0).argmin()))
        message = (
            f"{missing.sum():,} of {len(values):,} rows have a missing cell, most often in "
            f"{worst}, and count as missing"
        )
        if missing.all():
            raise InputError("no_complete_row", f"{message}; select columns without gaps.")
        warnings.append(Caveat("missing_rows", f"{message}."))
    if selection.standardize:
        [selected] = standardized([selected])
        values = selected.load()
    return Series(values, selected.timeline.without(missing), selected.columns, tuple(warnings))


def named(columns: Columns, numbers: list[int], most: int = 8) -> str:
    """Columns' names, for a message."""
    rest = f" and {len(numbers) - most:,} more" if len(numbers) > most else ""
    return ", ".join(columns.name(number) for number in numbers[:most]) + rest
