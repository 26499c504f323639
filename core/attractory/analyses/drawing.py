"""Small helpers that the analyses' figures share."""

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#F0E442", "#000000")
MOST_POINTS = 20_000


def thinned(rows: int, most: int = MOST_POINTS) -> slice:
    """Few enough rows to draw."""
    return slice(None, None, max(-(-rows // most), 1))
