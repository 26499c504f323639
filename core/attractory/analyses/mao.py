"""Compares runs by the overlap of their attractors."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from attractory.analyses.parameters import Many, Parameters, Text, option, source
from attractory.analyses.plots.mao import PLOTS
from attractory.analyses.runs import (
    Runs,
    RunSelection,
    joined_timeline,
    numeric_attributes,
    open_runs,
    scratch_allocator,
)
from attractory.analyses.seam import Analysis, Context, Outcome, Size
from attractory.core.errors import InputError
from attractory.core.overlap.comparison import MOST_CLUSTERS, Earlier, mao
from attractory.core.overlap.intake import MOST_RUNS
from attractory.core.overlap.kmeans import RESTART_SAMPLE, WIDEST_ON_POINTS
from attractory.core.overlap.result import Comparison
from attractory.core.results import Caveat
from attractory.formats.dataset import Columns
from attractory.formats.saved import Saved

# The settings on which distances depend, and their defaults.
METRIC = {
    name: field.default
    for name, field in RunSelection.model_fields.items()
    if name not in Parameters.model_fields
}


class MaoParameters(RunSelection):
    inputs: Many[Text] = source(
        "The runs. A finished comparison stands for its runs, with its settings and distances.",
        "dataset",
        "mao",
        min_length=1,
    )
    reference: int = option(
        "The run, from 0, whose fluctuation is the scale.", 0, ge=0, lt=MOST_RUNS
    )
    clusters: int = option(
        "Clusters of snapshots: 0 for none; 50 is usual.", 0, ge=0, le=MOST_CLUSTERS
    )
    restarts: int = option("Restarts of k-means.", 1000, advanced=True, ge=1, le=100_000)
    dimensions: int = option("Axes of each map.", 2, advanced=True, ge=2, le=20)


def run(parameters: MaoParameters, context: Context) -> Outcome[Comparison]:
    ids, finished = _expanded(parameters.inputs, context)
    inherited = _inherited(parameters, list(finished.values()))
    parameters = MaoParameters(**parameters.model_dump() | inherited)
    runs = open_runs(ids, parameters, context)
    shown = [
        run.extended(parameters.stride) if parameters.clusters else run for run in runs.selected
    ]
    comparison = mao(
        shown,
        weights=runs.weights,
        labels=runs.labels,
        reference=parameters.reference,
        clusters=parameters.clusters,
        restarts=parameters.restarts,
        dimensions=parameters.dimensions,
        attributes=numeric_attributes([run.dataset for run in shown]),
        selected=[
            np.isin(whole.row_numbers, part.row_numbers, kind="table")
            for whole, part in zip(shown, runs.selected, strict=True)
        ],
        earlier=[
            _earlier(first, saved)
            for first, saved in finished.items()
            if _same_metric(parameters, saved, runs)
        ],
        seed=parameters.seed,
        allocate=scratch_allocator(context),
    )
    outcome = Outcome(comparison, inherited, columns=runs.columns, warnings=runs.warnings)
    lengths = [len(saved.values["labels"]) for saved in finished.values()]
    if comparison.reused_pairs < sum(length * (length - 1) // 2 for length in lengths):
        message = (
            "The earlier comparison's distances were computed again, as the selection, weights, "
            "pooled scale, order of columns or missing cells now differ."
        )
        outcome = replace(outcome, warnings=(*runs.warnings, Caveat("recomputed", message)))
    if comparison.cluster is None:
        return outcome
    return replace(outcome, timeline=joined_timeline(shown, comparison.cluster >= 0))


def _expanded(inputs: Sequence[str], context: Context) -> tuple[list[str], dict[int, Saved]]:
    """The datasets behind the inputs, and each finished comparison by its first run's number."""
    ids: list[str] = []
    finished = {}
    for id in inputs:
        if isinstance(found := context.open(id), Saved):
            if found.analysis != "mao":
                raise InputError(
                    "wrong_input", f"{id} is a {found.analysis} job, not a comparison."
                )
            finished[len(ids)] = found
            ids += _expanded(found.parameters["inputs"], context)[0]
        else:
            ids.append(id)
    return ids, finished


def _inherited(parameters: MaoParameters, finished: Sequence[Saved]) -> dict[str, Any]:
    """The earlier comparisons' settings, for those that this request leaves at their defaults."""
    inherited = {}
    for name, default in METRIC.items():
        if finished and getattr(parameters, name) == default:
            first, *others = (saved.parameters[name] for saved in finished)
            if any(other != first for other in others):
                raise InputError(
                    "different_settings", f"The earlier comparisons differ in {name}; set it here."
                )
            inherited[name] = first
    return inherited


def _same_metric(parameters: MaoParameters, saved: Saved, runs: Runs) -> bool:
    pooled_anew = parameters.standardize and len(runs.labels) > len(saved.values["labels"])
    # Weights, scales and the columns of runs without names all go by this order.
    ordered_anew = _order(saved.columns or runs.columns) not in ((), _order(runs.columns))
    settings = parameters.model_dump(mode="json")
    same = all(settings[name] == saved.parameters[name] for name in METRIC)
    return same and not pooled_anew and not ordered_anew


def _order(columns: Columns) -> tuple[str, ...]:
    return columns.grid.fields if columns.grid else columns.names


def _earlier(first: int, saved: Saved) -> Earlier:
    directed, floor = (np.array(saved.values[name], float) for name in ("directed", "noise_floor"))
    return Earlier(first, directed, floor, saved.values["fingerprints"])


def method(saved: Saved) -> str:
    values, parameters = saved.values, saved.parameters
    text = (
        f"{len(values['labels'])} runs with {sum(values['snapshots']):,} snapshots in all were "
        "compared by the metric for attractor overlap of Ishar and others: "
        "the mean weighted Euclidean distance from each snapshot to the nearest snapshot of the "
        "other run, averaged over both directions. A run's noise floor is the same mean within "
        "the run, over snapshots more than a tenth of its length apart. Runs were mapped to "
        f"{parameters['dimensions']} dimensions by classical scaling, with a stress of "
        f"{values['stress']:.2g}."
    )
    if not parameters["clusters"]:
        return text
    sampled = sum(values["snapshots"]) > RESTART_SAMPLE
    sample = f" on a random {RESTART_SAMPLE:,} of them, then iterated on all" if sampled else ""
    return (
        f"{text} The pooled snapshots were put into {parameters['clusters']} clusters by greedy "
        f"k-means++, as the best of {parameters['restarts']:,} restarts{sample} "
        f"(seed {parameters['seed']})."
    )


def memory(parameters: MaoParameters, sizes: Sequence[Size]) -> int:
    """A few numbers for each snapshot and column; `start` and `stop` may leave few rows."""
    rows = sum(size.rows for size in sizes)
    width = len(parameters.columns or ()) or max((size.width for size in sizes), default=0)
    cut = parameters.start is not None or parameters.stop is not None
    tabulated = parameters.clusters and width > WIDEST_ON_POINTS and not cut
    return 24 * (rows + width) + (12 * min(rows, RESTART_SAMPLE) ** 2 if tabulated else 0)


ANALYSIS = Analysis(
    name="mao",
    summary="Compare runs: which behave alike, and which states they share.",
    parameters=MaoParameters,
    result=Comparison,
    run=run,
    plots=PLOTS,
    method=method,
    memory=memory,
    example={"inputs": ["FIRST_DATASET_ID", "SECOND_DATASET_ID"], "start": 5, "clusters": 50},
)
