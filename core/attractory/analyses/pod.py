"""Proper orthogonal decomposition of one run or many."""

from collections.abc import Sequence

import numpy as np

from attractory.analyses.parameters import MOST_ROWS, Many, Text, option, source
from attractory.analyses.plots.pod import PLOTS
from attractory.analyses.runs import RunSelection, joined_timeline, open_runs, scratch_allocator
from attractory.analyses.seam import Analysis, Context, Outcome, Size
from attractory.core.overlap.pod import Pod, pod
from attractory.formats.saved import Saved


class PodParameters(RunSelection):
    inputs: Many[Text] = source("The runs.", "dataset", min_length=1)
    rank: int | None = option(
        "The modes to keep; else all, so nothing is lost.", ge=1, le=MOST_ROWS
    )


def run(parameters: PodParameters, context: Context) -> Outcome[Pod]:
    runs = open_runs(parameters.inputs, parameters, context)
    result = pod(
        runs.selected,
        weights=runs.weights,
        rank=parameters.rank,
        labels=runs.labels,
        allocate=scratch_allocator(context),
    )
    return Outcome(
        result,
        {"rank": parameters.rank or result.rank},
        joined_timeline(runs.selected, np.isfinite(result.coefficients[:, 0])),
        runs.columns,
        runs.warnings,
    )


def method(saved: Saved) -> str:
    values = saved.values
    snapshots = np.count_nonzero(saved.timeline.present)
    return (
        f"{snapshots:,} snapshots were decomposed about their pooled mean by proper orthogonal "
        f"decomposition, under the cells' weights. The {values['rank']:,} modes kept hold "
        f"{sum(values['share']):.2%} of the fluctuation energy."
    )


def memory(parameters: PodParameters, sizes: Sequence[Size]) -> int:
    """The coefficients, or the whole eigenproblem; a window or region may leave very little."""
    rows = sum(size.rows for size in sizes)
    width = len(parameters.columns or ()) or max((size.width for size in sizes), default=0)
    if parameters.start is not None or parameters.stop is not None or parameters.region:
        return 24 * width
    size = min(rows, width)
    return 24 * width + (8 * rows * min(parameters.rank, size) if parameters.rank else 24 * size**2)


ANALYSIS = Analysis(
    name="pod",
    summary="Find the modes that hold most of the energy of one run or many.",
    parameters=PodParameters,
    result=Pod,
    run=run,
    plots=PLOTS,
    method=method,
    memory=memory,
    example={"inputs": ["DATASET_ID"], "rank": 10},
)
