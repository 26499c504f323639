"""The vocabulary of results.

A result is a frozen dataclass. Each field that users get is `Annotated` with `Value`, `Array` or
`Part`, so that one walker feeds every export; other fields stay in the library. A field named
`warnings` holds `Caveat`s. In a unit, `{time}` and `{data}` stand for the dataset's own units.
"""

from dataclasses import dataclass
from typing import Annotated


@dataclass(frozen=True)
class Value:
    """A field small enough for the result's JSON. An array here names its `dims`."""

    description: str
    unit: str = ""
    dims: tuple[str, ...] = ()


@dataclass(frozen=True)
class Array:
    """A field that is stored apart and fetched by name. The dimension `row` runs along time."""

    description: str
    dims: tuple[str, ...]
    unit: str = ""


@dataclass(frozen=True)
class Part:
    """A field that is itself a result. Its arrays' names get the `prefix`."""

    description: str
    prefix: str = ""


@dataclass(frozen=True)
class Caveat:
    """Something the user should know before trusting a number."""

    code: str
    message: str


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float
    unit: str


@dataclass(frozen=True)
class Mode:
    """A multiplier λ over a lag Δ, and its rate κ = Log λ / Δ as −Re κ and Im κ."""

    real: Annotated[float, Value("Re λ.")]
    imag: Annotated[float, Value("Im λ.")]
    decay_rate: Annotated[float, Value("−Re κ.", "1/{time}")]
    angular_frequency: Annotated[float, Value("Im κ.", "rad/{time}")]
