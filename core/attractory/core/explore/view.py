"""An embedding of the record, the rotation that the record shows, and the plane that holds it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np

from attractory.core import progress
from attractory.core.arrays import Floats
from attractory.core.diffusion.coordinates import FIRST_COORDINATE, numbers_of
from attractory.core.diffusion.result import DiffusionMap
from attractory.core.dmd.model import dmd
from attractory.core.dmd.result import Dmd
from attractory.core.explore.attempts import Attempts
from attractory.core.koopman import Koopman, koopman
from attractory.core.linear.pairs import rows_with, sampled
from attractory.core.moments import moments_of
from attractory.core.spectrum import Peak, spectral_peaks
from attractory.core.timeline import Timeline
from attractory.core.transition.states import two_states
from attractory.core.transition.unmixing import further_than, unmixed

FIRST_PLANE = (2, 3)
DELAYS = 3
DELAYS_IN_A_PERIOD = 8
WORTH_DELAYS = 0.05
DMD_MODES = 12
KOOPMAN_FUNCTIONS = 2
LEADING = 4
NEARLY_BEST = 0.9
FOLLOWS = 0.5
HOLDS = 0.85
SAME_ROTATION = 0.15
MISMATCH_COST = 4.0


@dataclass(frozen=True)
class View:
    """`timeline` lacks the outliers. `plane` has one coordinate if the state space is a line.

    `fidelity` is 1 if the plane's angle is the rotation's phase, and 0 if it has no part in it.
    """

    embedding: DiffusionMap | None
    observed: Floats
    timeline: Timeline
    peaks: tuple[Peak, ...]
    dmd: Dmd | None
    koopman: Koopman | None
    plane: tuple[int, ...]
    fidelity: float
    attempts: Attempts

    @property
    def hidden_period(self) -> float | None:
        """The rows' period, if they have one and no plane of the embedding has an angle for it."""
        return _raw_period(self.peaks, self.dmd) if self.fidelity < HOLDS else None


def chosen_view(
    rows: Floats,
    timeline: Timeline,
    embed: Callable[..., DiffusionMap],
    delays: int | None,
    delay_lag: int | None,
    standardize: bool,
) -> View:
    """The plain embedding, or one with delays if that shows a rotation which the first has missed.

    Delays smooth the angle and blur states, so they come in only where a rotation needs them.
    """

    def view_with(portion: tuple[float, float], delays: int, lag: int | None) -> View:
        embedding = partial(embed, delays=delays, delay_lag=lag)
        with progress.portion(*portion):
            return _view_of(rows, timeline, embedding, standardize)

    first = view_with((0.0, 0.7), delays or 0, delay_lag)
    if delays is None and (period := first.hidden_period):
        lag = delay_lag or max(round(period / timeline.dt / DELAYS_IN_A_PERIOD), 1)
        second = view_with((0.7, 0.85), DELAYS, lag)
        return second if second.fidelity > first.fidelity + WORTH_DELAYS else first
    return first


def _view_of(
    rows: Floats, timeline: Timeline, embed: Callable[[], DiffusionMap], standardize: bool
) -> View:
    attempts = Attempts()
    embedding = attempts.run("diffusion map", (0.0, 0.8), embed)
    if embedding:
        timeline = timeline.without(embedding.outlier)
    observed = rows
    if standardize:
        mean, deviation = moments_of(rows, timeline.present)
        observed = rows - mean
        observed /= deviation
    peaks = spectral_peaks(observed, timeline)
    linear = attempts.run("DMD", (0.8, 0.9), lambda: dmd(observed, timeline, count=DMD_MODES))
    if not embedding:
        return View(None, observed, timeline, peaks, linear, None, (), 0.0, attempts)
    operator = attempts.run(
        "Koopman analysis",
        (0.9, 1.0),
        lambda: koopman(
            embedding.embedding, embedding.timeline, observed=observed, functions=KOOPMAN_FUNCTIONS
        ),
    )
    numbers = numbers_of(embedding.embedding)
    # With its own harmonic a coordinate draws an open arc, whose angle means nothing.
    plane = tuple(k for k in numbers[:LEADING] if k not in embedding.harmonics)[:2]
    fidelity = 0.0
    if operator and operator.period and len(numbers) > 1:
        mismatch = abs(operator.period / (_raw_period(peaks, linear) or operator.period) - 1)
        mismatch = max(mismatch - (peaks[0].blur / 4 if peaks else 0.0), 0.0)
        turning, coherence = _plane_of_rotation(embedding, operator)
        if mismatch < SAME_ROTATION and coherence > FOLLOWS:
            plane, fidelity = turning, coherence - (MISMATCH_COST * mismatch if peaks else 0.0)
    if (plane != FIRST_PLANE or fidelity < HOLDS) and _mixes_states(embedding):
        plane, fidelity = FIRST_PLANE, 1.0
    return View(embedding, observed, timeline, peaks, linear, operator, plane, fidelity, attempts)


def _mixes_states(embedding: DiffusionMap) -> bool:
    """Whether the angle is that of a ring round a core, which no pair of coordinates holds."""
    plane, timeline = embedding.embedding[:, :2], embedding.timeline
    if (further := further_than(FIRST_PLANE, embedding.embedding)) is None:
        return False
    states = two_states(plane, timeline, further=further)
    return unmixed(plane, further, states.state, timeline) is not None


def _raw_period(peaks: tuple[Peak, ...], linear: Dmd | None) -> float | None:
    """The period that the rows show with no embedding."""
    if peaks:
        return 2 * np.pi / peaks[0].angular_frequency
    return linear.period if linear else None


def _plane_of_rotation(embedding: DiffusionMap, operator: Koopman) -> tuple[tuple[int, ...], float]:
    """The first pair of coordinates whose angle follows the eigenfunction's about as well as any.

    The coherence is |Σ φ e^(∓iθ)| / Σ |φ|, so rows in which the rotation is weak count little.
    """
    assert operator.rotating_eigenfunction is not None
    rows = sampled(rows_with(embedding.timeline), 4096)
    function, coordinates = operator.rotating_eigenfunction[rows], embedding.embedding[rows]
    coordinates = coordinates - coordinates.mean(axis=0)
    pairs = sorted(combinations(range(coordinates.shape[1]), 2), key=max)
    across, up = np.transpose(pairs)
    turns = np.sign(coordinates[:, across] + 1j * coordinates[:, up])
    follows = np.maximum(np.abs(function @ turns), np.abs(function.conj() @ turns))
    coherence = follows / np.abs(function).sum()
    first = int(np.argmax(coherence >= NEARLY_BEST * coherence.max()))
    return tuple(FIRST_COORDINATE + n for n in pairs[first]), float(coherence[first])
