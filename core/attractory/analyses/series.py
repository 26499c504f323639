"""A dataset's selected rows in memory, for the analyses of one record."""

from dataclasses import dataclass

import numpy as np

from attractory.analyses.selection import Selected, Selection, select, standardized
from attractory.core.arrays import Bools, Floats, incomplete_rows
from attractory.core.errors import InputError
from attractory.core.results import Caveat
from attractory.core.timeline import Timeline
from attractory.core.wording import listed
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
    return series_of(selected, standardize=selection.standardize, keep_empty=keep_empty)


def series_of(selected: Selected, *, standardize: bool = False, keep_empty: bool = False) -> Series:
    values = selected.load()
    warnings = []
    missing = np.zeros(len(values), bool) if keep_empty else incomplete_rows(values)
    if missing.all():
        filled = filled_columns(values)
        if not filled.any():
            name = selected.dataset.name
            raise InputError("no_numbers", f"The selected part of {name} holds no number.")
        if not filled.all():
            names = listed(np.flatnonzero(~filled), selected.columns.name)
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
    if standardize:
        [selected] = standardized([selected])
        values = selected.load()
    return Series(values, selected.timeline.without(missing), selected.columns, tuple(warnings))


def filled_columns(values: Floats) -> Bools:
    return np.asarray(np.isfinite(values).any(axis=0))
