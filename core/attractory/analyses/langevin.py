"""The Langevin model of an angle: its drift, diffusion and damping."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import model_validator

from attractory.analyses.embedded import (
    EMBEDDINGS,
    FIRST_COORDINATE,
    coordinates_of,
    embedding_in,
    rows_behind,
)
from attractory.analyses.parameters import Many, Text, option, source
from attractory.analyses.plots.langevin import PLOTS
from attractory.analyses.seam import Analysis, Context, Outcome, Size
from attractory.analyses.selection import Selection
from attractory.analyses.series import load_series
from attractory.core.errors import InputError
from attractory.core.langevin.crosscheck import Evidence
from attractory.core.langevin.model import langevin
from attractory.core.langevin.result import Langevin, Method
from attractory.core.transition.unmixing import further_than
from attractory.formats.dataset import Dataset
from attractory.formats.saved import Saved

DEGREES = {"°", "deg", "degree", "degrees"}
ANGLES = {
    "column": "The angle was unwrapped",
    "plane": "The angle in the plane was unwrapped",
    "koopman": "The plane's angle did not follow the data's rotation, so the phase of the "
    "rotating Koopman eigenfunction was unwrapped",
}


class LangevinParameters(Selection):
    input: Text = source(
        "A diffusion map or ring fit, or a dataset with an angle in radians or a plane's x and y.",
        "dataset",
        "ring-fit",
        *EMBEDDINGS,
    )
    coordinates: Many[int] | None = option("A diffusion map's two coordinates; else 2 and 3.")
    method: Method = option(
        "Fit the whole variance curve, or its t² start and its final slope apart.",
        "full-curve",
        advanced=True,
    )

    @model_validator(mode="after")
    def _check_coordinates(self) -> Self:
        if self.coordinates and not len(set(self.coordinates)) == len(self.coordinates) == 2:
            raise ValueError("coordinates must be two different numbers")
        return self


def run(parameters: LangevinParameters, context: Context) -> Outcome[Langevin]:
    given = context.open(parameters.input)
    if parameters.coordinates and (isinstance(given, Dataset) or given.analysis == "ring-fit"):
        raise InputError(
            "bad_parameter", "coordinates picks from a diffusion map, and the input is not one."
        )
    if isinstance(given, Dataset):
        return _of_columns(parameters, given)
    parameters.refuse_selection()
    if given.analysis == "ring-fit":
        return _of_ring_fit(parameters, given)
    embedding = embedding_in(given)
    numbers = parameters.coordinates or embedding.parameters.get("coordinates") or ()
    if len(numbers) != 2:
        numbers = (FIRST_COORDINATE, FIRST_COORDINATE + 1)
    plane, observed = coordinates_of(embedding, numbers), rows_behind(given, context)
    held = embedding.arrays["embedding"]
    found = langevin(
        plane.values,
        plane.timeline,
        method=parameters.method,
        handedness=None,
        evidence=Evidence.of(observed.values, plane.timeline, held),
        further=further_than(numbers, held),
    )
    return Outcome(found, {"coordinates": numbers}, plane.timeline, plane.columns)


def _of_columns(parameters: LangevinParameters, dataset: Dataset) -> Outcome[Langevin]:
    series = load_series(dataset, parameters)
    if series.columns.width == 1 and parameters.standardize:
        raise InputError("bad_parameter", "standardize would rescale the angle; leave it out.")
    if series.columns.width == 1 and series.columns.unit.lower() in DEGREES:
        raise InputError(
            "angle_in_degrees",
            f"{series.columns.name(0)} is in degrees; give radians, with scale = 57.29578.",
        )
    found = langevin(series.values, series.timeline, method=parameters.method)
    return Outcome(found, {}, series.timeline, series.columns, series.warnings)


def _of_ring_fit(parameters: LangevinParameters, rings: Saved) -> Outcome[Langevin]:
    """Where there is no single roll, the middle ring's angle serves for the ungated diffusion."""
    roll, by_ring = rings.arrays["roll_angle"], rings.arrays["angle"]
    single = np.isfinite(roll)
    angle = np.where(single, roll, by_ring[:, by_ring.shape[1] // 2])
    found = langevin(angle, rings.timeline, method=parameters.method, valid=single)
    return Outcome(found, {}, rings.timeline)


def method(saved: Saved) -> str:
    values = saved.values
    text = f"{ANGLES[values['angle_source']]} within each unbroken stretch of the record."
    if values["share_dropped"]:
        text += (
            f" The {values['share_dropped']:.1%} of the rows with under half the usual amplitude, "
            "where the angle slips, were left out, and no pair of rows spans one of them."
        )
    if not values["drift"]:
        return f"{text} It did not support a Langevin model."
    text += " The drift ω₀ is the mean step over the time step"
    text += "." if values["drift_sign_known"] else "; its sign is not known."
    if values["damping"] and values["method"] == "two-slope":
        text += (
            " Following Koltai and Weiss, a t² and D t were fitted apart to the variance of the "
            "displacement at short and long lags, and γ = 2a / D."
        )
    elif values["damping"]:
        text += (
            " In the Langevin model of Koltai and Weiss, D (t − (1 − e^(−γt)) / γ) and the terms "
            "of a sensor noise with a memory were fitted to the variance of the displacement by "
            "generalised least squares. The fits were averaged over that memory, and the intervals "
            "widened by their spread."
        )
    elif values["diffusion"] and values["diffusion"]["value"]:
        text += " The diffusion D is the final slope of the variance of the displacement."
    elif values["diffusion"]:
        text += " The variance of the displacement at the longest lag bounds the diffusion D."
    if values["radius"] and values["radius"]["well"]:
        text += " A potential well was fitted to the radius by maximum likelihood."
    return f"{text} The 95% intervals come from a jackknife over contiguous blocks."


def memory(parameters: LangevinParameters, sizes: Sequence[Size]) -> int:
    return 32 * sizes[0].rows


ANALYSIS = Analysis(
    name="langevin",
    summary="Measure how an angle drifts and diffuses, and how its radius is held in place.",
    parameters=LangevinParameters,
    result=Langevin,
    run=run,
    plots=PLOTS,
    method=method,
    memory=memory,
    example={"input": "JOB_ID"},
)
