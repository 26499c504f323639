"""The transition matrix on boxes of a few coordinates."""

from collections.abc import Sequence
from typing import Self

from pydantic import model_validator

from attractory.analyses.embedded import EMBEDDINGS, FIRST_COORDINATE, coordinates_of, embedding_in
from attractory.analyses.parameters import MOST_ROWS, Many, Text, option, source
from attractory.analyses.plots.transition_matrix import PLOTS
from attractory.analyses.seam import Analysis, Context, Outcome, Size
from attractory.analyses.selection import Selection
from attractory.analyses.series import Series, load_series
from attractory.core.arrays import Floats
from attractory.core.errors import InputError
from attractory.core.transition.lifetimes import LifetimeRule
from attractory.core.transition.model import transition_matrix
from attractory.core.transition.result import TransitionMatrix
from attractory.core.transition.settings import (
    MODES,
    MOST_AXES,
    MOST_BOXES,
    MOST_MODES,
    MOST_SETS,
    Split,
    check_settings,
)
from attractory.core.transition.unmixing import further_than
from attractory.core.wording import label
from attractory.formats.dataset import Dataset
from attractory.formats.saved import Saved

SETTINGS = {"boxes", "lag", "sets", "count", "split", "split_mode", "lifetime_rule"}


class TransitionMatrixParameters(Selection):
    input: Text = source("A diffusion map, or up to three columns.", "dataset", *EMBEDDINGS)
    coordinates: Many[int] | None = option("A diffusion map's coordinates; else 2 and 3.")
    boxes: int | None = option("The boxes along each axis.", ge=2, le=MOST_BOXES)
    lag: int | None = option("The rows between the two ends of a move.", ge=1, le=MOST_ROWS)
    sets: int = option("How many almost-invariant sets to look for.", 2, ge=2, le=MOST_SETS)
    count: int = option("How many modes to list.", MODES, advanced=True, ge=1, le=MOST_MODES)
    split: Split = option(
        "Part two states at a valley in the density, or by the sign of a real mode.",
        "valley",
        advanced=True,
    )
    split_mode: int | None = option(
        "That real mode's place in modes, from 1.", advanced=True, ge=1, le=MOST_MODES
    )
    lifetime_rule: LifetimeRule = option(
        "exits is time over exits, which depends on the sampling rate.",
        "autocorrelation",
        advanced=True,
    )

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        check_settings(**self.model_dump(include=SETTINGS))
        numbers = self.coordinates or ()
        if len(set(numbers)) < len(numbers) or len(numbers) > MOST_AXES:
            raise ValueError(f"coordinates must be 1 to {MOST_AXES} different numbers")
        return self


def run(parameters: TransitionMatrixParameters, context: Context) -> Outcome[TransitionMatrix]:
    series, coordinates, further = _load(parameters, context)
    columns = series.columns
    units = columns.units or ("",) * columns.width
    names = [label(columns.name(n), unit) for n, unit in enumerate(units[:MOST_AXES])]
    settings = parameters.model_dump(include=SETTINGS)
    found = transition_matrix(
        series.values, series.timeline, names=names, further=further, **settings
    )
    chosen = {name: getattr(found, name) for name in ("boxes", "lag", "split_mode")}
    chosen["coordinates"] = coordinates
    return Outcome(found, chosen, series.timeline, columns, series.warnings)


def _load(
    parameters: TransitionMatrixParameters, context: Context
) -> tuple[Series, tuple[int, ...] | None, Floats | None]:
    """The series to cover with boxes, its coordinates' numbers, and further coordinates."""
    given = context.open(parameters.input)
    if isinstance(given, Dataset):
        if parameters.coordinates:
            raise InputError(
                "bad_parameter",
                "coordinates picks from a diffusion map, and the input is a dataset; use columns.",
            )
        return load_series(given, parameters), None, None
    parameters.refuse_selection()
    embedding = embedding_in(given)
    held = embedding.arrays["embedding"]
    first_two = (FIRST_COORDINATE, FIRST_COORDINATE + 1)[: held.shape[1]]
    numbers = tuple(
        parameters.coordinates or embedding.parameters.get("box_coordinates") or first_two
    )
    return coordinates_of(embedding, numbers), numbers, further_than(numbers, held)


def method(saved: Saved) -> str:
    values = saved.values
    text = (
        f"The range of {' and '.join(values['axes'])} was covered with {values['boxes']} equal "
        f"boxes an axis, and the moves between them over {values['lag'] * saved.dt:.4g} "
        f"{saved.time_unit} were counted, following Koltai and Weiss. The transition matrix was "
        f"estimated, without forcing reversibility, on the largest strongly connected class "
        f"({values['boxes_kept']:,} boxes, {values['share_kept']:.1%} of the rows)."
    )
    if values["period"]:
        text += " The period is that of its least damped rotating mode."
    if not (sets := len(values["lifetimes"])):
        return f"{text} No clear states were found."
    if values["split_mode"]:
        text += f" Two sets were defined by the sign of right eigenvector {values['split_mode']}."
    elif sets > 2:
        text += (
            f" {sets} sets were found by k-means on the slowest modes of the symmetrised counts."
        )
    else:
        text += " Two states were separated at a valley in the density of a slow coordinate."
    ways = {
        "autocorrelation": "come from its share and the decay of its label's autocorrelation",
        "exits": "are the time spent in it over the number of exits",
        "visits": "are the time spent in it over the number of moves to another state's core",
    }
    reach = " The intervals reach down to the time over the number of exits."
    return (
        f"{text} Each one's lifetime and 95% interval {ways[values['lifetime_method']]}, with a "
        f"block jackknife.{reach if values['lifetime_method'] == 'visits' else ''}"
    )


def memory(parameters: TransitionMatrixParameters, sizes: Sequence[Size]) -> int:
    return 40 * sizes[0].rows


ANALYSIS = Analysis(
    name="transition-matrix",
    summary="Find a record's cycles, states and lifetimes from its moves between boxes.",
    parameters=TransitionMatrixParameters,
    result=TransitionMatrix,
    run=run,
    plots=PLOTS,
    method=method,
    memory=memory,
    example={"input": "JOB_ID"},
)
