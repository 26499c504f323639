"""The transition matrix of a record, and all that follows from it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from attractory.core import progress
from attractory.core.arrays import Floats
from attractory.core.blas import one_blas_thread
from attractory.core.errors import InputError
from attractory.core.modes import aliasing, as_modes, whole_pairs
from attractory.core.resampling import evenly_sampled
from attractory.core.results import Caveat
from attractory.core.threads import in_parallel
from attractory.core.timeline import MISSING, Timeline, as_series
from attractory.core.transition import caveats, checks
from attractory.core.transition.boxes import Cover, as_axes, cover, default_boxes, wild_rows
from attractory.core.transition.chain import Chain, Moves, connected_chain, count_moves
from attractory.core.transition.lags import default_lag, linear_multipliers, turn, whitened
from attractory.core.transition.lifetimes import LifetimeRule
from attractory.core.transition.result import TransitionMatrix
from attractory.core.transition.rotation import confirmed, rotations, sampling_noise
from attractory.core.transition.sets import first_real_mode, several_sets, split_by_sign
from attractory.core.transition.settings import (
    MODES,
    MOST_BOXES,
    Split,
    check_settings,
    check_width,
)
from attractory.core.transition.spectrum import spectrum
from attractory.core.transition.states import (
    further_rows,
    longest_first,
    rows_by_box_and_state,
    split_in_two,
)
from attractory.core.transition.unmixing import RING_AXES, UNMIXED, unmixed
from attractory.core.transition.visits import visits

WORTH_THREADS = 50_000


@one_blas_thread()
def transition_matrix(
    values: ArrayLike,
    timeline: Timeline | None = None,
    *,
    boxes: int | None = None,
    lag: int | None = None,
    sets: int = 2,
    count: int = MODES,
    split: Split = "valley",
    split_mode: int | None = None,
    lifetime_rule: LifetimeRule = "autocorrelation",
    names: Sequence[str] = (),
    further: ArrayLike | None = None,
) -> TransitionMatrix:
    """T_ab: the probability of going from box a to box b in `lag` rows.

    `values` is rows × 1 to 3 coordinates, which may have `names`. With `split="sign"`, the two
    states are the signs of the mode numbered `split_mode`, or else of the first real one.
    An embedding's `further` coordinates help where its first two mix two states.
    """
    rows, timeline = as_series(values, timeline, least=3)
    check_width(rows.shape[1])
    check_settings(boxes, lag, sets, count, split, split_mode, lifetime_rule)
    again = partial(
        transition_matrix, boxes=boxes, lag=lag, count=count, lifetime_rule=lifetime_rule
    )
    wild = wild_rows(rows, timeline)
    about_wild = caveats.about_wild_rows(int(np.count_nonzero(wild)))
    given, more = timeline.without(wild), further_rows(further, timeline)
    even = evenly_sampled(rows, given)
    timeline, dt = even.timeline, even.timeline.dt
    present = int(np.count_nonzero(timeline.present))
    axes = as_axes(even.values, timeline)
    white = whitened(axes, timeline)
    if not len(white):
        raise InputError("all_equal", "All rows are equal; choose coordinates that vary.")

    progress.report(0.1, "Counting moves between boxes")
    boxes = boxes or default_boxes(axes, present)
    occupied = cover(axes, timeline, boxes)
    natural_lag = _natural_lag(white, occupied, timeline)
    lag = lag or natural_lag
    chain = _chain(occupied, timeline, lag)
    kept = chain.narrowed(occupied)
    share_kept = np.count_nonzero(kept.box != MISSING) / present
    trials = checks.trial_lags(lag, timeline)
    moves = Moves(kept, timeline, {lag: chain.counts})
    if present > WORTH_THREADS:
        in_parallel(moves.at, sorted({1, *trials}))

    progress.report(0.3, "Finding the modes")
    modes = spectrum(chain, max(count, MODES))
    shown = whole_pairs(modes.multipliers, count)
    listed = as_modes(modes.multipliers[:shown], lag * dt)

    progress.report(0.5, "Looking for states")
    unclear: tuple[Caveat, ...] = ()
    if split == "sign":
        split_mode = split_mode or first_real_mode(modes)
        states = split_by_sign(modes, split_mode, kept, timeline)
    elif sets > 2:
        states, unclear = several_sets(chain, sets, kept, timeline)
    else:
        even_more = None if more is None else evenly_sampled(more, given).values
        states = split_in_two(axes, white, timeline, natural_lag, even_more)
        if (ring := unmixed(rows, more, even.aligned(states.state, MISSING), given)) is not None:
            found = again(ring, given, names=RING_AXES)
            return replace(found, warnings=(*about_wild, UNMIXED, *found.warnings))
    states, stays = longest_first(states, timeline, lifetime_rule)
    lives = stays.estimates
    seen = visits(states.core, timeline.without(states.state == MISSING))
    tally = rows_by_box_and_state(kept, states)
    shares = np.array([np.count_nonzero(states.state == n) for n in range(len(lives))])

    turning = list(rotations(chain, modes, moves, lag, states))
    rotation = next(filter(None, (confirmed(each, white, timeline) for each in turning)), None)
    phase = rotation.phase_per_row if rotation else turn(linear_multipliers(white, timeline, 1))

    progress.report(0.7, "Checking the Markov assumption")
    scales = [checks.time_scales(modes, moves.at(s), s * dt) for s in trials]
    members = checks.sets_to_test(tally.argmax(axis=1), modes)
    test = checks.chapman_kolmogorov(chain, members, kept, timeline, lag) if len(members) else None

    entries = chain.matrix.tocoo()
    return TransitionMatrix(
        lag=lag,
        boxes=boxes,
        axes=tuple(names) or tuple(f"x{n + 1}" for n in range(len(axes))),
        boxes_occupied=len(occupied),
        boxes_kept=len(chain),
        classes=chain.classes,
        share_kept=float(share_kept),
        modes=listed,
        noise_level=sampling_noise(chain, moves.at(1), lag),
        period=2 * np.pi * dt / phase if rotation else None,
        rotation_mode=rotation.number if rotation else None,
        drift=phase / dt if rotation else None,
        diffusion=rotation.diffusion / dt if rotation and rotation.diffusion else None,
        lifetimes=lives,
        shares=tuple((shares / max(shares.sum(), 1)).tolist()),
        split_mode=split_mode,
        lifetime_method=stays.method,
        markov_error=test.error if test else None,
        state=even.aligned(states.state, MISSING),
        box=even.aligned(kept.box, MISSING),
        box_centre=kept.centres,
        box_width=kept.widths,
        box_state=tally.argmax(axis=1),
        stationary=modes.stationary,
        matrix_from=entries.row,
        matrix_to=entries.col,
        matrix_probability=entries.data,
        matrix_count=chain.counts.data.astype(np.int64),
        right_eigenvectors=modes.right[:, :shown],
        left_eigenvectors=modes.left[:, :shown],
        visit_length=seen.rows[seen.complete] * dt if lives else None,
        visit_state=seen.state[seen.complete] if lives else None,
        time_scale_lag=np.array(trials) * dt,
        time_scales=np.array(scales),
        markov_lag_time=test.lags * dt if test else None,
        markov_predicted=test.predicted if test else None,
        markov_observed=test.observed if test else None,
        markov_half_width=test.half_width if test else None,
        warnings=(
            *about_wild,
            *even.warnings,
            *caveats.about_counts(chain, share_kept),
            *aliasing([rotation.mode] if rotation else [], lag, phase),
            *caveats.about_rotation(rotation, crossed=bool(turning)),
            *caveats.about_states(states, test),
            *unclear,
            *stays.warnings,
        ),
    )


def _natural_lag(white: Floats, boxes: Cover, timeline: Timeline) -> int:
    """The default lag; 1 for an exact cycle, which a longer lag can break into several."""
    lag = default_lag(white, timeline)
    stays = (boxes.box[1:] == boxes.box[:-1]) & timeline.paired(1)
    stepwise = None if stays.any() else connected_chain(count_moves(boxes, timeline, 1))
    return 1 if stepwise and stepwise.cycle[0] > 1 else lag


def _chain(boxes: Cover, timeline: Timeline, lag: int) -> Chain:
    if not timeline.paired(lag).any():
        raise InputError(
            "lag_too_long",
            f"No unbroken stretch of the record has two rows {lag:,} apart; use a shorter lag or "
            "a longer record.",
        )
    if len(boxes) > MOST_BOXES:
        raise InputError(
            "too_many_boxes",
            f"{len(boxes):,} boxes are occupied, and the most is {MOST_BOXES:,}; use fewer boxes.",
        )
    chain = connected_chain(count_moves(boxes, timeline, lag))
    if chain is None:
        raise InputError(
            "no_return",
            f"At a lag of {lag:,} row(s) the record never returns to a box; use a shorter lag, "
            "fewer boxes or a longer record.",
        )
    return chain
