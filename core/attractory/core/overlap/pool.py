"""Several runs' snapshots as one table, which is read a panel of columns at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from math import ceil
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from attractory.core.arrays import Floats, Ints
from attractory.core.indexing import as_slice
from attractory.core.threads import blocks, in_parallel

NARROWEST, WIDEST = 256, 1024
# Fewer cells are not worth a panel's fixed costs, and more would crowd memory.
FEWEST_CELLS, MOST_CELLS = 2**19, 2**23
# Panels are summed in this many batches, whatever the number of threads, so sums never change.
BATCHES = 8
CACHE_LINE, VECTOR = 64, 16

# Makes a float64 array of zeros. Outputs as large as a field come from it, so may live in a file.
type Allocate = Callable[[tuple[int, int]], Floats]


def on_cache_lines[T: np.generic](shape: tuple[int, int], kind: type[T]) -> NDArray[T]:
    """An empty array that starts on a cache line; vector loads that straddle two cost double."""
    size = shape[0] * shape[1] * np.dtype(kind).itemsize
    spare = np.empty(size + CACHE_LINE, np.uint8)
    start = -spare.__array_interface__["data"][0] % CACHE_LINE
    return spare[start : start + size].view(kind).reshape(shape)


def scatter(points: Floats) -> float:
    """Σ |x − x̄|², for points whose origin lies among them, so that little cancels."""
    sums = np.dot(np.ones(len(points)), points)
    return max(float(np.vdot(points, points) - sums @ (sums / len(points))), 0.0)


class Snapshots(Protocol):
    """A run: an array, or anything that gives a block of one when sliced."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, window: tuple[slice | Ints, slice], /) -> Floats: ...


def all_rows(runs: Sequence[Snapshots]) -> list[Ints]:
    """Each run's row numbers, as views of one array."""
    numbers = np.arange(max(run.shape[0] for run in runs))
    return [numbers[: run.shape[0]] for run in runs]


