"""What a container's other variables say about its data: names, step, weights and time axis."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.errors import InputError
from attractory.formats.dataset import Columns
from attractory.formats.reading import choice, trends
from attractory.formats.reading.calendars import numeric_times
from attractory.formats.reading.names import TimeHint, tidy, time_hint
from attractory.formats.reading.orientation import FEW_CHANNELS
from attractory.formats.reading.recording import Times, are_weights
from attractory.formats.reading.source import Source
from attractory.formats.reading.variable import Variable, described

# Whether, in files of a kind, a matrix's rows are time when nothing says so.
type Custom = Literal["always", "mostly", "none"]


@dataclass(frozen=True)
class Surroundings:
    """`first` stands for the data. `beside` holds all else but `time`, the nearest last."""

    first: Variable
    time: Variable | None
    beside: list[Variable]
    source: Source

    def texts(self, names: Sequence[str], count: int) -> list[str]:
        """The strings of a variable with one of these names, if it has as many."""
        for held in self._in_scope():
            is_named = held.name in names or held.name.lower() in names
            if is_named and held.dtype.kind in "USOT" and held.size == count:
                return [tidy(text) for text in held.texts(self.source)]
        return []

    def time_axis(self, rows_are_time: Custom) -> int:
        shape, asked, name = (
            self.first.shape,
            self.source.options.time_axis,
            described([self.first]),
        )
        if asked is not None:
            if not -len(shape) <= asked < len(shape):
                raise InputError("bad_option", f"{name} has no axis {asked}; correct time_axis.")
            return asked % len(shape)
        axes = self._possible_axes() or [0]
        if len(axes) == 1 or (rows_are_time == "always" and axes[0] == 0):
            return axes[0]
        is_log = len(shape) == 2 and shape[0] > shape[1] <= FEW_CHANNELS
        is_usual = len(shape) > 2 or shape[0] > min(FEW_CHANNELS, shape[1])
        if not self.time and (is_log or (is_usual and rows_are_time == "mostly")):
            self.source.warn(
                "time_axis_assumed",
                f"Time was taken to run along the first axis of {name}; else set time_axis.",
            )
            return 0
        raise InputError(
            "ambiguous_axis",
            f"Nothing says which axis of {name} is time; set time_axis to "
            f"{' or '.join(map(str, axes))}.",
        )

    def times(self, rows: int) -> Times | None:
        time, source = self.time, self.source
        stated = "".join(self.texts(["time_unit"], 1))
        if time is None:
            return None if source.options.time else self._from_step(rows, stated)
        if time.size != rows or not time.is_vector or time.dtype.kind not in "fiuMm":
            raise InputError(
                "bad_time",
                f"{described([time])} is not one time for each of the {rows:,} rows; correct time "
                "or time_axis.",
            )
        if time.dtype.kind in "Mm":
            return Times.of_stamps(time.load(source).ravel())
        values = time.as_column()
        sample = trends.known(values.head(1000).load()[:, 0])
        return numeric_times(values, sample, time.name, time.unit or stated, source)

    def weights(self, columns: Columns) -> Floats | None:
        asked = self.source.options.weights
        found = choice.find(asked, self.beside) if asked else []
        if asked and len(found) != 1:
            raise choice.unknown_variable(asked, "weights", self.beside)
        found = found or [held for held in self._in_scope() if held.name == choice.WEIGHTS]
        if not found:
            return None
        cells = len(columns.grid.points) if columns.grid else columns.width
        if found[0].size in (cells, columns.width) and found[0].dtype.kind in "fiub":
            weights = found[0].load(self.source).astype(np.float64).ravel()
            if are_weights(weights):
                return np.tile(weights, columns.width // len(weights))
        raise InputError(
            "bad_weights",
            f"{described(found[:1])} must hold a finite weight, not below 0, for each of the "
            f"{cells:,} cells; correct it, or set weights to another variable.",
        )

    def _in_scope(self) -> list[Variable]:
        return [held for held in reversed(self.beside) if held.lies_above(self.first)]

    def _possible_axes(self) -> list[int]:
        first, time = self.first, self.time
        named = [
            n
            for n, dim in enumerate(first.dims)
            if (time.dims == (dim,) if time else time_hint(dim) >= TimeHint.LIKELY)
        ]
        axes = named or [n for n, size in enumerate(first.shape) if not time or size == time.size]
        across = (*choice.NAMES, *"xyz", "points", choice.WEIGHTS)
        taken = {
            max(held.shape, default=0)
            for held in self.beside
            if held.name.lower() in across and (held.is_vector or held.name == "points")
        }
        return [n for n in axes if first.shape[n] not in taken] or axes

    def _from_step(self, rows: int, unit: str) -> Times | None:
        if self.first.step:
            return Times.regular(rows, self.first.step, "s", self.first.start)
        for held in [] if self.source.options.dt else self._in_scope():
            name = held.name.lower()
            if name in choice.STEPS + choice.RATES and held.size == 1 and held.dtype.kind in "fiu":
                value = float(held.load(self.source).item())
                if 0 < value < np.inf:
                    step = value if name in choice.STEPS else 1 / value
                    self.source.warn(
                        "step_from_variable",
                        f"The step {step:g} comes from {held.path}; else set dt.",
                    )
                    return Times.regular(rows, step, unit)
        return None
