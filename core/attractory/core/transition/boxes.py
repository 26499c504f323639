"""Equal boxes over the coordinates, of which only the occupied ones are kept."""

from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Bools, Floats, Ints, quantiles
from attractory.core.timeline import MISSING, Timeline

MOST_LABELS = 1024
SAMPLE = 4096
WILD_IN_SPANS = 5


@dataclass(frozen=True)
class Cover:
    """Each row's box (−1 for a missing row), and the boxes' centres, boxes × axes."""

    box: Ints
    centres: Floats
    widths: Floats

    def __len__(self) -> int:
        return len(self.centres)

    def per_row[A: np.ndarray](self, per_box: A, fill: float) -> A:
        """Each row's entry of an array over the boxes."""
        spread: A = np.append(per_box, np.array(fill, per_box.dtype)).take(self.box)  # type: ignore[assignment]
        return spread


def as_axes(rows: Floats, timeline: Timeline) -> Floats:
    """The coordinates as axes × rows in float64. A missing row repeats the first present one."""
    axes = np.array(rows.T, np.float64, order="C")
    present = timeline.present
    if not present.all():
        axes[:, ~present] = axes[:, [present.argmax()]]
    return axes


def sample_rows(timeline: Timeline, most: int = SAMPLE) -> Ints:
    """A few thousand present rows, spread by the golden ratio so that they follow no period."""
    present = np.arange(len(timeline)) if timeline.unbroken else np.flatnonzero(timeline.present)
    if len(present) <= most:
        return present
    return np.asarray(present[(golden_fractions(most) * len(present)).astype(int)])


def golden_fractions(count: int) -> Floats:
    """Numbers that fill [0, 1) evenly in any stretch of the sequence."""
    multiples = np.arange(count) * (np.sqrt(5) - 1) / 2
    return np.asarray(multiples - np.floor(multiples))


def wild_rows(rows: Floats, timeline: Timeline) -> Bools:
    """Rows so far from 98% of the others that those would all share a few boxes."""
    wild = np.zeros(len(rows), bool)
    lows, highs = quantiles(rows[sample_rows(timeline)].T, 0.01, 0.99)
    for column, low, high in zip(rows.T, lows, highs, strict=True):
        if reach := WILD_IN_SPANS * (high - low):
            wild |= (column < low - reach) | (column > high + reach)
    return wild & timeline.present


def default_boxes(axes: Floats, rows: int) -> int:
    """√rows / 6 an axis, from 8 to 32 (12 for three axes). Box numbers get a box each."""
    boxes = int(np.clip(round(np.sqrt(rows) / 6), 8, 32 if len(axes) < 3 else 12))
    if len(axes) == 1 and np.array_equal(axes, np.rint(axes)):
        labels = np.ptp(axes) + 1
        if labels <= max(boxes, min(rows / 2, MOST_LABELS)):
            return max(int(labels), 2)
    return boxes


def cover(axes: Floats, timeline: Timeline, boxes: int) -> Cover:
    """Cut the range of each axis into `boxes` equal parts."""
    lows = axes.min(axis=1)
    widths = (axes.max(axis=1) - lows) / boxes
    cell = np.zeros(axes.shape[1], np.int64)
    for axis, low, width in zip(axes, lows, widths, strict=True):
        cell *= boxes
        if width:
            position = axis - low
            position /= width
            cell += np.minimum(position, boxes - 1, out=position).astype(np.int64)
    if boxes ** len(axes) <= len(cell):
        filled = np.bincount(cell) > 0
        occupied, box = np.flatnonzero(filled), (np.cumsum(filled, dtype=np.int32) - 1).take(cell)
    else:
        occupied, inverse = np.unique(cell, return_inverse=True)
        box = inverse.astype(np.int32)
    box[~timeline.present] = MISSING
    corners = np.column_stack(np.unravel_index(occupied, (boxes,) * len(axes)))
    return Cover(box, lows + (corners + 0.5) * widths, widths)
