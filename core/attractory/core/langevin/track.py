"""An angle followed through a record, with the rows in which it can be trusted."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from attractory.core.arrays import Bools, Floats, Ints, quantiles
from attractory.core.jackknife import half_width
from attractory.core.langevin.angle import bridged, column_angle, sampled_pairs, unwrap
from attractory.core.langevin.displacement import Displacements, displacements
from attractory.core.langevin.plane import Shape, polar
from attractory.core.resampling import evenly_sampled
from attractory.core.results import Caveat
from attractory.core.timeline import Timeline
from attractory.core.transition.boxes import sample_rows

LEAST_STEPS = 16
MOST_SCATTERED = 0.1
SECTORS = 12
# A move of this mean square, in rad², reaches a new place on the ring.
NEW_PLACE, LEAST_PLACES = 0.5, 20

UNTRACEABLE = Caveat(
    "angle_untraceable",
    "The angle's steps scatter too widely to count its turns, so nothing is estimated: it is "
    "noise, is sampled too slowly, or is not in radians.",
)


@dataclass(frozen=True)
class Track:
    """`angle` and `valid` are on the input's rows; the other arrays are at even steps.

    `whole` is the timeline of those even rows, and `gated` the same without the invalid ones.
    """

    angle: Floats
    valid: Bools
    even_angle: Floats
    even_radius: Floats | None
    whole: Timeline
    gated: Timeline
    warnings: tuple[Caveat, ...]
    shape: Shape = "ring"
    nested: bool = False

    @cached_property
    def spans(self) -> Ints:
        return self.gated.spans()

    @cached_property
    def step_count(self) -> int:
        return int((np.diff(self.spans) - 1).sum())

    @cached_property
    def sample(self) -> Ints:
        """A few thousand valid rows, in order."""
        return np.sort(sample_rows(self.gated))

    def pairs(self, lag: int) -> tuple[Floats, Floats]:
        """The angle at both ends of the sample's valid pairs."""
        return sampled_pairs(self.even_angle, self.gated, self.sample, lag)

    @cached_property
    def steps(self) -> Floats:
        """A sample of the valid steps."""
        start, end = self.pairs(1)
        return end - start

    @cached_property
    def scattered(self) -> float:
        """The share of the steps that are over a quarter turn from the usual one."""
        if np.ptp(steps := self.steps) <= np.pi / 2:
            return 0.0
        return float(np.mean(np.abs(steps - quantiles(steps, 0.5)[0]) > np.pi / 2))

    @cached_property
    def objection(self) -> Caveat | None:
        """Why not even the drift can be measured."""
        if self.step_count >= LEAST_STEPS and len(self.steps):
            return UNTRACEABLE if self.scattered > MOST_SCATTERED else None
        return Caveat(
            "too_few_steps",
            f"Only {self.step_count} steps join two rows with a usable angle, where "
            f"{LEAST_STEPS} are needed, so nothing is estimated; use a longer unbroken record.",
        )

    @cached_property
    def moved(self) -> Displacements:
        return displacements(self.even_angle, self.spans)

    @cached_property
    def places(self) -> Floats:
        """A sample of the valid angles, within one turn."""
        return self.even_angle[self.sample] % (2 * np.pi)

    @cached_property
    def goes_round(self) -> bool:
        """Whether no sector is all but empty; an outer state's visits may miss one."""
        sectors = (self.places * (SECTORS / (2 * np.pi))).astype(np.intp)
        counts = np.bincount(sectors, minlength=SECTORS)[:SECTORS]
        return bool(np.sort(counts)[int(self.nested)] > counts.mean() / 10)

    @property
    def widest_gap(self) -> float:
        """The longest arc that holds no row."""
        places = np.sort(self.places)
        return float(np.diff(places, append=places[0] + 2 * np.pi).max())

    @property
    def travels(self) -> bool:
        """Whether the angle moves on often; a few wanderings can outline a ring by chance.

        Visits to an outer state may be too brief for that, but each can start somewhere new.
        """
        far = self.moved.variance + self.moved.mean**2 >= NEW_PLACE
        places = self.moved.stretches[far].max(initial=0)
        if self.nested:
            leaps = self.even_angle[self.spans[1:, 0]] - self.even_angle[self.spans[:-1, 1] - 1]
            places += np.count_nonzero(np.cos(leaps) < np.cos(np.sqrt(NEW_PLACE)))
        return self.goes_round and bool(places >= LEAST_PLACES)

    @property
    def speed(self) -> float:
        """|ω₀|, per unit of time."""
        return float(abs(self.moved.drifts[0]) / self.whole.dt)

    @cached_property
    def speed_error(self) -> float:
        return half_width(self.moved.drifts[1:]) / self.whole.dt


def follow_column(column: Floats, timeline: Timeline, valid: Bools | None) -> Track:
    angle = column_angle(column, timeline, gated=valid is not None)
    return _track(angle, None if valid is None else valid & timeline.present, None, timeline)


def follow_plane(plane: Floats, timeline: Timeline, states: Ints | None) -> Track:
    ring = polar(plane, timeline, states)
    angle, valid = bridged(ring.angle, ring.valid, timeline)
    track = _track(unwrap(angle, timeline, gated=True), valid, ring.radius, timeline)
    return replace(track, shape=ring.shape, nested=ring.nested)


def _track(angle: Floats, valid: Bools | None, radius: Floats | None, timeline: Timeline) -> Track:
    """The angle is what gets interpolated, as a plane's chords would cut across the ring."""
    even = evenly_sampled(angle[:, None], timeline)

    def at_even_steps(series: np.ndarray) -> np.ndarray:
        if even.nearest is None:
            return series
        return evenly_sampled(series[:, None].astype(float), timeline).values[:, 0]

    return Track(
        angle=angle,
        valid=timeline.present if valid is None else valid,
        even_angle=even.values[:, 0],
        even_radius=None if radius is None else at_even_steps(radius),
        whole=even.timeline,
        gated=even.timeline if valid is None else even.timeline.without(at_even_steps(valid) < 1),
        warnings=even.warnings,
    )