@dataclass(frozen=True)
class Pool:
    """These `rows` of each run, stacked, as points x = √w (u − origin), so that d = |x − x′|.

    Cells of no weight are skipped. Row numbers increase.
    """

    runs: Sequence[Snapshots]
    rows: Sequence[Ints]
    root_weights: Floats
    origin: Floats

    @classmethod
    def of_points(cls, points: Floats) -> Self:
        rows, width = points.shape
        return cls([points], [np.arange(rows)], np.ones(width), np.zeros(width))

    def __len__(self) -> int:
        return sum(map(len, self.rows))

    @cached_property
    def starts(self) -> Ints:
        """Where each run starts in the stack, and where the last one ends."""
        return np.array([0, *accumulate(map(len, self.rows))])

    @cached_property
    def width(self) -> int:
        return int(np.count_nonzero(self.root_weights))

    @property
    def run_numbers(self) -> Ints:
        return np.repeat(np.arange(len(self.runs), dtype=np.int32), np.diff(self.starts))

    @property
    def places(self) -> Ints:
        """Each snapshot's number among all rows of all runs."""
        firsts = np.cumsum([0, *(run.shape[0] for run in self.runs)])
        return np.concatenate(
            [rows + first for rows, first in zip(self.rows, firsts, strict=False)]
        )

    def aligned[T: np.generic](self, values: NDArray[T], blank: float) -> NDArray[T]:
        """The snapshots' values, with `blank` rows for the runs' other rows."""
        total = sum(run.shape[0] for run in self.runs)
        if total == len(self):
            return values
        spread = np.full((total, *values.shape[1:]), blank, values.dtype)
        spread[self.places] = values
        return spread

    def whole(self) -> Self:
        """Every row of every run."""
        return replace(self, rows=all_rows(self.runs))

    def take(self, members: Ints) -> Self:
        """Only these snapshots, by their increasing numbers in the stack."""
        parts = np.split(members, np.searchsorted(members, self.starts[1:-1]))
        chosen = zip(self.rows, parts, self.starts, strict=False)
        return replace(self, rows=[rows[part - start] for rows, part, start in chosen])

    def span(self, members: slice) -> Self:
        """Only this stretch of the stack."""
        rows = [
            own[max(members.start - start, 0) : max(members.stop - start, 0)]
            for own, start in zip(self.rows, self.starts.tolist(), strict=False)
        ]
        return replace(self, rows=rows)

    def run(self, number: int) -> Self:
        return self.span(slice(*self.starts[number : number + 2]))

    def unweighted(self) -> Self:
        """The same snapshots as u − origin in every cell, with NaN where one is missing."""
        return replace(self, root_weights=np.ones_like(self.root_weights))

    def panels(self, size: int | None = None) -> list[slice]:
        """Ranges of about `size` columns that together cover the cells with weight."""
        rows, columns = max(len(self), 1), len(self.root_weights)
        size = size or min(max(FEWEST_CELLS // rows, NARROWEST), WIDEST)
        size = min(size, max(MOST_CELLS // rows, VECTOR))
        # Even, so that threads end together, and in whole vectors.
        ranges = blocks(columns, VECTOR * ceil(columns / ceil(columns / size) / VECTOR))
        return [panel for panel in ranges if self.root_weights[panel].any()]

    def kept(self, panel: slice) -> slice | Ints:
        """Which of a panel's columns have weight."""
        weights = self.root_weights[panel]
        return slice(None) if weights.all() else _window(np.flatnonzero(weights))

    def raw(self, panel: slice) -> Iterator[tuple[slice, Floats]]:
        """Each run's place in the stack, and its values u in the panel's cells with weight."""
        kept = self.kept(panel)
        for number, rows, place in self._windows:
            block = np.asarray(self.runs[number][rows, panel])[:, kept]
            yield place, block if block.dtype == np.float32 else block.astype(float, copy=False)

    def read(self, panel: slice) -> Floats:
        """The points' coordinates in one panel, in float64."""
        from attractory.core.overlap.reading_kernels import weigh

        kept = self.kept(panel)
        origin, roots = self.origin[panel][kept].copy(), self.root_weights[panel][kept].copy()
        points = on_cache_lines((len(self), len(roots)), np.float64)
        for place, block in self.raw(panel):
            weigh(block, origin, roots, points[place])
        return points

    def load(self) -> Floats:
        """All coordinates at once, for short rows."""
        parts = [self.read(panel) for panel in self.panels()]
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def summed(self, term: Callable[[slice], Floats], stage: str = "") -> Floats:
        """The sum of a term over all panels."""

        def total(batch: slice) -> Floats:
            first, *rest = panels[batch]
            running = term(first)
            for panel in rest:
                running += term(panel)
            return running

        panels = self.panels()
        first, *rest = in_parallel(total, blocks(len(panels), -(-len(panels) // BATCHES)), stage)
        return sum(rest, first)

    def gaps(self) -> Floats:
        """How many cells with weight each snapshot lacks."""
        return self.summed(
            lambda panel: np.concatenate(
                [(~np.isfinite(u)).sum(axis=1) for _, u in self.raw(panel)]
            )
        )

    def variance(self) -> float:
        """mean d(u, ū)², which is twice the turbulent kinetic energy."""
        run = self._windows[0][0]
        first = np.asarray(self.runs[run][self.rows[run][:1], :], float)[0]
        near = replace(self, origin=first)
        return float(self.summed(lambda panel: np.array(scatter(near.read(panel))))) / len(self)

    @cached_property
    def _windows(self) -> list[tuple[int, slice | Ints, slice]]:
        starts = self.starts.tolist()
        return [
            (number, _window(rows), slice(starts[number], starts[number + 1]))
            for number, rows in enumerate(self.rows)
            if len(rows)
        ]


def _window(numbers: Ints) -> slice | Ints:
    """`as_slice`, with no pass over increasing numbers that follow each other."""
    if len(numbers) and numbers[-1] - numbers[0] == len(numbers) - 1:
        return slice(int(numbers[0]), int(numbers[-1]) + 1)
    return as_slice(numbers)
