"""What all analyses' parameters have in common."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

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
        return [
            Reference(name, id, tuple(extra["x-accepts"]))  # type: ignore[arg-type]
            for name, field in type(self).model_fields.items()
            if isinstance(extra := field.json_schema_extra, dict) and "x-accepts" in extra
            for id in _listed(getattr(self, name) or ())
        ]
