"""A result in words and tables. The report and the web page both show this."""

from dataclasses import dataclass
from typing import Any

from attractory.analyses.catalog import analyses
from attractory.formats.tables import Table, all_tables, key_tables, titled
from attractory.report.provenance import provenance_tables, repeating_request


@dataclass(frozen=True)
class Outline:
    """`captions` go by the figures' names."""

    title: str
    findings: list[str]
    warnings: list[str]
    key_tables: list[Table]
    all_tables: list[Table]
    captions: dict[str, str]
    method: str
    provenance: list[Table]
    request: str


def outline(result: dict[str, Any]) -> Outline:
    """`result` is the JSON of a job's result, or of one part's."""
    captions = {plot.name: plot.caption for plot in analyses()[result["analysis"]].plots}
    return Outline(
        title=titled(result["analysis"]),
        findings=result["values"].get("findings", []),
        warnings=[warning["message"] for warning in result["warnings"]],
        key_tables=key_tables(result),
        all_tables=all_tables(result),
        captions={name: captions[name] for name in result["figures"] if name in captions},
        method=result["method"],
        provenance=provenance_tables(result),
        request=repeating_request(result),
    )
