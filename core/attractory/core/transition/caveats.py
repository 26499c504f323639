"""What a user should know about a transition matrix before trusting it."""

from collections.abc import Iterator

import numpy as np

from attractory.core.results import Caveat
from attractory.core.transition.chain import Chain
from attractory.core.transition.checks import ChapmanKolmogorov
from attractory.core.transition.rotation import Rotation
from attractory.core.transition.states import States

LEAST_SHARE = 0.95
THIN_COUNT = 10
THIN_SHARE = 0.1
MARKOV_TOLERANCE = 0.1
ROUGH_PERIOD = 0.15


def about_wild_rows(count: int) -> Iterator[Caveat]:
    if count:
        yield Caveat(
            "wild_rows",
            f"{count:,} row(s) lie far outside the range of the others, and count as missing.",
        )


def about_counts(chain: Chain, share_kept: float) -> Iterator[Caveat]:
    if share_kept < LEAST_SHARE:
        yield Caveat(
            "share_kept",
            f"The boxes form {chain.classes:,} connected class(es), and the matrix describes only "
            f"the largest, which holds {share_kept:.0%} of the rows; cut off any transient, or "
            "use fewer boxes.",
        )
    thin = chain.leaving[chain.leaving < THIN_COUNT].sum() / chain.leaving.sum()
    if thin > THIN_SHARE:
        yield Caveat(
            "thin_counts",
            f"{thin:.0%} of the moves start in boxes with fewer than {THIN_COUNT} (the median box "
            f"has {np.median(chain.leaving):g}), so the matrix is noisy; use fewer boxes or a "
            "longer record.",
        )


def about_rotation(rotation: Rotation | None, *, crossed: bool) -> Iterator[Caveat]:
    """`crossed` says that some mode turns, whether or not the record comes round with it."""
    if rotation is None and crossed:
        yield Caveat(
            "no_rotation",
            "The record does not come round at the period of the matrix's rotating mode, so there "
            "is no period; if its path crosses itself, use a diffusion map with delays.",
        )
    elif rotation is None:
        yield Caveat(
            "no_rotation",
            "No mode above the sampling noise turns faster than it decays, so there is no period, "
            "drift or diffusion.",
        )
    elif rotation.diffusion is None:
        yield Caveat(
            "no_diffusion",
            "The rotation loses its phase too slowly for these boxes and segments to show, so "
            "there is no diffusion.",
        )
    elif rotation.relative_error > ROUGH_PERIOD:
        yield Caveat(
            "rough_period",
            f"The record holds so few coherent turns that the period and drift are good only to "
            f"about ±{rotation.relative_error:.0%}; a longer record would narrow that.",
        )


def about_states(states: States, test: ChapmanKolmogorov | None) -> Iterator[Caveat]:
    if states.objection:
        yield Caveat(
            "no_states", f"There are no clear states, and so no lifetimes: {states.objection}."
        )
    if test and test.error > MARKOV_TOLERANCE:
        yield Caveat(
            "not_markov",
            f"Powers of the matrix miss the observed chance of being in a set again by "
            f"{test.error:.2f}, so its decay rates depend on the lag; try a longer lag, more boxes "
            "or more coordinates.",
        )
