"""From a container's variables to a recording."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.errors import InputError
from attractory.formats.dataset import Columns, Grid
from attractory.formats.options import NO_TIME
from attractory.formats.reading import choice, trends
from attractory.formats.reading.calendars import numeric_times
from attractory.formats.reading.channels import record_table
from attractory.formats.reading.grids import Placement, place
from attractory.formats.reading.limits import MOST_VARIABLES, require_at_most
from attractory.formats.reading.matrix import Matrix
from attractory.formats.reading.names import TimeHint, distinct, tidy, time_hint
from attractory.formats.reading.recording import Recording, Times, are_weights
from attractory.formats.reading.source import Source
from attractory.formats.reading.table import Table
from attractory.formats.reading.variable import Variable, described

NAMES = ("columns", "column_names", "names", "channels", "channel_names", "labels", "fields")
STEPS = ("dt", "delta_t", "deltat", "time_step", "timestep")
RATES = ("fs", "sample_rate", "samplerate", "sampling_rate", "sampling_frequency")
FEW_CHANNELS = 64
NEGLIGIBLE = 1e-6

# What is usual for a matrix with no time beside it: rows always, rows mostly, or no custom at all.
type Custom = Literal["always", "mostly", "none"]


def record_variables(variables: list[Variable], source: Source, rows_are_time: Custom) -> Recording:
    require_at_most(len(variables), MOST_VARIABLES, "variables")
    data = choice.choose_data(variables, source)
    source.require_room(sum(v.size * v.dtype.itemsize for v in data))
    time = choice.choose_time(data, variables, source)
    taken = {v.path for v in [*data, *([time] if time else [])]}
    beside = [v for v in variables if v.path not in taken]
    # Nearer groups come last, and so win where names repeat.
    beside.sort(key=lambda v: (data[0].path.startswith(v.group), len(v.group)))
    return _Container(_real(data, source), time, beside, source, rows_are_time).record()


@dataclass(frozen=True)
class _Container:
    data: list[Variable]
    time: Variable | None
    beside: list[Variable]
    source: Source
    rows_are_time: Custom

    def record(self) -> Recording:
        first, options = self.data[0], self.source.options
        is_one_row = len(first.shape) > 1 and first.shape[0] == 1 and len(self.data) == 1
        stays_a_row = is_one_row and (
            self.time.size == 1 if self.time else self.rows_are_time == "always"
        )
        if (
            first.is_vector
            and not stays_a_row
            and (options.time_axis is None or len(first.shape) == 1)
        ):
            recording = self._of_vectors()
        else:
            recording = self._of_arrays()
        return replace(recording, weights=self._weights(recording.columns))

    def _of_vectors(self) -> Recording:
        data = self.data
        short = len({v.name for v in data}) == len(data)
        names = [v.name if short else v.path for v in data] if data[0].name else []
        names = self._texts(NAMES, 1) or names if len(data) == 1 else names
        units = self._texts(["units"], len(data)) or [v.unit for v in data]
        values = Matrix.side_by_side([v.as_column() for v in data])
        return self._as_table(Table(values, names, units, self._times(values.rows), is_array=True))

    def _of_arrays(self) -> Recording:
        data, first = self.data, self.data[0]
        axis = self._time_axis()
        inner = [n for n, size in enumerate(first.shape) if n != axis and size > 1]
        shape = tuple(first.shape[n] for n in inner)
        dims = tuple(first.dims[n] for n in inner) if first.dims else ()
        values = Matrix.side_by_side([v.rows_along(axis) for v in data])
        times = self._times(values.rows)
        placement = place(shape, dims, self.beside, self.source) if shape else None
        if placement:
            return self._on_grid(values, shape, placement, times)
        each = values.width // len(data)
        names = self._texts([*dims, *NAMES], each)
        if len(data) > 1:
            names = [f"{v.name}_{name}" for v in data for name in names or range(1, each + 1)]
        units = self._texts(["units"], values.width) or [v.unit for v in data for _ in range(each)]
        recording = self._as_table(Table(values, names, units, times, is_array=True))
        if recording.columns.names or not any(units):
            return recording
        shared = tuple(map(tidy, units[-recording.columns.width :]))
        return replace(recording, columns=replace(recording.columns, units=shared))

    def _as_table(self, table: Table) -> Recording:
        """Options that no variable answered to may still name the table's columns."""
        options, variables = self.source.options, [*self.data, *self.beside]
        columns = [name for name in options.variable if not choice.find(name, variables)]
        if columns and not table.names:
            raise choice.unknown_variable(columns[0], "variable", variables)
        if self.time is None and options.time and options.time.lower() != NO_TIME:
            if not table.names and not options.time.isdecimal():
                raise choice.unknown_variable(options.time, "time", variables)
        time = None if self.time else options.time
        source = self.source.with_options(variable=columns, time=time, weights=None)
        if options.variable and not columns and len(self.data) == table.values.width and not time:
            source = source.with_options(
                variable=list(distinct(table.names))
                if all(len(choice.find(n, variables)) == 1 for n in options.variable)
                else []
            )
        return record_table(table, source)

    def _on_grid(
        self, values: Matrix, shape: tuple[int, ...], placement: Placement, times: Times | None
    ) -> Recording:
        options, variables = self.source.options, [*self.data, *self.beside]
        for option, name in [
            *(("variable", name) for name in options.variable),
            ("time", options.time),
        ]:
            if (
                name
                and name.lower() != NO_TIME
                and not (option == "time" and self.time)
                and not choice.find(name, variables)
            ):
                raise choice.unknown_variable(name, option, variables)
        count = len(placement.points)
        parts = math.prod(shape) // count
        if placement.components:
            order = np.arange(values.width).reshape(len(self.data), count, parts)
            values = values.pick(order.transpose(0, 2, 1).ravel())
        labels = [v.name or "value" for v in self.data]
        fields = [f"{name}_{n + 1}" if parts > 1 else name for name in labels for n in range(parts)]
        fields = self._texts(NAMES, len(fields)) or fields
        units = self._texts(["units"], len(fields)) or [
            v.unit for v in self.data for _ in range(parts)
        ]
        units = self._texts(["units"], values.width) or [
            u for unit in map(tidy, units) for u in [unit] * count if any(units)
        ]
        grid = Grid(placement.points, distinct(fields), placement.shape, tidy(placement.unit))
        names = distinct(self._texts(NAMES, values.width))
        return Recording(values, Columns(values.width, names, tuple(units), grid), times)

    def _time_axis(self) -> int:
        first, asked = self.data[0], self.source.options.time_axis
        shape = first.shape
        if asked is not None:
            if not -len(shape) <= asked < len(shape):
                raise InputError(
                    "bad_option", f"{described([first])} has no axis {asked}; correct time_axis."
                )
            return asked % len(shape)
        named = [
            n
            for n, dim in enumerate(first.dims)
            if (self.time.dims == (dim,) if self.time else time_hint(dim) >= TimeHint.LIKELY)
        ]
        axes = named or [
            n for n, size in enumerate(shape) if not self.time or size == self.time.size
        ]
        if len(axes) > 1:
            labels = {
                v.size
                for v in self.beside
                if v.name.lower() in (*NAMES, "x", "y", "z", "weights") and v.is_vector
            }
            labels |= {max(v.shape) for v in self.beside if v.name == "points" and v.shape}
            axes = [n for n in axes if shape[n] not in labels] or axes
        if len(axes) == 1 or not axes:
            return axes[0] if axes else 0
        if self.rows_are_time == "always" and axes[0] == 0:
            return 0
        is_log = len(shape) == 2 and shape[1] <= FEW_CHANNELS and shape[0] > shape[1]
        is_usual = self.rows_are_time == "mostly" and (
            shape[0] > min(FEW_CHANNELS, shape[1]) or len(shape) > 2
        )
        if (is_log or is_usual) and not self.time:
            self.source.warn(
                "time_axis_assumed",
                f"Time was taken to run along the first axis of {described([first])}; else set time_axis.",
            )
            return 0
        raise InputError(
            "ambiguous_axis",
            f"Nothing says which axis of {described([first])} is time; set time_axis to "
            f"{' or '.join(map(str, axes))}.",
        )

    def _times(self, rows: int) -> Times | None:
        time, source = self.time, self.source
        stated = "".join(self._texts(["time_unit"], 1))
        if time is None:
            return None if source.options.time else self._from_step(rows, stated)
        if time.size != rows or not time.is_vector or time.dtype.kind not in "fiuMm":
            raise InputError(
                "bad_time",
                f"{described([time])} is not one time for each of the {rows:,} rows; correct time or time_axis.",
            )
        if time.dtype.kind in "Mm":
            return Times.of_stamps(time.load(source).ravel())
        values = time.as_column()
        sample = trends.known(values.head(1000).load()[:, 0])
        return numeric_times(values, sample, time.name, time.unit or stated, source)

    def _from_step(self, rows: int, unit: str) -> Times | None:
        first = self.data[0]
        if len({v.step for v in self.data}) > 1:
            raise InputError(
                "unequal_variables",
                f"{described(self.data)} are sampled at different rates; choose some with variable.",
            )
        if first.step:
            return Times.regular(rows, first.step, "s", first.start)
        for v in reversed(self.beside):
            if v.size == 1 and v.dtype.kind in "fiu" and v.name.lower() in STEPS + RATES:
                value = float(v.load(self.source).item())
                if (
                    0 < value < np.inf
                    and first.path.startswith(v.group)
                    and not self.source.options.dt
                ):
                    step = value if v.name.lower() in STEPS else 1 / value
                    self.source.warn(
                        "step_from_variable", f"The step {step:g} comes from {v.path}; else set dt."
                    )
                    return Times.regular(rows, step, tidy(unit) or "s")
        return None

    def _texts(self, names: list[str] | tuple[str, ...], count: int) -> list[str]:
        for v in reversed(self.beside):
            if (
                v.dtype.kind in "USOT"
                and v.size == count
                and (v.name in names or v.name.lower() in names)
            ):
                return [tidy(text) for text in v.texts(self.source)]
        return []

    def _weights(self, columns: Columns) -> Floats | None:
        asked = self.source.options.weights
        found = (
            choice.find(asked, self.beside)
            if asked
            else [v for v in self.beside if v.name == choice.WEIGHTS]
        )
        if asked and len(found) != 1:
            raise choice.unknown_variable(asked, "weights", self.beside)
        if not found:
            return None
        variable = found[-1]
        sizes = (columns.width, len(columns.grid.points) if columns.grid else columns.width)
        if variable.size in sizes and variable.dtype.kind in "fiub":
            weights = variable.load(self.source).astype(np.float64).ravel()
            if are_weights(weights):
                return np.tile(weights, columns.width // len(weights))
        raise InputError(
            "bad_weights",
            f"{described([variable])} must hold a finite weight, not below 0, for each of the "
            f"{sizes[1]:,} cells; correct it, or set weights to another variable.",
        )


def _real(data: list[Variable], source: Source) -> list[Variable]:
    """A complex variable becomes its two parts, unless the imaginary one is only round-off."""
    parts = []
    for variable in data:
        if variable.dtype.kind != "c":
            parts.append(variable)
            continue
        real, imaginary = variable.part("_real", np.real), variable.part("_imag", np.imag)
        if _largest(imaginary) <= NEGLIGIBLE * _largest(real):
            source.warn(
                "complex",
                f"{variable.path} is stored as complex; its real part was read, as the rest is round-off.",
            )
            parts.append(replace(real, path=variable.path))
        else:
            source.warn("complex", f"{variable.path} is complex, and was read as its two parts.")
            parts += [real, imaginary]
    return parts


def _largest(variable: Variable) -> float:
    return max(
        float(np.fmax.reduce(np.abs(block), axis=None)) for block in variable.rows_along(0).blocks()
    )
