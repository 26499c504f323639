"""Where a result came from, as tables of text, and the request that repeats it."""

import json
import shlex
from collections.abc import Iterator
from typing import Any

from attractory.analyses.catalog import analyses
from attractory.formats.fields import exported_fields
from attractory.formats.tables import Table


def provenance_tables(result: dict[str, Any]) -> list[Table]:
    record = result["provenance"]
    facts = {
        "Job": result["job"],
        "User": record["user"],
        "Started": record["started"],
        "Finished": record["finished"],
        "Worker": record["worker"],
        "Numbers reused from": record["reused_from"],
        "Rerun of": record["rerun_of"],
        "Versions": ", ".join(" ".join(pair) for pair in record["versions"].items()),
    }
    parameters = [(name, _json(value)) for name, value in _given(record["parameters"]).items()]
    return [
        Table("Run", (), [fact for fact in facts.items() if fact[1]]),
        Table("Inputs", ("Input", "ID", "Identity"), list(dict.fromkeys(_inputs(record)))),
        Table("Parameters", (), parameters, "With every automatic choice filled in."),
    ]


def repeating_request(result: dict[str, Any]) -> str:
    """A shell command. It is safe to share, as variables stand for the server and the token."""
    body = _json(_given(result["provenance"]["parameters"]))
    return (
        f'curl "$ATTRACTORY_URL/v1/analyses/{whole_analysis(result)}?reuse=false" \\\n'
        '  --header "Authorization: Bearer $ATTRACTORY_TOKEN" \\\n'
        '  --header "Content-Type: application/json" \\\n'
        f"  --data-raw {shlex.quote(body)}"
    )


def whole_analysis(result: dict[str, Any]) -> str:
    """The analysis that was asked for: for `<job>.<part>`, the one that has such a part."""
    if not (part := result["job"].partition(".")[2]):
        return str(result["analysis"])
    return next(
        analysis.name
        for analysis in analyses().values()
        if any(name == part for name, *_ in exported_fields(analysis.result))
    )


def _inputs(record: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    """Back to the datasets, through every job on the way."""
    for source in record["inputs"]:
        if earlier := source["provenance"]:
            name = f"{source['analysis']} of {source['name']}"
            yield name, source["id"], _json(_given(earlier["parameters"]))
            yield from _inputs(earlier)
        else:
            options = f" with {_json(source['options'])}" if source["options"] else ""
            identity = f"SHA-256 {source['sha256']}, reader {source['reader_version']}{options}"
            yield source["name"], source["id"], identity


def _given(parameters: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in parameters.items() if value is not None}


def _json(plain: Any) -> str:
    return json.dumps(plain, ensure_ascii=False)
