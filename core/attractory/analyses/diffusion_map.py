"""The diffusion map of one record."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from attractory.analyses.basis import Basis
from attractory.analyses.embedded import EMBEDDINGS
from attractory.analyses.parameters import MOST_ROWS, Text, option, source
from attractory.analyses.plots.diffusion_map import PLOTS
from attractory.analyses.seam import Analysis, Context, Outcome, Size
from attractory.analyses.selection import Selection, select
from attractory.analyses.series import series_of
from attractory.core.diffusion import settings
from attractory.core.diffusion.map import diffusion_map
from attractory.core.diffusion.result import DiffusionMap
from attractory.formats.saved import Saved

# The settings that shaped a basis, beside those that `diffusion_map` itself checks against it.
FIXED_BY_BASIS = ("standardize", "epsilon_rule", "alpha", "landmarks", "exact")
LANDMARKS = option(
    "The most rows that the embedding is solved on; the rest are placed among them.",
    settings.LANDMARKS,
    advanced=True,
    ge=2,
    le=settings.MOST_LANDMARKS,
)


class DiffusionMapParameters(Selection):
    input: Text = source("The record to embed.", "dataset")
    epsilon: float | None = option(
        "The ε of the kernel exp(−|z − z′|² / ε), in the data's units squared.", gt=0
    )
    epsilon_rule: settings.EpsilonRule = option(
        "How ε is chosen: the least that connects the rows, or where the kernel sum is steepest.",
        "connected",
        advanced=True,
    )
    alpha: float = option(
        "How much of the rows' density is divided out: 1 leaves the shape alone, 0 keeps it all.",
        1.0,
        advanced=True,
        ge=0,
        le=1,
    )
    count: int | None = option(
        "How many coordinates to give; else 12, or all that exist if that is fewer.",
        ge=1,
        le=settings.MOST_COORDINATES,
    )
    landmarks: int = LANDMARKS
    exact: bool = option("Solve on all rows; the time grows as their square.", False, advanced=True)
    delays: int = option(
        "Delayed copies to set beside each row; about 3 unfold a record of few columns.",
        0,
        ge=0,
        le=settings.MOST_DELAYS,
    )
    delay_lag: int | None = option(
        "Rows between the copies; else where the signal's autocorrelation falls under 0.7.",
        advanced=True,
        ge=1,
        le=MOST_ROWS,
    )
    basis: Text | None = source(
        "A job in whose embedding to place this record, so that the two can be compared.",
        *EMBEDDINGS,
        default=None,
    )


def run(parameters: DiffusionMapParameters, context: Context) -> Outcome[DiffusionMap]:
    dataset = context.dataset(parameters.input)
    basis = Basis.opened(parameters.basis, context) if parameters.basis else None
    if basis:
        chosen = basis.preparation(dataset, parameters) | _fixed_by(basis.saved, parameters)
        series = basis.series(dataset, parameters.model_copy(update=chosen))
    else:
        # Not standardised yet, as wild rows are found first.
        chosen, series = {}, series_of(select(dataset, parameters))
    found = diffusion_map(
        series.values,
        series.timeline,
        standardize=parameters.standardize,
        seed=parameters.seed,
        basis=basis.restored() if basis else None,
        column_name=series.columns.name,
        **parameters.model_dump(exclude={"input", "basis", *Selection.model_fields}),
    )
    chosen |= choices(found) | {"count": found.embedding.shape[1]}
    return Outcome(found, chosen, found.timeline, series.columns, series.warnings)


def choices(found: DiffusionMap) -> dict[str, Any]:
    return {"epsilon": found.epsilon, "delays": found.delays, "delay_lag": found.delay_lag}


def _fixed_by(basis: Saved, parameters: DiffusionMapParameters) -> dict[str, Any]:
    fields = DiffusionMapParameters.model_fields
    fixed = {name: basis.parameters.get(name, fields[name].default) for name in FIXED_BY_BASIS}
    given = parameters.model_dump(exclude_defaults=True)
    settings.refuse_changes(**{name: (given.get(name), fixed[name]) for name in fixed})
    return fixed


def method(saved: Saved) -> str:
    values, parameters = saved.values, saved.parameters
    rows, count = saved.arrays["embedding"].shape
    text = "Each column was scaled to unit variance. " if parameters["standardize"] else ""
    if values["delays"]:
        text += (
            f"Each row was stacked with {values['delays']} delayed copies of itself, "
            f"{values['delay_lag']:,} rows apart. "
        )
    text += (
        f"The {rows:,} rows were given {count} diffusion coordinates, with the kernel "
        f"exp(−|z − z′|²/ε), ε = {values['epsilon']:.4g}, and density normalisation "
        f"α = {parameters.get('alpha', 1):g}. "
    )
    solved = len(saved.arrays.get("landmark_row", ()))
    if not solved:
        text += "They were placed in another record's embedding by the Nyström extension."
    elif solved == np.isfinite(saved.arrays["embedding"][:, 0]).sum():
        text += (
            f"The eigenproblem was solved on all {solved:,} usable rows, to a residual of "
            f"{values['residual']:.1e}."
        )
    else:
        text += (
            f"The eigenproblem was solved on {solved:,} landmarks, one drawn from each equal "
            "stretch of the record, and the other rows were placed by the Nyström extension."
        )
    if outliers := int(saved.arrays["outlier"].sum()):
        text += f" {outliers:,} outlying rows were treated as missing."
    return text


def memory(parameters: DiffusionMapParameters, sizes: Sequence[Size]) -> int:
    """The embedding and the landmarks' distances; `start` and `stop` may leave any few rows."""
    if parameters.start is not None or parameters.stop is not None:
        return 0
    rows, count = sizes[0].rows, parameters.count or settings.COUNT
    landmarks = 0 if parameters.basis else min(rows, parameters.landmarks)
    stacked = sizes[0].width * (parameters.delays + 1) if parameters.delays else 0
    stacked = 0 if parameters.columns else stacked
    blocks = 10 if parameters.exact and rows > landmarks > 0 else 1
    return rows * (8 * min(count, rows) * blocks + 4 * stacked) + 2 * landmarks**2


ANALYSIS = Analysis(
    name="diffusion-map",
    summary="Find a few coordinates that show the shape of a record's state space.",
    parameters=DiffusionMapParameters,
    result=DiffusionMap,
    run=run,
    plots=PLOTS,
    method=method,
    memory=memory,
    example={"input": "DATASET_ID", "count": 8},
)
