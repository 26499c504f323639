"""What a child can be asked to do. Each task imports what it alone needs."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from attractory.analyses.agreement import verdict
from attractory.analyses.catalog import analyses, plots_of
from attractory.analyses.parameters import Reference, checked
from attractory.analyses.perform import perform
from attractory.analyses.seam import Context, FinishedPoint
from attractory.core import progress
from attractory.core.results import Caveat
from attractory.core.wording import listed
from attractory.formats.dataset import Attribute, Dataset
from attractory.formats.dataset_files import open_dataset
from attractory.formats.descriptions import value_info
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
    finished = [
        FinishedPoint(p["x"], p["job"], p["values"], p["error"], p["time_unit"]) for p in points
    ]
    # All is opened before the work, so that a deletion meanwhile cannot waste it.
    original = context.result(compare_with) if compare_with else None
    inherited = list(_of_points(points) if points else _of_inputs(given.references(), context))
    with progress.portion(0, 0.97):
        saved = _warned(perform(declared, given, replace(context, points=finished)), inherited)
    progress.report(0.97, "saving")
    views = {"": saved} | {key: saved.part(key) for key in saved.parts}
    return {
        "record": save_result(saved, Path(out)),
        "views": {key: _view(held) for key, held in views.items() if held.analysis in analyses()},
        "verdict": verdict(original, saved) if original else "",
    }


def _warned(saved: Saved, inherited: list[Caveat]) -> Saved:
    """What was doubtful about an input is doubtful about the result, and about each part."""

    def extended(own: tuple[Caveat, ...]) -> tuple[Caveat, ...]:
        return tuple(dict.fromkeys([*own, *inherited]))

    parts = {key: replace(p, warnings=extended(p.warnings)) for key, p in saved.parts.items()}
    return replace(saved, warnings=extended(saved.warnings), parts=parts)


def _of_inputs(references: list[Reference], context: Context) -> Iterator[Caveat]:
    for reference in references:
        if isinstance(source := context.open(reference.id), Saved):
            origin = f"the {source.analysis} {reference.parameter.replace('inputs', 'input')}"
        else:
            # The result of one dataset is reused for the same bytes under any name.
            origin = "the dataset" if reference.parameter == "input" else source.name
        for caveat in source.warnings:
            yield Caveat(caveat.code, f"From {origin}: {caveat.message}")


def _of_points(points: list[dict[str, Any]]) -> Iterator[Caveat]:
    """One of each kind, as a sweep may have thousands."""
    if len(units := sorted({point["time_unit"] for point in points} - {""})) > 1:
        yield Caveat(
            "mixed_time_units",
            f"The points count time in different units ({listed(units)}), so their periods and "
            "rates cannot be compared; upload the datasets with one unit.",
        )
    by_code: dict[str, dict[str, str]] = {}
    for point in points:
        place = x if isinstance(x := point["x"], str) else f"{x:.12g}"
        for warning in point["warnings"]:
            by_code.setdefault(warning["code"], {}).setdefault(place, warning["message"])
    for code, messages in by_code.items():
        first, *others = messages
        also = f" (and likewise at {listed(others)})" if others else ""
        yield Caveat(code, f"From the point at {first}{also}: {messages[first]}")


def _view(saved: Saved) -> dict[str, Any]:
    analysis = analyses()[saved.analysis]
    return {
        "analysis": saved.analysis,
        "values": saved.values,
        "value_info": as_json(value_info(analysis.result, saved.time_unit, saved.data_unit)),
        "arrays": as_json(saved.array_info),
        "figures": list(plots_of(saved)),
        "warnings": as_json(saved.warnings),
        "method": analysis.method(saved),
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
