"""What a result's class says about its values."""

from typing import get_args

from attractory.core.results import Part, Value
from attractory.formats.fields import exported_fields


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
