"""From a table to a recording: which column is time, which are counters, which are channels."""

from dataclasses import replace

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.errors import InputError
from attractory.core.timeline import typical_step
from attractory.formats.dataset import Columns
from attractory.formats.options import NO_TIME
from attractory.formats.reading import trends
from attractory.formats.reading.calendars import calendar_columns, numeric_times
from attractory.formats.reading.names import (
    TimeHint,
    distinct,
    is_counter_name,
    is_index_name,
    listed,
    position,
    tidy,
    time_hint,
)
from attractory.formats.reading.orientation import check_upright
from attractory.formats.reading.recording import COUNTED, Recording, Times
from attractory.formats.reading.source import Source
from attractory.formats.reading.table import Table

SAMPLE_ROWS = 20_000
SAMPLE_CELLS = 2**22
# Where time is known, only counters remain to be found.
COUNTER_ROWS = 100


def record_table(table: Table, source: Source) -> Recording:
    options = source.options
    if options.weights:
        raise InputError(
            "bad_option",
            "A table has no variable of weights; upload the weights as a file of their own.",
        )
    if options.time_axis:
        raise InputError("bad_option", "This table's rows are its times; leave time_axis out.")
    chosen = list(dict.fromkeys(table.find(name, "variable") for name in options.variable))
    times, spent = _Search(table, chosen, source).run()
    if times is None and options.time_axis is None and not options.time:
        check_upright(table, source)
    width = table.values.width
    kept = chosen or np.setdiff1d(np.arange(width), spent, assume_unique=True)
    if not len(kept):
        raise InputError(
            "no_channels",
            f"{source.name} holds no numbers besides time; set time=none to read that as data.",
        )
    values = table.values.pick(kept) if chosen or spent else table.values
    if not table.names and not chosen:
        units = tuple(table.units[n] for n in kept) if table.units else ()
        return Recording(values, Columns(len(kept), (), units), times)
    units = tuple(tidy(table.unit(n)) for n in kept)
    names = distinct(table.name(n) for n in kept)
    return Recording(values, Columns(len(kept), names, units if any(units) else ()), times)


