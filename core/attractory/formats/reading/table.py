"""A table of columns, of which one may be time and some may be counters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from attractory.core.errors import InputError
from attractory.formats.reading.matrix import Matrix
from attractory.formats.reading.names import (
    TimeHint,
    distinct,
    listed,
    position,
    split_unit,
    time_hint,
)
from attractory.formats.reading.recording import Times


@dataclass(frozen=True)
class Table:
    """Numeric columns, with `names` and `units` if the file has them.

    `times` is time that the file keeps apart from the columns. `clocks` are its columns of dates,
    by name, parsed only if they are needed. `numbers` counts from 1 where each column of `values`
    is in the file. `is_array` marks a matrix saved by a program, whose columns are seldom time.
    """

    values: Matrix
    names: Sequence[str] = ()
    units: Sequence[str] = ()
    times: Times | None = None
    clocks: dict[str, Callable[[], Times | None]] = field(default_factory=dict)
    numbers: Sequence[int] = ()
    is_array: bool = False

    @property
    def has_time(self) -> bool:
        return bool(self.clocks) or any(time_hint(name) >= TimeHint.LIKELY for name in self.names)

    def number(self, column: int) -> int:
        return self.numbers[column] if self.numbers else column + 1

    def name(self, column: int) -> str:
        return (self.names[column] if self.names else "") or f"column_{self.number(column)}"

    def unit(self, column: int) -> str:
        return (self.units[column] if self.units else "") or split_unit(self.name(column))[1]

    def find(self, wanted: str, option: str) -> int:
        names = [self.name(n) for n in range(self.values.width)]
        found = position(wanted, distinct(names))
        if found is None and wanted.isdecimal():
            found = next((n for n in range(len(names)) if self.number(n) == int(wanted)), None)
        if found is None:
            raise InputError(
                "unknown_column",
                f"There is no column of numbers called {wanted}; set {option} to one of "
                f"{listed([*self.clocks, *names], 30)}.",
            )
        return found
