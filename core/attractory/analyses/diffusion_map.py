"""The diffusion map of one record."""

from collections.abc import Sequence

from attractory.analyses.parameters import MOST_ROWS, Text, option, source
from attractory.analyses.seam import Analysis, Context, Outcome, Size
from attractory.analyses.selection import Selection
from attractory.analyses.series import load_series
from attractory.core.diffusion.map import EpsilonRule, diffusion_map
from attractory.core.diffusion.result import DiffusionMap
from attractory.formats.saved import Saved


class DiffusionMapParameters(Selection):
    input: Text = source("The record to embed.", "dataset")
    epsilon: float | None = option("The ε of the kernel exp(−|z − z′|² / ε).", gt=0)
    epsilon_rule: EpsilonRule = option("How ε is chosen.", "connected", advanced=True)
    alpha: float = option("Density normalisation.", 1.0, advanced=True, ge=0, le=1)
    count: int | None = option("The number of coordinates.", ge=1, le=500)
    landmarks: int = option("The most rows to solve on.", 5_000, advanced=True, ge=2, le=20_000)
    delays: int = option("Extra, delayed copies of each row.", 0, ge=0, le=1_000)
    delay_lag: int | None = option("Rows between the copies.", advanced=True, ge=1, le=MOST_ROWS)


def run(parameters: DiffusionMapParameters, context: Context) -> Outcome[DiffusionMap]:
    raw = parameters.model_copy(update={"standardize": False})
    series = load_series(context.dataset(parameters.input), raw)
    settings = parameters.model_dump(exclude={"input", *Selection.model_fields})
    found = diffusion_map(
        series.values,
        series.timeline,
        standardize=parameters.standardize,
        seed=parameters.seed,
        **settings,
    )
    chosen = {
        "epsilon": found.epsilon,
        "count": found.embedding.shape[1],
        "delay_lag": found.delay_lag,
    }
    return Outcome(found, chosen, found.timeline, series.columns, series.warnings)


def method(saved: Saved) -> str:
    return f"The rows were embedded by a diffusion map with ε = {saved.values['epsilon']:.4g}."


def memory(parameters: DiffusionMapParameters, sizes: Sequence[Size]) -> int:
    return 8 * (parameters.count or 12) * (sizes[0].rows // parameters.stride)


ANALYSIS = Analysis(
    name="diffusion-map",
    summary="Find a few coordinates that show the shape of a record's state space.",
    parameters=DiffusionMapParameters,
    result=DiffusionMap,
    run=run,
    plots=(),
    method=method,
    memory=memory,
    example={"input": "DATASET_ID"},
)