class _Search:
    """Looks at the first rows of the columns that their name or place makes candidates."""

    def __init__(self, table: Table, channels: list[int], source: Source) -> None:
        self.table, self.source = table, source
        width = table.values.width
        self.hints = {
            n: hint
            for n, name in enumerate(table.names)
            if (hint := time_hint(name, table.unit(n)))
        }
        counters = {n for n, name in enumerate(table.names) if is_counter_name(name)}
        cells = min(SAMPLE_CELLS, COUNTER_ROWS * width) if table.times else SAMPLE_CELLS
        rows = max(min(SAMPLE_ROWS, cells // width), 4)
        self.head = table.values.head(rows).load()
        if table.names:
            counters |= {n for n in trends.counting_columns(self.head) if not table.unit(n)}
        candidates = sorted(({0, 1, width - 1, *self.hints, *counters} - {width}) - set(channels))
        alone = width == 1 and not table.clocks and not table.times
        self.samples = {} if alone else {n: trends.known(self.head[:, n]) for n in candidates}
        self.named_counters = counters

    def run(self) -> tuple[Times | None, list[int]]:
        """The times, and the columns that are not channels."""
        table, wanted = self.table, self.source.options.time
        if wanted and wanted.lower() == NO_TIME:
            self.source.skipped("skipped_columns", "dates", table.clocks)
            return None, []
        times, spent = self._asked_for(wanted) if wanted else self._stated()
        if times is None:
            # A data frame with no names is saved under the numbers of its columns.
            is_named = table.names and (table.is_array or table.names[0] != "0")
            times, spent = self._from_index() if is_named else self._guessed()
        counters = [n for n in self.samples if n not in spent and self._is_counter(n, bool(times))]
        if len(spent) + len(counters) == table.values.width:
            counters = [n for n in counters if n in self.named_counters][: table.values.width - 1]
        self.source.skipped("counters", "as counters", map(table.name, counters))
        if times is None and counters:
            times = self._counted(counters[0])
        if times is None or times.unit == COUNTED:
            self._warn_if_like_time(counters)
        return times, spent + counters

    def _asked_for(self, wanted: str) -> tuple[Times | None, list[int]]:
        table = self.table
        clocks = list(table.clocks)
        if (clock := position(wanted, clocks)) is not None:
            return table.clocks[clocks[clock]](), self._other_times(-1)
        column = table.find(wanted, "time")
        return self._times_in(column), [column, *self._other_times(column)]

    def _stated(self) -> tuple[Times | None, list[int]]:
        """Time that the file names as such."""
        table = self.table
        if table.times:
            return table.times, self._other_times(-1)
        if calendar := calendar_columns(table, self.head, self.source):
            return calendar
        named = [n for n in self.hints if n in self.samples and self._passes_for_time(n)]
        best = max((self.hints[n] for n in named), default=TimeHint.NONE)
        if best < TimeHint.LIKELY:
            for name, parse in table.clocks.items():
                if times := parse():
                    others = (other for other in table.clocks if table.clocks[other] is not parse)
                    self.source.skipped("skipped_columns", f"dates besides {name}", others)
                    return times, self._other_times(-1)
        if not named:
            return None, []
        first, *rivals = (n for n in named if self.hints[n] == best)
        if not all(trends.in_step(self.head[:, first], self.head[:, n]) for n in rivals):
            raise InputError(
                "ambiguous_time",
                f"The columns {listed(distinct(map(table.name, [first, *rivals])))} could each be "
                "time, and they disagree; set time to one, and variable to its channels.",
            )
        self.source.skipped(
            "skipped_columns", f"dates, as {table.name(first)} is time", table.clocks
        )
        if best == TimeHint.POSSIBLE:
            self._warn_of_guess(first)
        return self._times_in(first), [first, *self._other_times(first)]

    def _passes_for_time(self, column: int) -> bool:
        sample, hint = self.samples[column], self.hints[column]
        if hint == TimeHint.PLAIN:
            return len(self.head) == 1 or trends.varies(sample) or not self.table.clocks
        if hint == TimeHint.LIKELY:
            # Beside a clock, a t that merely drifts one way is a temperature.
            return trends.runs_one_way(sample) and (not self.table.clocks or trends.is_even(sample))
        if column == 0 and not _may_be_temperature(self.table.name(0)):
            return trends.advances(sample) or trends.wraps_evenly(sample)
        return trends.is_even(sample)

    def _other_times(self, used: int) -> list[int]:
        others = [
            n
            for n, hint in self.hints.items()
            if n != used
            and n in self.samples
            and (hint == TimeHint.PLAIN or trends.advances(self.samples[n]))
            and not _may_be_temperature(self.table.name(n))
            and (self.table.name(n) != "t" or trends.is_even(self.samples[n]))
        ]
        self.source.skipped("skipped_columns", "further times", map(self.table.name, others))
        return others

    def _from_index(self) -> tuple[Times | None, list[int]]:
        """A data frame's index is time if it rises and does not merely count."""
        for column, sample in self.samples.items():
            is_index = is_index_name(self.table.names[column])
            if is_index and trends.advances(sample) and not trends.is_whole(sample):
                self._warn_of_guess(column)
                return self._times_in(column), [column]
        return None, []

    def _guessed(self) -> tuple[Times | None, list[int]]:
        """Time in a table with no names: a column that rises evenly, and does not merely count."""
        even = [n for n, sample in self.samples.items() if trends.is_even(sample)]
        if len(even) == len(self.samples) and self._all_even():
            return None, []
        dt = self.source.options.dt
        even = [n for n in even if not trends.counts_by_one(self.samples[n])]
        if dt:
            even = [n for n in even if abs(typical_step(np.diff(self.samples[n])) / dt - 1) < 0.05]
        fractional = [n for n in even if not trends.is_whole(self.samples[n])]
        if found := fractional or [n for n in even if n == 0]:
            self._warn_of_guess(found[0])
            return self._times_in(found[0]), found[:1]
        if not dt and not self.table.is_array and (doubtful := self._rising_unevenly()):
            number = self.table.number(doubtful[0])
            raise InputError(
                "ambiguous_time",
                f"Column {number} has no name and rises unevenly, as both time and an angle can; "
                f"set time={number} if it is time, or time=none if it is data.",
            )
        return None, []

    def _all_even(self) -> bool:
        return all(trends.is_even(trends.known(column)) for column in self.head.T[:50])

    def _rising_unevenly(self) -> list[int]:
        counted = 0 in self.samples and trends.counts_by_one(self.samples[0])
        column = int(counted)
        sample = self.samples.get(column, np.empty(0))
        return [column] if trends.is_rising(sample) and not trends.is_even(sample) else []

    def _is_counter(self, column: int, has_time: bool) -> bool:
        sample = self.samples[column]
        if column in self.named_counters:
            is_index = is_index_name(self.table.names[column])
            return trends.counts(sample) or (is_index and trends.are_labels(sample))
        if not self.table.names and has_time and column < 2:
            return trends.is_whole(sample) and trends.is_even(sample)
        return column == 0 and trends.counts_by_one(sample) and not self._all_even()

    def _counted(self, column: int) -> Times:
        """A counter stands in for time, since it shows where rows are lost."""
        sample = self.samples[column]
        step = typical_step(np.diff(sample))
        values = self.table.values.column(column).mapped(lambda count: (count - sample[0]) / step)
        return Times(values, COUNTED, is_clock=True)

    def _times_in(self, column: int) -> Times:
        table = self.table
        sample: Floats = trends.known(self.head[:, column])
        name, values = table.name(column), table.values.column(column)
        times = numeric_times(values, sample, name, table.unit(column), self.source)
        is_counter = is_counter_name(name) and trends.is_whole(sample)
        return replace(times, unit=times.unit or (COUNTED if is_counter else ""))

    def _warn_of_guess(self, column: int) -> None:
        name = (
            self.table.name(column) if self.table.names else f"Column {self.table.number(column)}"
        )
        self.source.warn(
            "time_guessed",
            f"{name} rises steadily, so it was read as time; set time=none if it is data.",
        )

    def _warn_if_like_time(self, counters: list[int]) -> None:
        for column, sample in self.samples.items():
            if column not in counters and trends.is_rising(sample):
                self.source.warn(
                    "rising_column",
                    f"{self.table.name(column)} rises on every row and was read as data; set "
                    f"time={self.table.number(column)} if it is time.",
                )
                return


def _may_be_temperature(name: str) -> bool:
    return name == "T" or name.startswith("T_")
