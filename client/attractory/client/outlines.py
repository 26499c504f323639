"""What is worth saying about a dataset, a job or a result, from its JSON."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from attractory.client.display import Section
from attractory.core.wording import label, listed
from attractory.formats.tables import HEADINGS, Table, brief_tables

type Json = dict[str, Any]

PREVIEW_COLUMNS = 6
TABLE_COLUMNS = 12
SWEEP_COLUMNS = 4
VERDICTS = {
    "identical": "The numbers are identical to those of {}.",
    "close": "The numbers match those of {} to a millionth of their scale.",
    "different": "The numbers differ from those of {}.",
}


def dataset_outline(dataset: Json) -> list[Section]:
    unit, grid = dataset["time_unit"], dataset["grid"]
    names = list(map(label, dataset["columns"], dataset["units"], strict=True))[: 3 if grid else 24]
    unnamed = dataset["width"] - len(names)
    span = f"{dataset['start']:.10g} to {dataset['stop']:.10g}"
    facts = {
        "ID": dataset["id"],
        "read as": dataset["format"],
        "size": f"{dataset['rows']:,} × {dataset['width']:,} (rows × columns)",
        "columns": ", ".join(names) + (f" and {unnamed:,} more" if unnamed else ""),
        "time": f"{span} in steps of {dataset['dt']:.6g} {unit}",
        "clock at time 0": dataset["clock_start"],
        "segments": f"{dataset['segments']:,}",
        "grid": grid
        and f"{', '.join(grid['fields'])} at {_shape(grid['shape'] or [grid['points']])} points",
        "weights": "yes" * dataset["has_weights"],
        "attributes": _attributes(dataset),
    }
    preview = [
        ["–" if cell is None else f"{cell:.6g}" for cell in row[:PREVIEW_COLUMNS]]
        for row in dataset["preview"]
    ]
    return [
        _facts(dataset["name"], facts),
        Section("First rows", rows=preview, headings=dataset["columns"][:PREVIEW_COLUMNS]),
        _warnings(dataset),
    ]


def job_outline(job: Json) -> list[Section]:
    facts = {
        "ID": job["id"],
        "status": _status(job),
        "error": job["error"],
        "user": job["user"],
        **{moment: _clock(job[moment]) for moment in ("created", "started", "finished")},
        "rerun": verdict(job),
    }
    return [_facts(f"{job['analysis']} of {job['name']}", facts)]


def verdict(job: Json) -> str:
    return VERDICTS.get(job["reproduced"], "").format(job["rerun_of"])


def result_outline(result: Json) -> list[Section]:
    """Findings come first, and doubts before the numbers that they are about."""
    provenance = result["provenance"]
    columns = SWEEP_COLUMNS if result["analysis"] == "sweep" else TABLE_COLUMNS
    facts = {
        "job": result["job"],
        "of": listed([source["name"] for source in provenance["inputs"]]),
        "reused from": provenance["reused_from"],
        "arrays": listed([info["name"] for info in result["arrays"]], most=12),
        "figures": ", ".join(result["figures"]),
    }
    return [
        Section("Findings", result["values"].get("findings", [])),
        _warnings(result),
        *(_narrowed(table, columns) for table in brief_tables(result)),
        _facts(result["analysis"], facts),
    ]


def datasets_table(datasets: Sequence[Json]) -> Section:
    rows = [
        (
            d["id"],
            _clock(d["created"]),
            d["user"],
            _shape([d["rows"], d["width"]]),
            d["name"],
            _attributes(d),
        )
        for d in datasets
    ]
    return Section(rows=rows, headings=("ID", "created", "user", "size", "name", "attributes"))


def jobs_table(jobs: Sequence[Json]) -> Section:
    rows = [
        (j["id"], _clock(j["created"]), j["user"], j["analysis"], _status(j), j["name"])
        for j in jobs
    ]
    return Section(rows=rows, headings=("ID", "created", "user", "analysis", "status", "of"))


def _narrowed(table: Table, columns: int) -> Section:
    """To fit a terminal: without the values' meanings, or with only the first `columns`."""
    title = table.title or "Key values"
    if table.headings == HEADINGS:
        return Section(title, rows=[row[:2] for row in table.rows], note=table.note)
    headings, *rows = (row[: columns + 1] for row in (table.headings, *table.rows))
    cut = " The report has more columns." * (len(headings) < len(table.headings))
    return Section(title, rows=rows, headings=headings, note=table.note + cut)


def _facts(title: str, facts: dict[str, Any]) -> Section:
    return Section(title, rows=[(name, text) for name, text in facts.items() if text])


def _warnings(holder: Json) -> Section:
    return Section("Warnings", [warning["message"] for warning in holder["warnings"]])


def _attributes(dataset: Json) -> str:
    return ", ".join(f"{entry['name']}={entry['value']}" for entry in dataset["attributes"])


def _status(job: Json) -> str:
    return f"running, {job['progress']:.0%}" if job["status"] == "running" else str(job["status"])


def _shape(sizes: Sequence[int]) -> str:
    return " × ".join(f"{size:,}" for size in sizes)


def _clock(timestamp: str) -> str:
    """In the reader's own time zone."""
    return timestamp and f"{datetime.fromisoformat(timestamp).astimezone():%Y-%m-%d %H:%M:%S}"
