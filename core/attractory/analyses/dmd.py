"""Dynamic mode decomposition of one record."""

from collections.abc import Sequence

from attractory.analyses.parameters import MOST_ROWS, Text, option, source
from attractory.analyses.plots.linear_modes import draw_shapes, draw_spectrum, has_modes
from attractory.analyses.seam import Analysis, Context, Outcome, Plot, Size
from attractory.analyses.selection import Selection
from attractory.analyses.series import load_series
from attractory.core.dmd.fit import MOST_STACKED
from attractory.core.dmd.model import dmd
from attractory.core.dmd.result import Dmd, Method
from attractory.core.dmd.subspace import LARGEST_EXACT
from attractory.formats.saved import Saved


class DmdParameters(Selection):
    input: Text = source("The record to decompose.", "dataset")
    lag: int | None = option("The rows between the two ends of a pair.", ge=1, le=MOST_ROWS)
    rank: int | None = option(
        "The size of the linear map; else all that stands above the noise.", ge=1, le=MOST_STACKED
    )
    delays: int | None = option(
        "Earlier rows, each one lag apart, set beside each row.", ge=0, lt=MOST_STACKED
    )
    center: bool = option("Subtract the mean first.", True, advanced=True)
    method: Method = option("noise-robust keeps white sensor noise from adding decay.", "standard")
    count: int | None = option(
        "How many modes to list; else all.", advanced=True, ge=1, le=MOST_STACKED
    )


def run(parameters: DmdParameters, context: Context) -> Outcome[Dmd]:
    series = load_series(context.dataset(parameters.input), parameters)
    settings = parameters.model_dump(exclude={"input", *Selection.model_fields})
    found = dmd(series.values, series.timeline, **settings)
    chosen = {"lag": found.lag, "rank": found.rank or parameters.rank, "delays": found.delays}
    return Outcome(found, chosen, series.timeline, series.columns, series.warnings)


def method(saved: Saved) -> str:
    values = saved.values
    if not values["rank"]:
        return (
            "Dynamic mode decomposition (DMD) was not fitted, as no POD coefficient of the rows "
            "could be predicted from its past better than by chance."
        )
    delays = f", with {values['delays']} delayed copies one lag apart" if values["delays"] else ""
    fit = {
        "standard": "by least squares",
        "noise-robust": "with earlier rows as instruments, which removes the bias of white noise",
    }
    return (
        f"Dynamic mode decomposition (DMD) of rank {values['rank']} was applied to the leading POD "
        f"coefficients of the {'centred' if values['center'] else 'uncentred'} rows{delays}. The "
        f"map over a lag of {values['lag'] * saved.dt:.4g} {saved.time_unit} was fitted "
        f"{fit[values['method']]}, and its modes were ranked by the variance that each predicts."
    )


def memory(parameters: DmdParameters, sizes: Sequence[Size]) -> int:
    rows, width = sizes[0].rows, len(parameters.columns or ()) or sizes[0].width
    return rows * (width + 24) + 16 * min(rows, width, 2 * LARGEST_EXACT) ** 2


ANALYSIS = Analysis(
    name="dmd",
    summary="Split a record into patterns that each turn, grow or decay at one rate.",
    parameters=DmdParameters,
    result=Dmd,
    run=run,
    plots=(
        Plot(
            "spectrum", "The DMD multipliers, and each mode's strength.", draw_spectrum, has_modes
        ),
        Plot("shapes", "The patterns of the strongest DMD modes.", draw_shapes, has_modes),
    ),
    method=method,
    memory=memory,
    example={"input": "DATASET_ID"},
)
