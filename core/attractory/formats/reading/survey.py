"""What is noticed about the values while they are stored: holes, dead channels and sentinels."""

from collections.abc import Iterator

import numpy as np

from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.wording import listed
from attractory.formats.dataset import Columns
from attractory.formats.reading.matrix import Matrix
from attractory.formats.reading.names import counted
from attractory.formats.reading.source import Source

NINES = [999, 999.9, 999.99, 9999, 9999.9, 9999.99, 99999, 999999, 6999, 7999, 8888]
SENTINELS = np.array([*NINES, 32767, 32768, 65535, 1e20, 1e30])
# What instruments send for infinity and for no number, and NetCDF's fill value.
OVERLOADS = np.array([9.9e37, 9.91e37, 9.96921e36], np.float32)
LARGEST_SENTINEL = 1e38
FOLDED_WIDTH = 1024


class Survey:
    def __init__(self, matrix: Matrix) -> None:
        self._matrix = matrix
        self.low = np.full(matrix.width, np.nan, matrix.dtype)
        self.high = self.low.copy()
        self._holes_in_row = np.zeros(matrix.rows, np.int32)
        self._holes_in_column = np.zeros(matrix.width, np.int64)

    def blocks(self) -> Iterator[Floats]:
        """The matrix's blocks, with NaN for an infinity or an overload mark."""
        for span, block in zip(self._matrix.spans(), self._matrix.blocks(), strict=True):
            low, high = _over_rows(np.minimum, block), _over_rows(np.maximum, block)
            if not (np.abs([low, high]) < OVERLOADS.min() / 2).all():
                holes = _are_holes(block)
                block = np.where(holes, block.dtype.type(np.nan), block)
                self._holes_in_row[span] = holes.sum(axis=1)
                self._holes_in_column += holes.sum(axis=0)
                low, high = _over_rows(np.fmin, block), _over_rows(np.fmax, block)
            np.fmin(self.low, low, out=self.low)
            np.fmax(self.high, high, out=self.high)
            yield block

    @property
    def empty(self) -> Bools:
        return np.isnan(self.low)

    @property
    def live(self) -> Ints:
        return np.flatnonzero(self.low < self.high)

    def segments(self, breaks: Ints, is_field: bool) -> int:
        """A table's row is missing if any cell is; a snapshot is missing if every cell is."""
        allowed = self._matrix.width - 1 if is_field else int(self.empty.sum())
        present = self._holes_in_row <= allowed
        first = present.copy()
        first[1:] &= ~present[:-1]
        first[breaks] = present[breaks]
        return int(np.count_nonzero(first))

    def report(self, columns: Columns, source: Source) -> None:
        if holes := int(self._holes_in_column.sum()):
            source.warn(
                "missing_cells",
                f"No value in {counted(holes, 'cell')}, in "
                f"{counted(int(np.count_nonzero(self._holes_in_row)), 'row')} of "
                f"{_named(columns, np.flatnonzero(self._holes_in_column))}.",
            )
        dead = np.flatnonzero(self.low == self.high)
        if dead.size and self._matrix.rows > 2:
            source.warn("dead_channels", f"The value never changes in {_named(columns, dead)}.")
        self._report_sentinels(columns, source)

    def _report_sentinels(self, columns: Columns, source: Source) -> None:
        """A round extreme is a sentinel if it stands apart from the rest of its column."""
        low, high = _sentinels_only(self.low), _sentinels_only(self.high)
        suspects = np.flatnonzero(~np.isnan(low) | ~np.isnan(high))
        if not suspects.size:
            return
        ends = np.stack([low[suspects], high[suspects]])
        counts, rest = np.zeros(ends.shape, int), np.full(ends.shape, np.nan)
        for span in self._matrix.spans():
            block = self._matrix.read(span, suspects).astype(self._matrix.dtype)
            hits = block == ends[:, None]
            counts += hits.sum(axis=1)
            others = np.where(hits.any(axis=0) | _are_holes(block), np.nan, block)
            rest[0] = np.fmin(rest[0], np.fmin.reduce(others))
            rest[1] = np.fmax(rest[1], np.fmax.reduce(others))
        apart = (counts > 0) & ~(np.abs(ends / 2 - rest / 2) <= rest[1] / 8 - rest[0] / 8)
        if apart.any():
            values = list(dict.fromkeys(f"{value:g}" for value in ends[apart]))
            source.warn(
                "sentinels",
                f"{listed(values)} in {counted(int(counts[apart].sum()), 'cell')} of "
                f"{_named(columns, suspects[apart.any(axis=0)])} may stand for a missing value; "
                "it was kept as a number, so empty those cells if it does.",
            )


def _are_holes(block: Floats) -> Bools:
    holes = ~(np.abs(block) < OVERLOADS.min() / 2)
    size = np.abs(block[holes])
    holes[holes] = ~np.isfinite(size) | np.isin(size.astype(np.float32), OVERLOADS)
    return holes


def _over_rows(extreme: np.ufunc, block: Floats) -> Floats:
    """NumPy reduces narrow rows slowly, so several are first laid end to end."""
    rows, width = block.shape
    fold = max(FOLDED_WIDTH // width, 1)
    if fold > 1 and (whole := rows - rows % fold):
        folded = extreme.reduce(block[:whole].reshape(-1, fold * width))
        block = np.concatenate([folded.reshape(fold, width), block[whole:]])
    return np.asarray(extreme.reduce(block))


def _sentinels_only(values: Floats) -> Floats:
    size = np.abs(values)
    single = np.minimum(size, LARGEST_SENTINEL).astype(np.float32)
    near = np.isin(single, SENTINELS.astype(np.float32)) | (size >= LARGEST_SENTINEL)
    return np.where(near, values, np.nan)


def _named(columns: Columns, numbers: Ints) -> str:
    if columns.grid and not columns.names:
        fields = np.unique(numbers // len(columns.grid.points))
        names = listed(fields, columns.grid.fields.__getitem__)
        return f"{names} ({len(numbers):,} of {columns.width:,} values of a snapshot)"
    return listed(numbers, columns.name)
