"""What a child can be asked to do. Each task imports what it alone needs."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from attractory.analyses.agreement import verdict
from attractory.analyses.catalog import analyses, plots_of
from attractory.analyses.parameters import checked
from attractory.analyses.perform import perform
from attractory.analyses.seam import Context, FinishedPoint
from attractory.core import progress
from attractory.core.results import Caveat
from attractory.formats.dataset import Attribute, Dataset
from attractory.formats.dataset_files import open_dataset
from attractory.formats.fields import as_json
from attractory.formats.options import ReadOptions
from attractory.formats.result_files import open_result, save_result
from attractory.formats.saved import Saved


def perform_task(name: str, arguments: dict[str, Any], locate: Callable[[str], Any]) -> Any:
    @cache
    def open_source(id: str) -> Dataset | Saved:
        place = locate(id)
        folder = Path(place["folder"])
        if "record" not in place:
            return open_dataset(
                folder, place["name"], [Attribute(**a) for a in place["attributes"]]
            )
        saved = open_result(place["record"], folder)
        return saved.part(place["part"]) if place["part"] else saved

    folder = Path(arguments.pop("folder"))
    return TASKS[name](Context(open_source, folder), **arguments)


def analyse(
    context: Context,
    analysis: str,
    parameters: dict[str, Any],
    points: list[dict[str, Any]],
    compare_with: str,
    out: str,
) -> dict[str, Any]:
    declared = analyses()[analysis]
    given = checked(declared.parameters, parameters)
    context = replace(context, points=[FinishedPoint(**point) for point in points])
    with progress.portion(0, 0.97):
        saved = perform(declared, given, context)
    inherited = [
        caveat
        for reference in given.references() * (not points)
        for caveat in _inherited(context.open(reference.id))
    ]
    saved = replace(saved, warnings=tuple(dict.fromkeys([*saved.warnings, *inherited])))
    progress.report(0.97, "saving")
    views = {"": saved} | {key: saved.part(key) for key in saved.parts}
    return {
        "record": save_result(saved, Path(out)),
        "views": {key: _view(held) for key, held in views.items() if held.analysis in analyses()},
        "verdict": verdict(context.result(compare_with), saved) if compare_with else "",
    }


def _inherited(source: Dataset | Saved) -> list[Caveat]:
    """What was doubtful about an input is doubtful about the result too."""
    origin = source.name if isinstance(source, Dataset) else f"the {source.analysis} input"
    return [Caveat(caveat.code, f"From {origin}: {caveat.message}") for caveat in source.warnings]


def _view(saved: Saved) -> dict[str, Any]:
    return {
        "analysis": saved.analysis,
        "values": saved.values,
        "arrays": as_json(saved.array_info),
        "figures": list(plots_of(saved)),
        "warnings": as_json(saved.warnings),
        "method": analyses()[saved.analysis].method(saved),
        "time_unit": saved.time_unit,
    }


def read(context: Context, path: str, name: str, options: dict[str, Any]) -> dict[str, Any]:
    from attractory.formats.ingest import ingest

    return ingest(Path(path), name, ReadOptions(**options), context.scratch).model_dump(mode="json")


def figure(context: Context, job: str, name: str, format: Any, out: str) -> None:
    from attractory.report.figures import render

    saved = context.result(job)
    Path(out).write_bytes(render(plots_of(saved)[name], saved, format))


def report(context: Context, result: dict[str, Any], out: str) -> None:
    from attractory.report.html import report_html

    Path(out).write_text(report_html(context.result(result["job"]), result), "utf-8")


def export(context: Context, result: dict[str, Any], format: str, out: str) -> None:
    from attractory.formats.exports.results import write_result

    saved = context.result(result["job"])
    write_result(saved, result, format, Path(out), analyses()[saved.analysis].result)


def array(
    context: Context, source: str, name: str, rows: list[int | None], format: str, out: str
) -> None:
    from attractory.formats.exports.arrays import write_array

    write_array(context.open(source), name, slice(*rows), format, Path(out))


TASKS: dict[str, Callable[..., Any]] = {
    task.__name__: task for task in (analyse, read, figure, report, export, array)
}
