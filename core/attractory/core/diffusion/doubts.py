"""Reasons to doubt an embedding, as warnings."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy

from attractory.core.arrays import Bools, Floats
from attractory.core.diffusion.bandwidth import MOST_KURTOSIS, MOST_STAYING, kurtosis
from attractory.core.diffusion.landmarks import Landmarks
from attractory.core.diffusion.shape import RESOLVED
from attractory.core.diffusion.spectrum import Spectrum
from attractory.core.results import Caveat
from attractory.core.timeline import Timeline
from attractory.core.wording import listed

# The kernel is about 1e-7 across a squared distance of this many ε.
BROKEN = 16.0
BARELY_JOINED = 1e-4


@dataclass(frozen=True)
class Pieces:
    """The rows in each piece, largest first, and an ε at which all are joined.

    The sizes are `estimated` where only some rows are landmarks.
    """

    sizes: tuple[int, ...]
    joining_epsilon: float
    estimated: bool = False


def pieces_of(landmarks: Landmarks, spectrum: Spectrum, rows: int) -> Pieces:
    """What is left of the landmarks' shortest spanning tree without its edges over 16 ε."""
    from attractory.core.diffusion.kernels import spanning_tree

    if 1 - spectrum.values[0] > BARELY_JOINED:
        return Pieces((rows,), spectrum.epsilon)
    parent, edge = spanning_tree(landmarks.squared)
    kept = np.flatnonzero(edge <= BROKEN * spectrum.epsilon)
    tree = scipy.sparse.coo_array((np.ones(len(kept)), (kept, parent[kept])), (len(edge),) * 2)
    sizes = np.bincount(scipy.sparse.csgraph.connected_components(tree, directed=False)[1])
    sizes = np.rint(np.sort(sizes)[::-1] * rows / len(landmarks)).astype(int)
    return Pieces(tuple(sizes.tolist()), float(edge.max()), len(landmarks) < rows)


def of_spectrum(
    spectrum: Spectrum, rows: int, pieces: Pieces, ratios: Floats | None
) -> Iterator[Caveat]:
    if len(spectrum.cloud) < rows and spectrum.staying > MOST_STAYING:
        yield Caveat(
            "sparse_landmarks",
            f"At this ε a landmark has so few neighbours that it keeps {spectrum.staying:.0%} of "
            "its own weight, and eigenvalues may read that much higher than on all rows; use "
            "exact, more landmarks or a larger ε.",
        )
    if len(pieces.sizes) > 1:
        about = "about " if pieces.estimated else ""
        yield Caveat(
            "separate_pieces",
            f"At this ε the rows fall into {len(pieces.sizes):,} separate pieces, of {about}"
            f"{listed(pieces.sizes, '{:,}'.format)} rows, so the first coordinates only tell them "
            f"apart; ε = {pieces.joining_epsilon:.3g} would join them.",
        )
    elif kurtosis(spectrum.vectors[:, :2]).max() >= MOST_KURTOSIS:
        yield Caveat(
            "localized",
            "A few unusual rows dominate the first coordinates, which may say little about the "
            "rest; leave those rows out with start and stop, or try a larger ε.",
        )
    if lost := int((spectrum.values <= RESOLVED).sum()):
        yield Caveat(
            "unresolved_coordinates",
            f"The last {lost:,} eigenvalue(s) are lost in rounding, so their coordinates are "
            "noise; use a smaller ε or count.",
        )
    if ratios is None:
        yield Caveat(
            "no_disc_test",
            "There is no disc test: it needs Λ_2 and Λ_3, both clear of 0 and 1.",
        )


def of_rows(timeline: Timeline, wild: Bools, far: Bools, repeats: int) -> Iterator[Caveat]:
    def which(rows: Bools) -> str:
        times = listed(timeline.time[rows], "{:.10g}".format, most=3)
        return f"{rows.sum():,} of {len(rows):,} rows (at time {times})"

    if wild.any():
        yield Caveat(
            "wild_rows",
            f"{which(wild)} lie far from all the others, as a logger's error value does; they are "
            "flagged as outliers and count as missing.",
        )
    if far.any():
        yield Caveat(
            "far_rows",
            f"{which(far)} are over 10 ε from every landmark in squared distance; they are flagged "
            "as outliers and count as missing. A larger ε would reach them.",
        )
    if repeats:
        yield Caveat(
            "repeated_rows",
            f"{repeats:,} rows repeat an earlier row exactly, as a frozen logger or coarse "
            "rounding makes them do; equal rows get equal coordinates.",
        )
