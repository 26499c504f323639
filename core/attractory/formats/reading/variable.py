"""A named array in a container file."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np

from attractory.core.threads import blocks
from attractory.formats.reading.limits import MOST_ROWS, MOST_WIDTH, require_at_most
from attractory.formats.reading.matrix import MOST_BLOCK_CELLS, Matrix, Picks, Spool, float_type
from attractory.formats.reading.names import listed
from attractory.formats.reading.source import Source

# Reading across a file's own order is slow in runs shorter than this.
STRIDED_GRAIN = 4096


class Sliceable(Protocol):
    def __getitem__(self, key: Any, /) -> Any: ...


@dataclass(frozen=True)
class Variable:
    """`data` takes a tuple of slices, and reads only then. `path` parts groups with a slash.

    `dims` and `chunks` are empty where the format has none. `step` and `start` are the times of a
    waveform, in seconds. `is_support` marks what only describes other variables.
    """

    path: str
    shape: tuple[int, ...]
    dtype: np.dtype
    data: Sliceable
    unit: str = ""
    dims: tuple[str, ...] = ()
    chunks: tuple[int, ...] = ()
    step: float | None = None
    start: float = 0.0
    is_fortran: bool = False
    is_time: bool = False
    is_support: bool = False

    @classmethod
    def of(cls, path: str, array: np.ndarray, **about: Any) -> Self:
        return cls(path, array.shape, array.dtype, array, **about)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def group(self) -> str:
        return self.path.rpartition("/")[0]

    def lies_above(self, other: Self) -> bool:
        """Whether this is in the other's group, or in one that holds it."""
        return f"/{other.path}".startswith(f"/{self.group}/".replace("//", "/"))

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_numeric(self) -> bool:
        return self.dtype.kind in "fiubc"

    @property
    def is_vector(self) -> bool:
        return self.size == max(self.shape, default=0)

    def load(self, source: Source) -> np.ndarray:
        source.require_room(self.size * self.dtype.itemsize)
        return np.asarray(self.data[tuple(slice(None) for _ in self.shape)])

    def texts(self, source: Source) -> list[str]:
        cells = self.load(source).ravel().tolist()
        return [c.decode(errors="replace") if isinstance(c, bytes) else str(c) for c in cells]

    def rows_along(self, axis: int) -> Matrix:
        """One row for each step along the axis, holding all else in C order."""
        rows = self.shape[axis]
        width = self.size // rows
        require_at_most(rows, MOST_ROWS, "rows")
        require_at_most(width, MOST_WIDTH, "values at one time")

        def read(down: slice, across: Picks) -> np.ndarray:
            key = tuple(down if n == axis else slice(None) for n in range(len(self.shape)))
            return np.moveaxis(np.asarray(self.data[key]), axis, 0).reshape(-1, width)[:, across]

        is_strided = axis or self.is_fortran
        grain = self.chunks[axis] if self.chunks else STRIDED_GRAIN if is_strided else 1
        return Matrix(rows, width, float_type(self.dtype), read, min(grain, rows))

    def unpacked_rows(self, axis: int, source: Source) -> Matrix:
        """Chunks that outlast a block of rows are unpacked once, and not again for each block."""
        whole, across = self.rows_along(axis), int(axis == 0)
        cells = whole.grain * whole.width
        if not self.chunks or cells <= MOST_BLOCK_CELLS or len(self.shape) < 2:
            return whole
        size, chunk = self.shape[across], self.chunks[across]
        thickness = max(MOST_BLOCK_CELLS * size // cells // chunk, 1) * chunk
        slabs = (self._slab(across, span).rows_along(axis) for span in blocks(size, thickness))
        return Matrix.side_by_side([Spool.copy(slab.blocks(), source, memory=0) for slab in slabs])

    def _slab(self, axis: int, span: slice) -> Self:
        def put(entries: tuple[Any, ...], entry: Any) -> tuple[Any, ...]:
            return (*entries[:axis], entry, *entries[axis + 1 :])

        data = Lazy(lambda key: self.data[put(key, span)])
        return replace(self, shape=put(self.shape, span.stop - span.start), data=data)

    def as_column(self) -> Matrix:
        return self.rows_along(int(np.argmax(self.shape)))

    def part(self, suffix: str, take: Callable[[Any], Any]) -> Self:
        """The real or the imaginary part of a complex variable."""
        dtype = np.empty(0, self.dtype).real.dtype
        return replace(
            self, path=self.path + suffix, dtype=dtype, data=Lazy(lambda key: take(self.data[key]))
        )


@dataclass(frozen=True)
class Lazy:
    read: Callable[[Any], Any]

    def __getitem__(self, key: Any) -> Any:
        return self.read(key)


def described(variables: list[Variable]) -> str:
    """The variables with their shapes; a group of many stands for its members."""
    groups: dict[str, list[Variable]] = {}
    for variable in variables:
        groups.setdefault(variable.group if len(variables) > 20 else "", []).append(variable)
    entries = [f"{group} (a group of {len(held)})" for group, held in groups.items() if group]
    entries += [f"{v.path} ({' × '.join(map(str, v.shape))})" for v in groups.get("", [])]
    return listed(entries, 40)


def fields_of(variable: Variable) -> list[Variable]:
    """A variable of records as one for each field; any other as it is."""
    if not variable.dtype.names:
        return [variable]
    fields = []
    for name in variable.dtype.names:
        kind = variable.dtype[name]

        def read(key: tuple[slice, ...], name: str = name) -> np.ndarray:
            outer = len(variable.shape)
            inner: Any = (..., *key[outer:])
            return np.asarray(variable.data[key[:outer]][name][inner])

        path = f"{variable.path}/{name.replace('/', '∕')}".lstrip("/")
        fields += fields_of(Variable(path, variable.shape + kind.shape, kind.base, Lazy(read)))
    return fields
