"""What all analyses' parameters have in common."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from attractory.core.errors import InputError

MOST_ITEMS = 10_000
MOST_ROWS = 2**31 - 1


def _listed(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


# MATLAB cannot tell one item from a list of one.
type Many[T] = Annotated[tuple[T, ...], Field(max_length=MOST_ITEMS), BeforeValidator(_listed)]
type Text = Annotated[str, Field(min_length=1, max_length=500, pattern=r"^[^\x00]*$")]


def option(description: str, default: Any = None, *, advanced: bool = False, **bounds: Any) -> Any:
    """A parameter. Forms fold the `advanced` ones away; `...` as the default makes it required."""
    extra: dict[str, Any] = {"x-advanced": advanced}
    return Field(default, description=description, json_schema_extra=extra, **bounds)


def source(description: str, *accepts: str, default: Any = ..., **bounds: Any) -> Any:
    """A parameter that holds IDs: of a `dataset`, or of a job of an analysis that it `accepts`."""
    extra: dict[str, Any] = {"x-accepts": list(accepts), "x-advanced": default is not ...}
    return Field(default, description=description, json_schema_extra=extra, **bounds)


@dataclass(frozen=True)
class Reference:
    parameter: str
    id: str
    accepts: tuple[str, ...]


class Parameters(BaseModel):
    """Flat and frozen. A parameter left out, null or `[]` is chosen from the data."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    seed: int = option("Seed of every random choice.", 0, advanced=True, ge=0, le=2**32 - 1)

    @model_validator(mode="before")
    @classmethod
    def _drop_unset(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {
            name: value
            for name, value in given.items()
            if name not in cls.model_fields or not (value is None or value in ([], ()))
        }

    def references(self) -> list[Reference]:
        """Every dataset and job that the run may open."""
        return self.references_in(dict(self))

    @classmethod
    def references_in(cls, given: Mapping[str, Any]) -> list[Reference]:
        return [
            Reference(name, str(id), tuple(extra["x-accepts"]))  # type: ignore[arg-type]
            for name, field in cls.model_fields.items()
            if isinstance(extra := field.json_schema_extra, dict) and "x-accepts" in extra
            for id in _listed(given.get(name) or ())
        ]


def checked[M: BaseModel](model: type[M], given: Mapping[str, Any]) -> M:
    try:
        return model.model_validate(dict(given))
    except ValidationError as error:
        raise InputError("bad_parameter", explained(error.errors())) from None


def explained(errors: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's complaints as one sentence, with the first for each parameter."""
    found: dict[str, str] = {}
    for error in errors:
        name = str(error["loc"][0])[:80] if error["loc"] else ""
        message = error["msg"].removeprefix("Value error, ").rstrip(".")
        if error["type"] == "missing":
            found.setdefault(name, f"{name} is required")
        elif error["type"] == "extra_forbidden":
            found.setdefault(name, f"{name} is not a known parameter, so check its spelling")
        else:
            found.setdefault(
                name, f"{name}: {message[0].lower()}{message[1:]}" if name else message
            )
    return "; ".join(list(found.values())[:5]) + "."
