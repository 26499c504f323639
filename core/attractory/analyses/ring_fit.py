"""A cosine fitted to each ring of sensors."""

from collections.abc import Sequence

from attractory.analyses.parameters import Many, Text, option, source
from attractory.analyses.plots.ring_fit import PLOTS
from attractory.analyses.seam import Analysis, Context, Outcome, Size
from attractory.analyses.selection import Selection
from attractory.analyses.series import load_series
from attractory.core.rings.fit import RingFit, ring_fit
from attractory.formats.saved import Saved

MOST_RINGS = 1_000


class RingFitParameters(Selection):
    input: Text = source("The sensors' record.", "dataset")
    rings: int | None = option(
        "How many rings there are; the columns run ring by ring, from one end of the cell.",
        ge=1,
        le=MOST_RINGS,
    )
    azimuths: Many[float] | None = option(
        "The sensors' azimuths in degrees, for one ring or for all columns; else evenly spaced."
    )


def run(parameters: RingFitParameters, context: Context) -> Outcome[RingFit]:
    series = load_series(context.dataset(parameters.input), parameters, keep_empty=True)
    found = ring_fit(
        series.values,
        series.timeline,
        rings=parameters.rings,
        azimuths=parameters.azimuths,
        names=series.columns.names,
    )
    return Outcome(found, {"rings": found.rings}, found.timeline, series.columns, series.warnings)


def method(saved: Saved) -> str:
    rings = saved.values["rings"]
    text = (
        f"For each row and each of the {rings} ring(s) of sensors, z = z₀ + δ cos(φ − θ) was "
        "fitted by least squares."
    )
    if rings > 1:
        text += (
            " Where the first and last ring's amplitudes exceeded 15% of their means, the flow was "
            "classed as a single roll if their angles were within 60°, and as a double roll if "
            "they were over 120° apart."
        )
    if saved.values["lifetimes"]:
        text += (
            " For the lifetimes, each row was given to the nearer of the two; their 95% intervals "
            "come from a block jackknife."
        )
    return text


def memory(parameters: RingFitParameters, sizes: Sequence[Size]) -> int:
    return sizes[0].rows * (16 + 48 * min(parameters.rings or 1, sizes[0].width))


ANALYSIS = Analysis(
    name="ring-fit",
    summary="Follow a convection roll's angle, strength and splitting with rings of sensors.",
    parameters=RingFitParameters,
    result=RingFit,
    run=run,
    plots=PLOTS,
    method=method,
    memory=memory,
    example={"input": "DATASET_ID", "rings": 3},
)
