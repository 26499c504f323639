"""Koopman analysis on the coordinates of a finished diffusion map."""

from collections.abc import Sequence

from attractory.analyses.embedded import EMBEDDINGS, coordinates_of, embedding_in, rows_behind
from attractory.analyses.parameters import MOST_ROWS, Parameters, Text, option, source
from attractory.analyses.plots import linear_modes
from attractory.analyses.seam import Analysis, Context, Outcome, Plot, Size
from attractory.core.koopman import HELD_BACK, Koopman, koopman
from attractory.formats.saved import Saved


class KoopmanParameters(Parameters):
    input: Text = source("The diffusion map whose coordinates are the basis.", *EMBEDDINGS)
    lag: int | None = option("The rows between the two ends of a pair.", ge=1, le=MOST_ROWS)
    horizon: int | None = option("How many rows ahead to forecast.", ge=1, le=MOST_ROWS)
    count: int | None = option("How many modes to list; else all.", advanced=True, ge=1, le=500)


def run(parameters: KoopmanParameters, context: Context) -> Outcome[Koopman]:
    embedding = embedding_in(context.result(parameters.input))
    coordinates, observed = coordinates_of(embedding), rows_behind(embedding, context)
    found = koopman(
        coordinates.values,
        coordinates.timeline,
        observed=observed.values,
        lag=parameters.lag,
        horizon=parameters.horizon,
        count=parameters.count,
    )
    chosen = {"lag": found.lag, "horizon": found.horizon}
    return Outcome(found, chosen, coordinates.timeline, observed.columns)


def method(saved: Saved) -> str:
    lag, horizon = (
        f"{saved.values[name] * saved.dt:.4g} {saved.time_unit}" for name in ("lag", "horizon")
    )
    return (
        f"The Koopman operator over a lag of {lag} was fitted by least squares on a constant and "
        "the diffusion coordinates. Rates are the complex logarithms of its eigenvalues over the "
        "lag, and modes are the regression of the rows on its eigenfunctions. Forecasts up to "
        f"{horizon} ahead were tested on the last {HELD_BACK:.0%} of the record, with an operator "
        "fitted on the rest."
    )


def memory(parameters: KoopmanParameters, sizes: Sequence[Size]) -> int:
    return 32 * sizes[0].rows


ANALYSIS = Analysis(
    name="koopman",
    summary="Find the rates, modes and forecasts of the dynamics on a diffusion map.",
    parameters=KoopmanParameters,
    result=Koopman,
    run=run,
    plots=(
        Plot(
            "spectrum",
            "The Koopman multipliers, and each mode's strength.",
            linear_modes.draw_spectrum,
        ),
        Plot(
            "eigenfunctions",
            "The strongest Koopman eigenfunctions at the end of the record.",
            linear_modes.draw_eigenfunctions,
        ),
        Plot("shapes", "The patterns of the strongest Koopman modes.", linear_modes.draw_shapes),
        Plot(
            "skill",
            "The skill of the forecast on the held-back end of the record.",
            linear_modes.draw_skill,
            when=lambda saved: saved.values["skill"] is not None,
        ),
    ),
    method=method,
    memory=memory,
    example={"input": "DIFFUSION_MAP_JOB_ID"},
)
