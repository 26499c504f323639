"""The analyses' parameters and the read options, as plain data.

Importing the analyses takes most of a second, so what they say is cached until their code changes.
"""

import json
import os
import zlib
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypedDict

type Json = dict[str, Any]

BOUNDS = ("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum")


class Field(TypedDict):
    """`kind` is a JSON type, or `any`; with `is_list` it is the items' type."""

    description: str
    kind: str
    is_list: bool
    choices: list[str]
    bounds: dict[str, float]
    default: Any
    is_required: bool
    is_advanced: bool
    accepts: list[str]


class Described(TypedDict):
    summary: str
    fields: dict[str, Field]


class Schemas(TypedDict):
    analyses: dict[str, Described]
    read_options: dict[str, Field]


@cache
def schemas() -> Schemas:
    from platformdirs import user_cache_path

    name = f"schemas-{zlib.crc32(os.fsencode(__file__)):08x}.json"
    file, stamp = user_cache_path("attractory", appauthor=False) / name, _stamp()
    with suppress(OSError, ValueError, KeyError):
        kept: dict[str, Schemas] = json.loads(file.read_bytes())
        return kept[stamp]
    found = _from_code()
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps({stamp: found}))
    return found


def fields_of(schema: Json) -> dict[str, Field]:
    """From a flat model's JSON Schema, with the inputs and the usual parameters first."""
    fields = {name: _field(name, schema) for name in schema["properties"]}
    order = sorted(fields, key=lambda n: (not fields[n]["is_required"], fields[n]["is_advanced"]))
    return {name: fields[name] for name in order}


def _field(name: str, schema: Json) -> Field:
    def resolved(part: Json) -> Json:
        if "$ref" in part:
            return resolved(schema["$defs"][part["$ref"].rpartition("/")[2]])
        options = [option for option in part.get("anyOf", ()) if option.get("type") != "null"]
        return resolved(options[0]) if len(options) == 1 else part

    about = schema["properties"][name]
    whole = resolved(about)
    item = resolved(whole["items"]) if "items" in whole else whole
    return Field(
        description=about.get("description", ""),
        kind=item.get("type", "any"),
        is_list="items" in whole,
        choices=item.get("enum", []),
        bounds={bound: item[bound] for bound in BOUNDS if bound in item},
        default=about.get("default"),
        is_required=name in schema.get("required", ()),
        is_advanced=about.get("x-advanced", False),
        accepts=about.get("x-accepts", []),
    )


def _from_code() -> Schemas:
    from attractory.analyses.catalog import analyses
    from attractory.formats.options import ReadOptions

    described = {
        name: Described(summary=a.summary, fields=fields_of(a.parameters.model_json_schema()))
        for name, a in analyses().items()
    }
    return Schemas(analyses=described, read_options=fields_of(ReadOptions.model_json_schema()))


def _stamp() -> str:
    """Changes with any source file that a parameter can come from."""
    spec = find_spec("attractory.analyses")
    assert spec and spec.origin
    files = [__file__]
    for folder, inner, names in Path(spec.origin).parents[1].walk():
        inner[:] = [name for name in inner if name != "__pycache__"]
        files += [f"{folder}/{name}" for name in names if name.endswith(".py")]
    states = [(state.st_mtime_ns, state.st_size) for state in map(os.stat, sorted(files))]
    return str(hash(tuple(states)))
