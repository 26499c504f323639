"""What a result's class says about its values."""

from dataclasses import dataclass
from functools import cache
from typing import get_args

from attractory.core.results import Part, Value
from attractory.formats.fields import exported_fields


@dataclass(frozen=True)
class ValueInfo:
    """`name` is the path within `values`, joined by dots. An estimate carries its own unit."""

    name: str
    dims: tuple[str, ...]
    unit: str
    description: str


def value_info(kind: type, time_unit: str, data_unit: str) -> list[ValueInfo]:
    return [
        ValueInfo(
            ".".join(path),
            about.dims,
            filled_unit(about.unit, time_unit, data_unit),
            about.description,
        )
        for path, about in described_values(kind).items()
    ]


@cache
def described_values(kind: type) -> dict[tuple[str, ...], Value]:
    """Each value's description by its path, through parts and nested records."""
    described: dict[tuple[str, ...], Value] = {}
    for name, hint, about in exported_fields(kind):
        if isinstance(about, Value):
            described[name,] = about
        if isinstance(about, Value | Part):
            for inner in (option for option in get_args(hint) or [hint] if type(option) is type):
                described |= {(name, *path): v for path, v in described_values(inner).items()}
    return described


def filled_unit(unit: str, time_unit: str, data_unit: str) -> str:
    """The unit with the dataset's own filled in, or nothing where those are unknown."""
    unknown = ("{data}" in unit and not data_unit) or ("{time}" in unit and not time_unit)
    return "" if unknown else unit.format(time=time_unit, data=data_unit)
