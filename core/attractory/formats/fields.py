"""The one walker over result dataclasses: their values, arrays, warnings and schema."""

import dataclasses
import math
from collections.abc import Iterator
from functools import cache, reduce
from operator import or_
from types import NoneType
from typing import Annotated, Any, TypeAliasType, Union, get_args, get_origin, get_type_hints

import numpy as np
from pydantic import BaseModel, Field, create_model

from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.results import Array, Caveat, Part, Value

ITEM_TYPES: dict[Any, type] = {Floats: float, Ints: int, Bools: bool}


@dataclasses.dataclass(frozen=True)
class FoundArray:
    """An array's name in the whole result, the top-level part that holds it, and its name there."""

    name: str
    part: str
    name_in_part: str
    about: Array
    data: np.ndarray


def exported_fields(kind: type) -> tuple[tuple[str, Any, Value | Array | Part], ...]:
    """The name, type and description of each field that users get."""
    return tuple(
        (name, get_args(hint)[0], get_args(hint)[1])
        for name, hint in get_type_hints(kind, include_extras=True).items()
        if get_origin(hint) is Annotated
    )


def values_of(result: object) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, _, about in exported_fields(type(result)):
        held = getattr(result, name)
        if isinstance(about, Value):
            values[name] = as_json(held)
        elif isinstance(about, Part):
            values[name] = None if held is None else values_of(held)
    return values


def arrays_of(result: object) -> Iterator[FoundArray]:
    """Every array that is there. A complex one becomes two, `_real` and `_imag`."""
    for name, _, about in exported_fields(type(result)):
        held = getattr(result, name)
        if held is None:
            continue
        if isinstance(about, Part):
            for inner in arrays_of(held):
                yield FoundArray(
                    about.prefix + inner.name, name, inner.name, inner.about, inner.data
                )
        elif isinstance(about, Array):
            is_complex = np.iscomplexobj(held)
            pieces = {"_real": held.real, "_imag": held.imag} if is_complex else {"": held}
            for suffix, data in pieces.items():
                yield FoundArray(name + suffix, "", name + suffix, about, data)


def warnings_of(result: object) -> Iterator[tuple[str, Caveat]]:
    """Every warning, with the top-level part that raised it."""
    yield from (("", caveat) for caveat in getattr(result, "warnings", ()))
    for name, _, about in exported_fields(type(result)):
        if isinstance(about, Part) and (held := getattr(result, name)) is not None:
            yield from ((name, caveat) for _, caveat in warnings_of(held))


def as_json(held: Any) -> Any:
    """Plain JSON data, in which a number that is not finite is null."""
    match held:
        case np.ndarray() | np.generic():
            return as_json(held.tolist())
        case float():
            return held if math.isfinite(held) else None
        case list() | tuple():
            return [as_json(item) for item in held]
        case dict():
            return {key: as_json(item) for key, item in held.items()}
        case _ if dataclasses.is_dataclass(held):
            return as_json(vars(held))
    return held


@cache
def values_model(kind: type) -> type[BaseModel]:
    """The schema of `values_of` a result of this kind, or of `as_json` a plain record."""
    described = exported_fields(kind)
    fields: dict[str, Any] = {
        name: (_json_type(hint, getattr(about, "dims", ())), Field(description=about.description))
        for name, hint, about in described
        if not isinstance(about, Array)
    }
    if not described:
        fields = {name: (_json_type(hint, ()), ...) for name, hint in get_type_hints(kind).items()}
    return create_model(f"{kind.__name__}Values" if described else kind.__name__, **fields)


def _json_type(hint: Any, dims: tuple[str, ...]) -> Any:
    if hint in ITEM_TYPES:
        nested = _json_type(ITEM_TYPES[hint], ())
        for _ in dims:
            nested = list[nested]  # type: ignore[valid-type]
        return nested
    if isinstance(hint, TypeAliasType):
        return _json_type(hint.__value__, dims)
    if hint is float:
        return float | None
    if get_origin(hint) is Union:
        return reduce(or_, (_json_type(option, dims) for option in get_args(hint)))
    if get_origin(hint) is tuple:
        return list[_json_type(get_args(hint)[0], ())]  # type: ignore[misc]
    if hint is not NoneType and isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return values_model(hint)
    return hint
