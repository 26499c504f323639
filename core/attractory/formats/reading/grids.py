"""Where the values of a snapshot lie, from the coordinates that are saved beside it."""

import math
from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Floats
from attractory.formats.reading.source import Source
from attractory.formats.reading.variable import Variable

MOST_COMPONENTS = 9


@dataclass(frozen=True)
class Placement:
    """`components` is the axis of a snapshot that runs over fields and not over points, if any."""

    points: Floats
    shape: tuple[int, ...]
    unit: str = ""
    components: int | None = None


def place(
    shape: tuple[int, ...], dims: tuple[str, ...], beside: list[Variable], source: Source
) -> Placement | None:
    """The points of a snapshot with this shape. Without coordinates, a field gets its indices."""
    ends = [n for n in (0, len(shape) - 1) if len(shape) > 1 and shape[n] <= MOST_COMPONENTS]
    for components in (None, *ends):
        kept = [n for n in range(len(shape)) if n != components]
        inner = tuple(shape[n] for n in kept)
        inner_dims = tuple(dims[n] for n in kept) if dims else ()
        if found := _on_dimensions(inner, inner_dims, beside, source) or _by_name(
            inner, beside, source
        ):
            return Placement(*found, components)
    if len(shape) > 1:
        return Placement(
            _mesh([np.arange(size) for size in shape], list(range(len(shape)))[::-1]), shape
        )
    return None


def lattice_shape(points: Floats) -> tuple[int, ...]:
    """The C-order layout of points that fill a rectangular lattice in order, or else nothing."""
    sizes = {axis: len(np.unique(along)) for axis, along in enumerate(points.T)}
    sizes = {axis: size for axis, size in sizes.items() if size > 1}
    if len(sizes) < 2 or math.prod(sizes.values()) != len(points):
        return ()
    axes = sorted(sizes, key=lambda axis: -np.argmax(points[:, axis] != points[0, axis]))
    shape = tuple(sizes[axis] for axis in axes)
    for n, axis in enumerate(axes):
        along = np.moveaxis(points[:, axis].reshape(shape), n, 0).reshape(shape[n], -1)
        if (along != along[:, :1]).any():
            return ()
    return shape


type Found = tuple[Floats, tuple[int, ...], str]


def _on_dimensions(
    shape: tuple[int, ...], dims: tuple[str, ...], beside: list[Variable], source: Source
) -> Found | None:
    axes = {v.name: v for v in beside if v.is_numeric and v.dims == (v.name,)}
    if not dims or not all(dim in axes for dim in dims):
        return None
    in_space = set(dims) <= set("xyz")
    order = np.argsort(dims).tolist() if in_space else list(range(len(dims)))[::-1]
    return _mesh([axes[dim].load(source) for dim in dims], order), shape, axes[dims[-1]].unit


def _by_name(shape: tuple[int, ...], beside: list[Variable], source: Source) -> Found | None:
    named = {v.name.lower(): v for v in beside if v.is_numeric and v.size}
    count = math.prod(shape)
    if listed := next((named[n] for n in ("points", "coords", "coordinates") if n in named), None):
        points = listed.load(source).astype(np.float64)
        points = points.T if points.ndim == 2 and len(points) <= 3 < points.shape[1] else points
        points = points.reshape(-1, points.shape[-1] if points.ndim > 1 else 1)
        if points.shape[1] <= 3 and _fits(len(points), shape):
            return points, shape if len(shape) > 1 else lattice_shape(points), listed.unit
    axes = [named[name] for name in "xyz" if name in named and named[name].size > 1]
    if not axes:
        return None
    unit, sizes = axes[0].unit, [axis.size for axis in axes]
    coordinates = [axis.load(source).astype(np.float64).ravel() for axis in axes]
    is_flat = len(shape) == 1
    fills = count == math.prod(sizes) and len(axes) > 1
    if len(set(sizes)) == 1 and _fits(sizes[0], shape) and not fills:
        if not is_flat and any(axis.shape != shape and not axis.is_vector for axis in axes):
            return None
        points = np.column_stack(coordinates)
        own = axes[0].shape if not axes[0].is_vector else lattice_shape(points)
        return points, own if is_flat else shape, unit
    if not (
        fills
        and all(axis.is_vector for axis in axes)
        and (is_flat or sorted(sizes) == sorted(shape))
    ):
        return None
    layout = tuple(sizes[::-1]) if is_flat else shape
    if is_flat or len(set(sizes)) < len(sizes):
        source.warn(
            "grid_order", "The file does not say which coordinate varies fastest; x was taken."
        )
    order: list[int] = []
    for size in sizes:
        order.append(
            next(n for n in reversed(range(len(layout))) if layout[n] == size and n not in order)
        )
    return _mesh([coordinates[order.index(n)] for n in range(len(layout))], order), layout, unit


def _fits(points: int, shape: tuple[int, ...]) -> bool:
    """A flat row may hold several fields, one after the other."""
    count = math.prod(shape)
    return points == count or (
        len(shape) == 1 and count % points == 0 and count // points <= MOST_COMPONENTS
    )


def _mesh(axes: list[np.ndarray], order: list[int]) -> Floats:
    """Every combination in C order, with the coordinates in the given order of axes."""
    spread = np.meshgrid(*axes, indexing="ij", copy=False)
    return np.column_stack([spread[n].astype(np.float64).ravel() for n in order])
