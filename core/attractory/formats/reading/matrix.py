"""Rows that are read a block at a time, so that memory does not grow with the file."""

import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import DTypeLike

from attractory.core.arrays import Floats, Ints
from attractory.formats.reading.source import Source

BLOCK_CELLS = 2**18
MOST_BLOCK_CELLS = 2**23
SPOOL_MEMORY_BYTES = 2**26

type Picks = slice | Ints

ALL = slice(None)


def float_type(*dtypes: DTypeLike) -> np.dtype:
    """float32 stays float32; all else becomes float64."""
    single = all(np.dtype(dtype).kind == "f" and np.dtype(dtype).itemsize <= 4 for dtype in dtypes)
    return np.dtype(np.float32 if single else np.float64)


@dataclass(frozen=True)
class Matrix:
    """`read(rows, columns)` gives a block. The file is cheapest to read `grain` rows at a time."""

    rows: int
    width: int
    dtype: np.dtype
    read: Callable[[slice, Picks], np.ndarray]
    grain: int = 1

    @classmethod
    def of(cls, array: np.ndarray) -> Self:
        table = array[:, None] if array.ndim == 1 else array
        rows, width = table.shape
        return cls(rows, width, float_type(table.dtype), lambda down, across: table[down, across])

    @classmethod
    def side_by_side(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        edges = np.cumsum([0, *(part.width for part in parts)])

        def read(down: slice, across: Picks) -> np.ndarray:
            wanted = np.arange(edges[-1])[across]
            owners = np.unique(np.searchsorted(edges, wanted, side="right") - 1)
            held = np.concatenate([np.arange(edges[n], edges[n + 1]) for n in owners])
            block = np.vstack([parts[n].read(down, ALL).T for n in owners]).T
            return block[:, _compact(np.searchsorted(held, wanted))]

        dtype = float_type(*(part.dtype for part in parts))
        grain = max(2**14, *(part.grain for part in parts))
        return cls(parts[0].rows, int(edges[-1]), dtype, read, grain)

    def spans(self) -> Iterator[slice]:
        grains = -(-max(BLOCK_CELLS // self.width, 1) // self.grain)
        size = min(grains * self.grain, max(MOST_BLOCK_CELLS // self.width, 1))
        return (slice(row, min(row + size, self.rows)) for row in range(0, self.rows, size))

    def blocks(self) -> Iterator[Floats]:
        return (np.ascontiguousarray(self.read(span, ALL), self.dtype) for span in self.spans())

    def load(self) -> Floats:
        whole = np.empty((self.rows, self.width), self.dtype)
        for span in self.spans():
            whole[span] = self.read(span, ALL)
        return whole

    def head(self, rows: int) -> Self:
        return replace(self, rows=min(rows, self.rows))

    def pick(self, columns: Sequence[int] | Ints) -> Self:
        chosen = np.asarray(columns, int)
        return replace(
            self,
            width=len(chosen),
            read=lambda down, across: self.read(down, _compact(chosen[across])),
        )

    def column(self, number: int) -> Self:
        # The file's rows are no narrower than before, and so its blocks must be no longer.
        def read(down: slice, _: Picks) -> np.ndarray:
            size = next(self.spans()).stop
            rows = range(down.start, down.stop, size)
            across = slice(number, number + 1)
            pieces = (self.read(slice(row, min(row + size, down.stop)), across) for row in rows)
            return np.concatenate([piece.astype(np.float64) for piece in pieces])

        return replace(self, width=1, dtype=np.dtype(np.float64), read=read)

    def take(self, order: Ints) -> Self:
        """These rows, which run forwards or backwards through the file."""

        def read(down: slice, across: Picks) -> np.ndarray:
            wanted = order[down]
            first = int(wanted.min())
            return self.read(slice(first, int(wanted.max()) + 1), across)[wanted - first]

        return replace(self, rows=len(order), read=read)

    def mapped(self, change: Callable[[np.ndarray], np.ndarray]) -> Self:
        return replace(self, read=lambda down, across: change(self.read(down, across)))


class Spool:
    """Collects blocks of rows: the first few in memory, the rest in a temporary file."""

    def __init__(self, source: Source, memory: int = SPOOL_MEMORY_BYTES) -> None:
        self._source = source
        self._room = memory
        self._edges = [0]
        self._blocks: list[Callable[[], np.ndarray]] = []
        self._dtypes: set[np.dtype] = set()
        self._width = 0

    @cached_property
    def _path(self) -> Path:
        return self._source.new_file()

    @classmethod
    def copy(cls, blocks: Iterable[np.ndarray], source: Source, **memory: int) -> Matrix:
        spool = cls(source, **memory)
        for block in blocks:
            spool.add(block)
        return spool.matrix()

    @property
    def rows(self) -> int:
        return self._edges[-1]

    def add(self, block: np.ndarray) -> None:
        if not len(block):
            return
        self._edges.append(self.rows + len(block))
        self._width = block.shape[1]
        self._dtypes.add(block.dtype)
        self._room -= block.nbytes
        if self._room >= 0 or not block.size:
            self._blocks.append(lambda: block)
        else:
            order: Literal["C", "F"] = "F" if block.flags.f_contiguous else "C"
            with self._path.open("ab") as file:
                place: dict[str, Any] = {
                    "offset": file.tell(),
                    "shape": block.shape,
                    "order": order,
                    "dtype": block.dtype,
                }
                file.write(block.ravel(order).data)
            # Mapped anew for each read, so that its pages do not stay resident.
            self._blocks.append(lambda: np.memmap(self._path, mode="r", **place))

    def matrix(self) -> Matrix:
        return Matrix(self.rows, self._width, float_type(*self._dtypes), self._read)

    def _read(self, down: slice, across: Picks) -> np.ndarray:
        edges = self._edges
        touched = range(bisect.bisect(edges, down.start) - 1, bisect.bisect_left(edges, down.stop))
        pieces = [
            np.asarray(self._blocks[n]())[
                max(down.start - edges[n], 0) : down.stop - edges[n], across
            ]
            for n in touched
        ]
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)


def _compact(numbers: Ints) -> Picks:
    """A slice where the numbers are consecutive, since a slice copies nothing."""
    consecutive = len(numbers) and (np.diff(numbers) == 1).all()
    return slice(int(numbers[0]), int(numbers[-1]) + 1) if consecutive else numbers
