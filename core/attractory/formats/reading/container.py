"""From a container's variables to a recording."""

import math
import re
from dataclasses import replace

import numpy as np

from attractory.core.errors import InputError
from attractory.formats.dataset import Columns, Grid
from attractory.formats.options import NO_TIME
from attractory.formats.reading import choice
from attractory.formats.reading.channels import record_table
from attractory.formats.reading.choice import NAMES
from attractory.formats.reading.grids import Placement, place
from attractory.formats.reading.limits import MOST_VARIABLES, require_at_most
from attractory.formats.reading.matrix import Matrix
from attractory.formats.reading.names import distinct, listed, tidy
from attractory.formats.reading.recording import Recording, field_units
from attractory.formats.reading.source import Source
from attractory.formats.reading.surroundings import Custom, Surroundings
from attractory.formats.reading.table import Table
from attractory.formats.reading.variable import Variable

ROUND_OFF = 1e-6
_STEP_NAME = re.compile(r"(?i)((time|step|frame|snap|snapshot|iter|iteration)[-_= ]?)*[\d.]+")


def record_variables(variables: list[Variable], source: Source, rows_are_time: Custom) -> Recording:
    require_at_most(len(variables), MOST_VARIABLES, "variables")
    data = choice.choose_data(variables, source)
    source.require_room(sum(held.size * held.dtype.itemsize for held in data))
    time = choice.choose_time(data, variables, source)
    taken = {held.path for held in [*data, time] if held}
    beside = [held for held in variables if held.path not in taken]
    beside.sort(key=lambda held: (held.lies_above(data[0]), len(held.group)))
    around = Surroundings(data[0], time, beside, _with_unspent_options(source, variables))
    data = [part for held in data for part in _real_parts(held, source)]
    if _are_columns(data, around, rows_are_time):
        recording = _of_vectors(data, around, variables)
    else:
        recording = _of_arrays(data, around, around.time_axis(rows_are_time), variables)
    return replace(recording, weights=around.weights(recording.columns))


def _with_unspent_options(source: Source, variables: list[Variable]) -> Source:
    """Names that no variable answers to may still be those of a matrix's columns."""
    unspent = [name for name in source.options.variable if not choice.find(name, variables)]
    return source.with_options(variable=unspent)


def _are_columns(data: list[Variable], around: Surroundings, rows_are_time: Custom) -> bool:
    first = data[0]
    if not first.is_vector or len(first.shape) == 1:
        return first.is_vector
    is_single_row = around.time.size == 1 if around.time else rows_are_time == "always"
    is_row = first.shape[0] == 1 and len(data) == 1 and is_single_row
    return not is_row and around.source.options.time_axis is None


def _of_vectors(data: list[Variable], around: Surroundings, variables: list[Variable]) -> Recording:
    _refuse_numbered_vectors(data, around)
    are_distinct = len({held.name for held in data}) == len(data)
    names = [held.name if are_distinct else held.path for held in data if held.name]
    if len(data) == 1:
        names = around.texts(NAMES, 1) or names
    units = around.texts(["units"], len(data)) or [held.unit for held in data]
    values = Matrix.side_by_side([held.as_column() for held in data])
    table = Table(values, names, units, around.times(values.rows), is_array=True)
    return _of_table(table, around, variables)


def _refuse_numbered_vectors(data: list[Variable], around: Surroundings) -> None:
    """Solvers save a vector for each step under its number, and loggers one for each channel."""
    is_settled = around.time or data[0].step or around.source.options.time_axis == 0
    if len(data) > 2 and not is_settled and all(_STEP_NAME.fullmatch(v.name) for v in data):
        raise InputError(
            "ambiguous_axis",
            f"The vectors {listed((v.path for v in data), 3)} could be channels or snapshots; set "
            "time_axis=0 if they are channels, or else save them as the rows of one array.",
        )


def _of_arrays(
    data: list[Variable], around: Surroundings, axis: int, variables: list[Variable]
) -> Recording:
    first = data[0]
    inner = [n for n, size in enumerate(first.shape) if n != axis and size > 1]
    shape = tuple(first.shape[n] for n in inner)
    dims = tuple(first.dims[n] for n in inner if first.dims)
    values = Matrix.side_by_side([held.unpacked_rows(axis, around.source) for held in data])
    if shape and (placement := place(shape, dims, around.beside, around.source)):
        _refuse_unspent_options(around, variables)
        return _on_grid(data, values, math.prod(shape), placement, around)
    each = values.width // len(data)
    names = around.texts([*dims, *NAMES], each)
    if len(data) > 1:
        names = [f"{held.name}_{name}" for held in data for name in names or range(1, each + 1)]
    units = around.texts(["units"], values.width) or field_units([v.unit for v in data], each)
    table = Table(values, names, units, around.times(values.rows), is_array=True)
    return _of_table(table, around, variables)


def _of_table(table: Table, around: Surroundings, variables: list[Variable]) -> Recording:
    options = around.source.options
    if not table.names and not all(map(str.isdecimal, [*options.variable, options.time or "0"])):
        _refuse_unspent_options(around, variables)
    time = None if around.time else options.time
    # The table's rows are times by now; that is sure if an option or a dimension said so.
    axis = None if options.time_axis is None and not around.first.dims else 0
    return record_table(table, around.source.with_options(time=time, weights=None, time_axis=axis))


def _refuse_unspent_options(around: Surroundings, variables: list[Variable]) -> None:
    options = around.source.options
    if options.variable:
        raise choice.unknown_variable(options.variable[0], "variable", variables)
    if options.time and options.time.lower() != NO_TIME and not around.time:
        raise choice.unknown_variable(options.time, "time", variables)


def _on_grid(
    data: list[Variable], values: Matrix, each: int, placement: Placement, around: Surroundings
) -> Recording:
    count = len(placement.points)
    parts = each // count
    if placement.components:
        order = np.arange(values.width).reshape(len(data), count, parts)
        values = values.pick(order.transpose(0, 2, 1).ravel())
    labels = [held.name or "value" for held in data]
    fields = [f"{name}_{n + 1}" if parts > 1 else name for name in labels for n in range(parts)]
    fields = around.texts(NAMES, len(fields)) or fields
    units = around.texts(["units"], len(fields)) or field_units([v.unit for v in data], parts)
    columns = Columns(
        values.width,
        distinct(around.texts(NAMES, values.width)),
        tuple(around.texts(["units"], values.width)) or field_units(units, count),
        Grid(placement.points, distinct(fields), placement.shape, tidy(placement.unit)),
    )
    return Recording(values, columns, around.times(values.rows))


def _real_parts(variable: Variable, source: Source) -> list[Variable]:
    """A complex variable becomes its two parts, unless the imaginary one is only round-off."""
    if variable.dtype.kind != "c":
        return [variable]
    real, imaginary = variable.part("_real", np.real), variable.part("_imag", np.imag)
    name = variable.path or "The array"
    if _largest(imaginary) > ROUND_OFF * _largest(real):
        source.warn("complex", f"{name} is complex, and was read as its two parts.")
        return [real, imaginary]
    source.warn("complex", f"{name} is stored as complex, but only round-off is imaginary.")
    return [replace(real, path=variable.path)]


def _largest(variable: Variable) -> float:
    blocks = variable.rows_along(0).blocks()
    return max(float(np.fmax.reduce(np.abs(block), axis=None, initial=0)) for block in blocks)
