"""What an analysis declares. Its route, schema, flags, form and figures all come from this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from attractory.analyses.parameters import Parameters
from attractory.core.errors import InputError
from attractory.core.results import Caveat
from attractory.core.timeline import Timeline
from attractory.formats.dataset import Attribute, Columns, Dataset
from attractory.formats.saved import Saved

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Point:
    """A job that is to run for another, at the place `x` on that one's axis."""

    x: float | str
    analysis: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class FinishedPoint:
    x: float | str
    job: str
    values: dict[str, Any] | None
    error: str
    time_unit: str = ""


@dataclass(frozen=True)
class Context:
    """A run's view of the world: what its IDs stand for, and a folder for large temporary files.

    `open` also reaches the inputs of inputs, through a saved result's `parameters`.
    """

    open: Callable[[str], Dataset | Saved]
    scratch: Path
    points: Sequence[FinishedPoint] = ()

    def dataset(self, id: str) -> Dataset:
        if isinstance(found := self.open(id), Dataset):
            return found
        raise InputError("wrong_input", f"{id} is a job, where a dataset is needed.")

    def result(self, id: str) -> Saved:
        if isinstance(found := self.open(id), Saved):
            return found
        raise InputError("wrong_input", f"{id} is a dataset, where a job is needed.")


@dataclass(frozen=True)
class Outcome[R]:
    """A result, with what the record needs beside it.

    `chosen` holds the parameters that were picked from the data; a request that gives them must
    yield the same numbers. The `timeline` becomes the arrays `time` and `segment`.
    """

    result: R
    chosen: Mapping[str, Any] = field(default_factory=dict)
    timeline: Timeline | None = None
    columns: Columns | None = None
    warnings: tuple[Caveat, ...] = ()


@dataclass(frozen=True)
class Plot:
    """A figure, drawn on demand from the saved result, and offered `when` it has something."""

    name: str
    caption: str
    draw: Callable[[Figure, Saved], None]
    when: Callable[[Saved], bool] = lambda _: True

    def of_part(self, key: str, prefix: str = "") -> Self:
        """The same figure, for a result that holds this plot's result as a part."""
        return replace(
            self,
            name=prefix + self.name,
            draw=lambda figure, whole: self.draw(figure, whole.part(key)),
            when=lambda whole: key in whole.parts and self.when(whole.part(key)),
        )


@dataclass(frozen=True)
class Size:
    """The rows and width of the dataset behind an input."""

    rows: int
    width: int


@dataclass(frozen=True)
class Analysis[P: Parameters, R]:
    """Each module of this package that sets `ANALYSIS` to one of these is served.

    `method` writes a paragraph for a paper's methods, with the parameters really used. `memory`
    estimates the bytes that a run allocates, from its inputs' sizes; it should err low, as a job
    is refused on it. `example` is a request for the API's documentation. An analysis with
    `points` fans out: given its datasets' attributes, that names the jobs which end before `run`.
    """

    name: str
    summary: str
    parameters: type[P]
    result: type[R]
    run: Callable[[P, Context], Outcome[R]]
    plots: tuple[Plot, ...]
    method: Callable[[Saved], str]
    memory: Callable[[P, Sequence[Size]], int]
    example: Mapping[str, Any]
    points: Callable[[P, Mapping[str, Sequence[Attribute]]], list[Point]] | None = None
