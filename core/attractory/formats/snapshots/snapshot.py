"""One snapshot, and how a series of them becomes a recording."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.errors import InputError
from attractory.formats.dataset import Columns, Grid
from attractory.formats.options import NO_TIME
from attractory.formats.reading.grids import lattice_shape
from attractory.formats.reading.limits import MOST_WIDTH, require_at_most
from attractory.formats.reading.matrix import Matrix, Spool, float_type
from attractory.formats.reading.names import distinct, listed, tidy
from attractory.formats.reading.recording import Recording, Times, are_weights, field_units
from attractory.formats.reading.source import Source


@dataclass(frozen=True)
class Snapshot:
    """Fields at `points`, of shape (points, axes). `extras` are read only if they are asked for.

    `measure` gives each point's area or volume. `time` is what the file itself says, if anything.
    """

    name: str
    points: Floats
    fields: dict[str, np.ndarray]
    extras: dict[str, np.ndarray] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    unit: str = ""
    shape: tuple[int, ...] = ()
    time: float | None = None
    measure: Callable[[], Floats | None] = lambda: None

    def with_fields_of(self, other: Self) -> Self | None:
        """None unless the other holds different fields at the same points."""
        if self.fields.keys() & other.fields.keys() or not np.array_equal(
            self.points, other.points
        ):
            return None
        return replace(self, fields=self.fields | other.fields, units=self.units | other.units)


def asked_fields(wanted: str, names: Iterable[str]) -> list[str]:
    """The field with this name, or the components of the vector with this name."""
    names = list(names)
    return [wanted] if wanted in names else [n for n in names if n.rpartition("_")[0] == wanted]


def record_snapshots(
    snapshots: Iterable[Snapshot], named: Times | None, source: Source
) -> Recording:
    """`named` is the time in the files' names, for when they state no distinct times inside."""
    if (asked := source.options.time) and asked.lower() != NO_TIME:
        raise InputError("bad_option", "Snapshots have no time column; leave time out, or set dt.")
    spool, stated = Spool(source), []
    first: Snapshot | None = None
    names: list[str] = []
    for snapshot in snapshots:
        if first is None:
            first, names = snapshot, _chosen_fields(snapshot, source)
            require_at_most(len(names) * len(first.points), MOST_WIDTH, "values at one time")
        held, order = snapshot.extras | snapshot.fields, _matched_points(snapshot, first, source)
        if absent := [name for name in names if name not in held]:
            raise InputError(
                "unequal_snapshots",
                f"{snapshot.name} lacks {listed(absent)}, which {first.name} has; remove it, or "
                "choose fields with variable.",
            )
        dtype = float_type(*(held[name].dtype for name in names))
        spool.add(np.concatenate([held[name][order] for name in names], dtype=dtype)[None])
        stated.append(np.nan if snapshot.time is None else snapshot.time)
    if first is None:
        raise InputError("no_rows", f"{source.name} holds no snapshot.")
    values, times, count = spool.matrix(), named, len(first.points)
    own = np.array(stated, float)
    if np.isfinite(own).all() and len(set(stated)) == len(stated):
        by_time = np.argsort(own)
        values, times = values.take(by_time), Times(Matrix.of(own[by_time]))
    times = None if asked else times
    units = field_units([first.units.get(name, "") for name in names], count)
    grid = Grid(
        first.points, distinct(names), first.shape or lattice_shape(first.points), tidy(first.unit)
    )
    columns = Columns(values.width, (), units, grid)
    weights = _weights(first, source)
    return Recording(
        values, columns, times, None if weights is None else np.tile(weights, len(names))
    )


def _chosen_fields(snapshot: Snapshot, source: Source) -> list[str]:
    options, every = source.options, [*snapshot.fields, *snapshot.extras]
    for name in [*options.variable, *filter(None, [options.weights])]:
        if not asked_fields(name, every):
            raise InputError(
                "unknown_variable",
                f"{snapshot.name} has no field {name}; it has {listed(every, 40)}.",
            )
    chosen = [found for name in options.variable for found in asked_fields(name, every)]
    if not chosen:
        source.skipped(
            "skipped_variables", "other fields (set variable to read them)", snapshot.extras
        )
        chosen = [name for name in snapshot.fields if name != options.weights]
    if not (chosen and len(snapshot.points)):
        raise InputError("no_channels", f"{snapshot.name} holds no field on its points.")
    return list(dict.fromkeys(chosen))


def _matched_points(snapshot: Snapshot, first: Snapshot, source: Source) -> Ints | slice:
    """The order that puts this snapshot's points where the first has them."""
    points = snapshot.points
    if np.array_equal(points, first.points):
        return slice(None)
    if points.shape == first.points.shape:
        near = 1e-5 * np.ptp(first.points, axis=0).max()
        if np.abs(points - first.points).max() <= near:
            return slice(None)
        order = np.empty(len(points), int)
        order[np.lexsort(first.points.T)] = np.lexsort(points.T)
        if np.abs(points[order] - first.points).max() <= near:
            return order
        if first.shape or not lattice_shape(first.points):
            source.warn(
                "moving_grid",
                "The points move between snapshots; they are matched by their order, and the grid "
                "is that of the first.",
            )
            return slice(None)
    raise InputError(
        "unequal_snapshots",
        f"{snapshot.name} ({len(points):,} points) is not on the grid of {first.name} "
        f"({len(first.points):,} points); sample all times on one grid.",
    )


def _weights(first: Snapshot, source: Source) -> Floats | None:
    asked = source.options.weights
    weights = (first.extras | first.fields).get(asked) if asked else first.measure()
    if weights is not None and are_weights(weights):
        return weights.astype(np.float64)
    if asked:
        raise InputError(
            "bad_weights",
            f"{asked} must hold a finite weight, not below 0, for each point; choose another.",
        )
    return None
