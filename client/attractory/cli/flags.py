"""Flags made from schemas."""

import csv
import json
from collections.abc import Container, Sequence
from typing import Any

import click

from attractory.cli.schemas import Field, schemas

READ = "read_"
USUAL, RARE, READING = "Parameters", "Rarely needed", "How input files are read"
METAVARS = {"integer": "N", "number": "X", "object": "NAME=VALUE", "any": "VALUE"}


class Flag(click.Option):
    """An option that the help lists under a heading of its own."""

    heading = ""


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {USUAL: [], "Options": [], RARE: [], READING: []}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                groups[getattr(option, "heading", "Options")].append(record)
        for heading, records in groups.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)


class ReadingCommand(Command):
    """A command with the read options, which are looked up only when it is called."""

    def make_context(self, *arguments: Any, **settings: Any) -> click.Context:
        if not any(option.name == "attributes" for option in self.params):
            self.params += read_flags(taken={option.name for option in self.params})
        return super().make_context(*arguments, **settings)


def read_flags(taken: Container[str | None]) -> list[Flag]:
    """A name that the analysis has `taken`, such as `weights`, becomes `--read-weights`."""
    flags = [
        flag(READ * (name in taken) + name, field, READING, READ + name)
        for name, field in schemas()["read_options"].items()
    ]
    attribute = Flag(
        ["--attribute", "attributes"],
        multiple=True,
        metavar="NAME=VALUE",
        help="A label, such as drag=3.17. Give a name once for all files, or once for each.",
    )
    attribute.heading = READING
    return [*flags, attribute]


def read_options(given: dict[str, Any]) -> dict[str, Any]:
    """Takes the read options out of a command's arguments."""
    found = {name: given.pop(READ + name) for name in schemas()["read_options"]}
    return {name: value for name, value in found.items() if value is not None}


def attributes_of_files(pairs: Sequence[str], files: int) -> list[dict[str, str]]:
    values: dict[str, list[str]] = {}
    for pair in pairs:
        name, is_pair, value = map(str.strip, pair.partition("="))
        if not (name and is_pair):
            raise click.UsageError(f"Write --attribute as NAME=VALUE, not {pair!r}.")
        values.setdefault(name, []).append(value)
    for name, given in values.items():
        if len(given) not in (1, files):
            raise click.UsageError(
                f"The attribute {name!r} is given {len(given)} times for {files} file(s); give it "
                "once for all, or once for each."
            )
    return [{name: given[n % len(given)] for name, given in values.items()} for n in range(files)]


def flag(name: str, field: Field, heading: str, key: str = "") -> Flag:
    """Its value is None unless it is given, so that the server alone holds the defaults."""
    long, default = name.replace("_", "-"), field["default"]
    settings: dict[str, Any] = {"default": None}
    if field["kind"] == "boolean":
        long = f"{long}/--no-{long}"
        default = default if default is None else ("yes" if default else "no")
    else:
        metavar = "|".join(field["choices"]) or METAVARS.get(field["kind"], "TEXT")
        if field["accepts"]:
            metavar = "FILE|ID" if "dataset" in field["accepts"] else "JOB"
        settings = {
            "multiple": True,
            "required": field["is_required"],
            "metavar": metavar + ",…" * (field["is_list"] and not field["accepts"]),
            "callback": lambda ctx, option, texts: _parsed(field, texts, option, ctx),
        }
    shown = "" if default in (None, [], {}) else f"  [default: {default}]"
    made = Flag([f"--{long}", key or name], help=field["description"] + shown, **settings)
    made.heading = heading
    return made


def _parsed(field: Field, texts: Sequence[str], option: click.Parameter, ctx: click.Context) -> Any:
    if not texts:
        return None
    if field["kind"] == "object":
        return {name: value for text in texts for name, value in _pairs(text).items()}
    if field["is_list"] and not field["accepts"]:
        texts = [item for text in texts for item in _items(text)]
    values = [_type(field).convert(text, option, ctx) for text in texts]
    return values if field["is_list"] else values[-1]


def _type(field: Field) -> click.ParamType[Any]:
    if field["choices"]:
        return click.Choice(field["choices"])
    if field["kind"] not in ("integer", "number"):
        return click.types.FuncParamType(_guessed if field["kind"] == "any" else str)
    bounds: dict[str, Any] = field["bounds"]
    return (click.IntRange if field["kind"] == "integer" else click.FloatRange)(
        bounds.get("minimum", bounds.get("exclusiveMinimum")),
        bounds.get("maximum", bounds.get("exclusiveMaximum")),
        min_open="exclusiveMinimum" in bounds,
        max_open="exclusiveMaximum" in bounds,
    )


def _items(text: str) -> list[str]:
    """Split at commas; an item that holds one goes in double quotes."""
    return [item for row in csv.reader(text.splitlines(), skipinitialspace=True) for item in row]


def _pairs(text: str) -> dict[str, Any]:
    if isinstance(whole := _guessed(text), dict):
        return whole
    name, is_pair, value = text.partition("=")
    if not is_pair:
        raise click.BadParameter(f"write NAME=VALUE or a JSON object, not {text!r}.")
    items = [_guessed(item) for item in _items(value)]
    is_one = len(items) < 2 or value.startswith("[")
    return {name.strip().replace("-", "_"): _guessed(value) if is_one else items}


def _guessed(text: str) -> Any:
    """A number or a truth value where the text is one."""
    for parse in (json.loads, float):
        try:
            return parse(text)
        except ValueError, RecursionError:
            continue
    return text
