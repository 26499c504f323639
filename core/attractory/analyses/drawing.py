"""Small helpers that the analyses' figures share."""

from typing import Any

import numpy as np

from attractory.core.arrays import Bools, Ints
from attractory.core.indexing import spread_out

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#F0E442", "#000000")
MOST_POINTS = 20_000


def some_of(wanted: Bools, most: int = MOST_POINTS) -> Ints:
    """The numbers of few enough of the wanted rows to draw, from all along the record."""
    rows = np.flatnonzero(wanted)
    return rows[spread_out(len(rows), most)]


def dots(count: int, ink: float = 20_000) -> dict[str, Any]:
    """The style of a cloud of points that cover about `ink` square points in all."""
    size = float(np.clip(ink / max(count, 1), 1.2, 20))
    # At three pixels across, a square looks like a circle and is quicker to draw.
    return {"s": size, "marker": "s" if size < 1.5 else "o", "linewidths": 0, "rasterized": True}
