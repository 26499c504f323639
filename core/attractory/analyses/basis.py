"""A saved diffusion map as the basis on which another record is placed."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from attractory.analyses.embedded import embedding_in, selection_behind
from attractory.analyses.runs import matched
from attractory.analyses.seam import Context
from attractory.analyses.selection import Selected, Selection, select
from attractory.analyses.series import Series, filled_columns, series_of
from attractory.core.diffusion.result import DiffusionMap, Frame
from attractory.core.diffusion.spectrum import Spectrum
from attractory.core.diffusion.states import states_of
from attractory.core.errors import InputError
from attractory.core.results import Value
from attractory.core.wording import listed
from attractory.formats.dataset import Columns, Dataset
from attractory.formats.fields import exported_fields
from attractory.formats.saved import Saved


@dataclass(frozen=True)
class Basis:
    """A saved embedding, and the rows that it was solved on."""

    saved: Saved
    selected: Selected

    @classmethod
    def opened(cls, id: str, context: Context) -> Basis:
        """A record that was itself placed on a basis stands for that basis."""
        saved = context.result(id)
        if earlier := saved.parameters.get("basis"):
            return cls.opened(earlier, context)
        dataset = context.dataset(saved.parameters["input"])
        return cls(embedding_in(saved), select(dataset, selection_behind(saved)))

    def preparation(self, dataset: Dataset, given: Selection) -> dict[str, Any]:
        """The basis's columns, in its order, and its offset and scale unless others are given."""
        own = selection_behind(self.saved)
        names = own.columns or _names(self.selected.columns)
        if given.columns and set(given.columns) != set(names):
            raise InputError(
                "basis_mismatch",
                f"The basis was made from the columns {listed(names)}, so others cannot be "
                "selected; leave columns out.",
            )
        by_name = own.columns or _names(dataset.columns) not in ((), names)
        return {
            "columns": names if by_name and names else None,
            "offset": given.offset or own.offset,
            "scale": given.scale or own.scale,
        }

    def series(self, dataset: Dataset, selection: Selection) -> Series:
        """Another record's rows, with the columns that the basis used."""
        used = np.flatnonzero(filled_columns(self.selected.load()))
        selected = matched(select(dataset, selection), self.selected).narrowed(used)
        series = series_of(selected)
        if series.columns.width < len(used):
            empty = listed(np.flatnonzero(~filled_columns(selected.load())), selected.columns.name)
            raise InputError(
                "basis_mismatch",
                f"{dataset.name} holds no number in {empty}, which the basis uses; make the "
                "basis without those columns.",
            )
        return series

    def restored(self) -> DiffusionMap:
        """The saved map, with its landmarks read again from their dataset."""
        saved, rows = self.saved, series_of(self.selected)
        fields: dict[str, Any] = {
            name: _unsaved(saved.values[name], about)
            if isinstance(about, Value)
            else saved.arrays[name]
            for name, _, about in exported_fields(DiffusionMap)
        }
        states = states_of(
            rows.values,
            rows.timeline,
            standardize=saved.parameters["standardize"],
            delays=fields["delays"],
            delay_lag=fields["delay_lag"],
        )
        landmarks, values = np.array(fields["landmark_row"]), fields["eigenvalues"][1:]
        spectrum = Spectrum(
            replace(states.cloud, numbers=landmarks),
            fields["epsilon"],
            values,
            fields["embedding"][landmarks] / values,
            fields["landmark_weight"],
            fields["residual"],
        )
        frame = Frame(states, spectrum)
        return DiffusionMap(**fields, timeline=saved.timeline, frame=frame, warnings=())


def _names(columns: Columns) -> tuple[str, ...]:
    return columns.grid.fields if columns.grid else columns.names


def _unsaved(value: Any, about: Value) -> Any:
    if isinstance(value, list):
        return np.array(value) if about.dims else tuple(value)
    return value
