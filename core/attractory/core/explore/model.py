"""From a record to its states, rotation and diffusion, each checked by a second method."""

from collections.abc import Callable, Sequence
from functools import partial

from numpy.typing import ArrayLike

from attractory.core.arrays import Floats
from attractory.core.blas import one_blas_thread
from attractory.core.diffusion.coordinates import FIRST_COORDINATE, numbered
from attractory.core.diffusion.map import diffusion_map, numbered_column
from attractory.core.diffusion.result import DiffusionMap
from attractory.core.diffusion.settings import LANDMARKS
from attractory.core.errors import InputError
from attractory.core.explore import findings
from attractory.core.explore.attempts import Attempts
from attractory.core.explore.periods import compare_periods
from attractory.core.explore.result import Exploration, RingCheck
from attractory.core.explore.view import FIRST_PLANE, chosen_view
from attractory.core.langevin.crosscheck import Evidence
from attractory.core.langevin.model import LEAST_ROWS, langevin
from attractory.core.results import Caveat
from attractory.core.rings.agreement import ring_agreement
from attractory.core.rings.fit import RingFit, ring_fit
from attractory.core.timeline import Timeline, as_series
from attractory.core.transition.model import transition_matrix
from attractory.core.transition.result import TransitionMatrix
from attractory.core.transition.settings import MOST_AXES
from attractory.core.transition.unmixing import further_than, unmixed


@one_blas_thread()
def explore(
    values: ArrayLike,
    timeline: Timeline | None = None,
    *,
    epsilon: float | None = None,
    delays: int | None = None,
    delay_lag: int | None = None,
    coordinates: Sequence[int] | None = None,
    box_coordinates: Sequence[int] | None = None,
    landmarks: int = LANDMARKS,
    standardize: bool = False,
    rings: int | None = None,
    azimuths: ArrayLike | None = None,
    sensors: ArrayLike | None = None,
    seed: int = 0,
    column_name: Callable[[int], str] = numbered_column,
) -> Exploration:
    """Embed the values (rows × columns), and run every analysis of one record on them.

    With `rings` or `azimuths` the ring fit runs too: on `sensors`, which may have empty columns,
    or else on the values.
    """
    rows, complete = as_series(values, timeline, least=LEAST_ROWS)
    check_coordinates(coordinates, box_coordinates)
    embed = partial(
        diffusion_map,
        rows,
        complete,
        epsilon=epsilon,
        landmarks=landmarks,
        standardize=standardize,
        seed=seed,
        column_name=column_name,
    )

    view = chosen_view(rows, complete, embed, delays, delay_lag, standardize)
    embedding, attempts = view.embedding, view.attempts
    if not (embedding or view.dmd):
        raise next(iter(attempts.refusals.values()))

    plane = tuple(coordinates or view.plane) if embedding else ()
    points = numbered(embedding.embedding, plane) if embedding else None
    chain, covered = (
        _chain(embedding, plane, box_coordinates, attempts) if embedding else (None, ())
    )
    states = chain.state if chain else None
    ring = None
    if embedding and chain and points is not None:
        further = further_than(plane, embedding.embedding)
        ring = unmixed(points, further, chain.state, embedding.timeline)
        points = points if ring is None else ring
    fit = check = angle = None
    if rings or azimuths is not None:
        readings = view.observed if sensors is None else sensors
        fitting = partial(ring_fit, readings, timeline, rings=rings or 1, azimuths=azimuths)
        if fit := attempts.run("ring fit", (0.9, 0.95), fitting):
            check = _ring_check(fit, points, chain, attempts)
    if embedding and points is not None and len(plane) == 2:
        following = partial(
            langevin,
            points,
            embedding.timeline,
            handedness=check.agreement.handedness if check and check.agreement else None,
            states=states,
            evidence=Evidence(view.peaks, lambda: view.koopman),
        )
        angle = attempts.run("Langevin fit", (0.95, 1.0), following)
    elif embedding:
        message = "The state space is a line, which has no angle."
        attempts.refusals["Langevin fit"] = InputError("no_plane", message)

    rotation = compare_periods(view, chain, angle)
    refusals = [
        Caveat(why.code, f"There is no {name}. {why}") for name, why in attempts.refusals.items()
    ]
    sentences = (
        *findings.of_states(chain),
        *findings.of_rotation(rotation, view, angle),
        *findings.of_angle(angle, rotation),
        *findings.of_rings(fit, check),
        *findings.of_view(view, plane if ring is None else (), angle),
        *(refusal.message for refusal in refusals),
    )
    if not embedding:
        sentences += ("With no embedding, states, an angle and Koopman modes were not sought.",)
    return Exploration(
        findings=sentences,
        period=rotation.period,
        frequency=rotation.period and 1 / rotation.period,
        periods=rotation.periods,
        periods_agree=rotation.agreed,
        coordinates=plane,
        box_coordinates=covered,
        ring_check=check,
        diffusion_map=embedding,
        transition_matrix=chain,
        langevin=angle,
        dmd=view.dmd,
        koopman=view.koopman,
        ring_fit=fit,
        timeline=embedding.timeline if embedding else complete,
        warnings=tuple(refusals),
    )


def check_coordinates(plane: Sequence[int] | None, boxes: Sequence[int] | None) -> None:
    for name, numbers, most in (("coordinates", plane, 2), ("box_coordinates", boxes, MOST_AXES)):
        if numbers is not None and not 0 < len(set(numbers)) == len(numbers) <= most:
            raise InputError("bad_parameter", f"{name} must be 1 to {most} different numbers.")


def _chain(
    embedding: DiffusionMap, plane: tuple[int, ...], given: Sequence[int] | None, attempts: Attempts
) -> tuple[TransitionMatrix | None, tuple[int, ...]]:
    """The matrix, and its coordinates: the plane of the angle, unless the first one has states.

    States part the rows most, and so push a rotation within them to later coordinates.
    """

    def on(numbers: tuple[int, ...], attempts: Attempts) -> TransitionMatrix | None:
        names = [f"ξ{number}" for number in numbers]
        points = numbered(embedding.embedding, numbers)
        further = further_than(numbers, embedding.embedding)
        counting = partial(
            transition_matrix, points, embedding.timeline, names=names, further=further
        )
        return attempts.run("transition matrix", (0.85, 0.9), counting)

    if given:
        return on(tuple(given), attempts), tuple(given)
    if FIRST_COORDINATE not in plane and (chain := on(FIRST_PLANE, Attempts())) and chain.lifetimes:
        return chain, FIRST_PLANE
    return on(plane, attempts), plane


def _ring_check(
    fit: RingFit, points: Floats | None, chain: TransitionMatrix | None, attempts: Attempts
) -> RingCheck:
    following = partial(langevin, fit.roll_angle, fit.timeline)
    roll = attempts.run("drift from the ring fit", (0.95, 0.95), following)
    agreement = None
    if points is not None and points.shape[1] == 2:
        agreement = ring_agreement(fit, points, chain.state if chain and chain.lifetimes else None)
    return RingCheck(roll.drift if roll else None, roll.diffusion if roll else None, agreement)
