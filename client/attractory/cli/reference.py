"""The analyses' reference page: `python -m attractory.cli.reference > docs/analyses.md`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, get_args

from attractory.analyses.catalog import analyses
from attractory.analyses.seam import Analysis
from attractory.analyses.selection import Selection
from attractory.cli.schemas import Field, fields_of
from attractory.core.results import Array, Part, Value
from attractory.formats.fields import exported_fields

INTRODUCTION = """\
# Analyses

<!-- Generated: python -m attractory.cli.reference > docs/analyses.md -->

Every analysis takes its parameters as a flat JSON body at `POST /v1/analyses/NAME`, as keywords of
`lab.run("NAME", …)`, and as flags of `attractory run NAME` (`delay_lag` is `--delay-lag`). A
parameter with no default is optional, and is chosen from the data where one is needed. The choice
is recorded in the result's provenance.

- An **estimate** has a `value`, the ends `low` and `high` of its 95% interval, and a `unit`.
- A **mode** has `real` and `imag`, which make up its multiplier λ over one lag, and a `decay_rate`
  and an `angular_frequency` per unit of time.
- A value that could not be estimated is null, and a warning says why. An array or a figure that
  does not apply is left out.
- In units, *time* and *data* stand for the dataset's own. A complex array comes as two, `_real` and
  `_imag`.
- The dimension `row` runs along the selected rows. A result of one record also has the arrays
  `time` and `segment` (the unbroken stretch that each row is in, or −1 for a missing row).
"""
SHARED = fields_of(Selection.model_json_schema())
KINDS = {"integer": "integer", "number": "number", "boolean": "true or false", "string": "text"}
RELATIONS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def reference() -> str:
    contents = [(f"[`{name}`](#{name})", a.summary) for name, a in analyses().items()]
    blocks = [
        INTRODUCTION.rstrip(),
        _table(("Analysis", "Purpose"), contents),
        "## Shared parameters",
        "These select and prepare the rows of a dataset.",
        _parameters(SHARED),
        *(block for analysis in analyses().values() for block in _section(analysis)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _section(analysis: Analysis[Any, Any]) -> Iterator[str]:
    fields = fields_of(analysis.parameters.model_json_schema())
    shared = [name for name in SHARED if fields.get(name) == SHARED[name]]
    yield f"## {analysis.name}"
    yield analysis.summary
    yield _parameters({name: field for name, field in fields.items() if name not in shared})
    yield f"[Shared parameters](#shared-parameters): {', '.join(f'`{n}`' for n in shared)}."
    outputs = list(_outputs(analysis.result, "", ""))
    yield _table(("Value", "Meaning"), [row for kind, row in outputs if kind is Value])
    yield _table(("Array", "Dimensions", "Meaning"), [r for kind, r in outputs if kind is Array])
    yield _table(("Figure", "Shows"), [(f"`{plot.name}`", plot.caption) for plot in analysis.plots])


def _parameters(fields: dict[str, Field]) -> str:
    def row(name: str, field: Field) -> tuple[str, ...]:
        default = "" if field["default"] in (None, {}) else f"`{json.dumps(field['default'])}`"
        default = "required" if field["is_required"] else default
        return f"`{name}`", _takes(field), default, field["description"]

    return _table(("Parameter", "Takes", "Default", "Meaning"), [row(*f) for f in fields.items()])


def _takes(field: Field) -> str:
    one = " or ".join(f"`{choice}`" for choice in field["choices"])
    if field["accepts"]:
        one = f"ID ({', '.join(field['accepts'])})"
    bounds = [
        f"{RELATIONS[bound]} {limit:,}"
        for bound, limit in field["bounds"].items()
        if limit < 2**31 - 1
    ]
    one = " ".join([one or KINDS.get(field["kind"], field["kind"]), ", ".join(bounds)]).strip()
    return f"list: {one}" if field["is_list"] else one


def _outputs(result: type, path: str, prefix: str) -> Iterator[tuple[type, tuple[str, ...]]]:
    """A row for each value and array. A part that is an analysis points to its own section."""
    served = {analysis.result: name for name, analysis in analyses().items()}
    for name, hint, about in exported_fields(result):
        meaning = about.description
        if unit := getattr(about, "unit", "").format(time="*time*", data="*data*"):
            meaning += f" Unit: {unit}."
        if isinstance(about, Array):
            yield Array, (f"`{prefix}{name}`", " × ".join(about.dims), meaning)
            continue
        inner = next((k for k in get_args(hint) or [hint] if type(k) is type), object)
        if inner in served and isinstance(about, Part):
            meaning += f" The values of [`{served[inner]}`](#{served[inner]})"
            meaning += f"; its arrays start with `{about.prefix}`." if about.prefix else "."
        elif inner.__name__ in ("Estimate", "Mode"):
            meaning += f" Type: {'list of ' * (... in get_args(hint))}{inner.__name__.lower()}."
        yield Value, (f"`{path}{name}`", meaning)
        if inner not in served:
            yield from _outputs(inner, f"{path}{name}.", prefix + getattr(about, "prefix", ""))


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"

    lines = list(map(line, rows))
    return "\n".join([line(headings), "|---" * len(headings) + "|", *lines]) if lines else ""


if __name__ == "__main__":
    print(reference(), end="")
