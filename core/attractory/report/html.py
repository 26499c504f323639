"""A result as one HTML file, with its figures inside and no scripts."""

from base64 import b64encode
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from attractory.analyses.catalog import plots_of
from attractory.core.wording import listed
from attractory.formats.saved import Saved
from attractory.report.figures import render
from attractory.report.outline import outline

TEMPLATES = Environment(
    loader=PackageLoader("attractory.report", "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def report_html(saved: Saved, result_json: dict[str, Any]) -> str:
    provenance = result_json["provenance"]
    figures = [
        {"name": name, "caption": plot.caption, "svg": b64encode(render(plot, saved, "svg"))}
        for name, plot in plots_of(saved).items()
    ]
    return TEMPLATES.get_template("report.html").render(
        outline=outline(result_json),
        subject=listed(list(dict.fromkeys(source["name"] for source in provenance["inputs"]))),
        provenance=provenance,
        figures=figures,
    )
