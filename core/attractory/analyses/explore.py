"""Every analysis of one record, with nothing to tune."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

from pydantic import model_validator

from attractory.analyses import diffusion_map, dmd, koopman, langevin, ring_fit, transition_matrix
from attractory.analyses.parameters import MOST_ROWS, Many, Text, option, source
from attractory.analyses.plots.explore import OVERVIEW
from attractory.analyses.seam import Analysis, Context, Outcome, Size
from attractory.analyses.selection import Selection, select
from attractory.analyses.series import load_series, series_of
from attractory.core.diffusion import settings
from attractory.core.explore.model import check_coordinates, explore
from attractory.core.explore.result import Exploration
from attractory.formats.saved import Saved

# Each part's analysis, and what its figures' names start with.
PARTS: dict[str, tuple[Analysis[Any, Any], str]] = {
    "diffusion_map": (diffusion_map.ANALYSIS, ""),
    "transition_matrix": (transition_matrix.ANALYSIS, "transition_"),
    "langevin": (langevin.ANALYSIS, ""),
    "ring_fit": (ring_fit.ANALYSIS, "ring_fit_"),
    "dmd": (dmd.ANALYSIS, "dmd_"),
    "koopman": (koopman.ANALYSIS, "koopman_"),
}


class ExploreParameters(Selection):
    input: Text = source("The record to explore.", "dataset")
    rings: int | None = option(
        "For sensors on rings: how many rings there are. The columns run ring by ring.",
        ge=1,
        le=ring_fit.MOST_RINGS,
    )
    azimuths: Many[float] | None = option(
        "The sensors' azimuths in degrees, for one ring or for all columns; else evenly spaced.",
        advanced=True,
    )
    epsilon: float | None = option(
        "The ε of the embedding's kernel, in the data's units squared.", advanced=True, gt=0
    )
    delays: int | None = option(
        "Delayed copies to set beside each row; else 3 if a rotation needs them, or none.",
        advanced=True,
        ge=0,
        le=settings.MOST_DELAYS,
    )
    delay_lag: int | None = option("Rows between the copies.", advanced=True, ge=1, le=MOST_ROWS)
    coordinates: Many[int] | None = option(
        "The two diffusion coordinates whose plane holds the angle.", advanced=True
    )
    box_coordinates: Many[int] | None = option(
        "The diffusion coordinates that the transition matrix's boxes cover.", advanced=True
    )
    landmarks: int = diffusion_map.LANDMARKS

    @model_validator(mode="after")
    def _check_coordinates(self) -> Self:
        check_coordinates(self.coordinates, self.box_coordinates)
        return self


def run(parameters: ExploreParameters, context: Context) -> Outcome[Exploration]:
    dataset = context.dataset(parameters.input)
    selected = select(dataset, parameters)
    series = series_of(selected)
    has_rings = parameters.rings or parameters.azimuths
    found = explore(
        series.values,
        selected.timeline,
        standardize=parameters.standardize,
        seed=parameters.seed,
        sensors=load_series(dataset, parameters, keep_empty=True).values if has_rings else None,
        column_name=series.columns.name,
        **parameters.model_dump(exclude={"input", *Selection.model_fields}),
    )
    chosen: dict[str, Any] = {}
    if embedding := found.diffusion_map:
        chosen = diffusion_map.choices(embedding)
        chosen |= {"coordinates": found.coordinates, "box_coordinates": found.box_coordinates}
    columns = replace(series.columns, units=()) if parameters.standardize else series.columns
    return Outcome(found, chosen, found.timeline, columns, series.warnings)


def method(saved: Saved) -> str:
    return " ".join(
        analysis.method(saved.part(key))
        for key, (analysis, _) in PARTS.items()
        if key in saved.parts
    )


def memory(parameters: ExploreParameters, sizes: Sequence[Size]) -> int:
    """The embedding, which stays in memory, and the arrays of the parts that follow it."""
    shared = {*Selection.model_fields, "input", "landmarks", "delays"}
    embedding = diffusion_map.DiffusionMapParameters(**parameters.model_dump(include=shared))
    held = diffusion_map.memory(embedding, sizes)
    return held and held + 64 * sizes[0].rows


ANALYSIS = Analysis(
    name="explore",
    summary="Find a record's states, rotation and diffusion in one request, each checked twice.",
    parameters=ExploreParameters,
    result=Exploration,
    run=run,
    plots=(
        OVERVIEW,
        *(
            plot.of_part(key, prefix)
            for key, (analysis, prefix) in PARTS.items()
            for plot in analysis.plots
        ),
    ),
    method=method,
    memory=memory,
    example={"input": "DATASET_ID", "rings": 3},
)
