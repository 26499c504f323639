"""Runs an analysis and turns its outcome into the form that is kept."""

from collections.abc import Iterator
from typing import Any

from attractory.analyses.parameters import Parameters
from attractory.analyses.seam import Analysis, Context, Outcome
from attractory.core.blas import one_blas_thread
from attractory.core.results import Array
from attractory.formats.descriptions import filled_unit
from attractory.formats.fields import FoundArray, arrays_of, as_json, values_of, warnings_of
from attractory.formats.saved import ArrayInfo, PartIndex, Saved

TIME = Array("The time of each row.", ("row",), "{time}")
SEGMENT = Array("The unbroken stretch that each row is in; −1 for a missing row.", ("row",))


@one_blas_thread()
def perform[P: Parameters](analysis: Analysis[P, Any], parameters: P, context: Context) -> Saved:
    outcome = analysis.run(parameters, context)
    values = values_of(outcome.result)
    arrays = list(_arrays(outcome))
    if len({array.name for array in arrays}) < len(arrays):
        raise TypeError(f"Two arrays of {analysis.name} share a name; give a part a prefix.")
    warnings = [("", caveat) for caveat in outcome.warnings] + list(warnings_of(outcome.result))
    time_unit = outcome.timeline.unit if outcome.timeline else ""
    data_unit = outcome.columns.unit if outcome.columns else ""

    def describe(array: FoundArray) -> ArrayInfo:
        unit = filled_unit(array.about.unit, time_unit, data_unit)
        return ArrayInfo(
            array.name, array.data.shape, array.about.dims, unit, array.about.description
        )

    def index(part: str) -> PartIndex:
        return PartIndex(
            {array.name_in_part: array.name for array in arrays if array.part == part},
            tuple(caveat for owner, caveat in warnings if owner in ("", part)),
        )

    parts = [key for key in values if hasattr(getattr(outcome.result, key), "warnings")]
    return Saved(
        analysis=analysis.name,
        parameters=parameters.model_dump(mode="json") | as_json(dict(outcome.chosen)),
        values=values,
        arrays={array.name: array.data for array in arrays},
        array_info=tuple(map(describe, arrays)),
        warnings=tuple(dict.fromkeys(caveat for _, caveat in warnings)),
        dt=outcome.timeline.dt if outcome.timeline else 1.0,
        time_unit=time_unit,
        columns=outcome.columns,
        parts={key: index(key) for key in parts},
    )


def _arrays(outcome: Outcome[Any]) -> Iterator[FoundArray]:
    yield from arrays_of(outcome.result)
    if outcome.timeline:
        yield FoundArray("time", "", "time", TIME, outcome.timeline.time)
        yield FoundArray("segment", "", "segment", SEGMENT, outcome.timeline.segment)
