"""From a file's times to a timeline: which rows stay, their step, and where they break."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.errors import InputError
from attractory.core.timeline import joined_steps, typical_step
from attractory.formats.reading.matrix import Matrix, Spool
from attractory.formats.reading.names import counted
from attractory.formats.reading.recording import COUNTED, Times
from attractory.formats.reading.source import Source

SAMPLED_STEPS = 2**20
UNEVEN = 0.1
LARGEST_TIME = 1e100


@dataclass(frozen=True)
class Schedule:
    """`kept` lists the rows that stay, unless all do; `breaks`, each segment's first row."""

    time: Matrix
    kept: Ints | None
    dt: float
    unit: str
    breaks: Ints


def schedule(times: Times | None, rows: int, source: Source) -> Schedule:
    options = source.options
    if times is None:
        return _regular(rows, source)
    blocks = (block.astype(np.float64, copy=False) for block in times.values.blocks())
    time, kept = Spool.copy(blocks, source, memory=2**24), None
    if not all(_is_rising(block) for block in _overlapping(time)):
        whole = time.load()[:, 0]
        kept = _rows_in_order(whole, source)
        if _repeats_often(whole[kept], source):
            return replace(_regular(len(kept), source), kept=kept)
        kept = kept[_surviving(whole[kept], times.is_clock, source)]
        time = Matrix.of(whole[kept])
    dt, breaks, spread = _step_and_breaks(time)
    if len(breaks) > max(UNEVEN * rows, 1) and (step := rounded_step(time.load()[:, 0])):
        source.warn("rounded_time", "Time is saved with too few digits, and was evened out.")
        time = Times.regular(time.rows, step, "", time.head(1).load().item()).values
        dt, breaks, spread = step, breaks[:1], 0
    unit = times.unit if times.unit not in ("", COUNTED) else options.time_unit or times.unit or "s"
    plan = Schedule(time, kept, dt, unit, breaks)
    if options.dt:
        plan = _with_step(plan, options.dt, times.unit == COUNTED, source)
    _report_steps(plan, spread, source)
    return plan


def rounded_step(time: Floats) -> float | None:
    """The step of an even clock that rounding would turn into these times, if there is one."""
    steps = np.diff(time)
    quantum = float(steps.max() - steps.min())
    if len(time) < 20 or not 0 < quantum <= 1.001 * steps.min():
        return None
    step = float(time[-1] - time[0]) / (len(time) - 1)
    two_valued = np.minimum(steps - steps.min(), steps.max() - steps).max() < 0.01 * quantum
    on_a_line = np.ptp(time - step * np.arange(len(time))) < 1.5 * quantum
    return _shortest(step, quantum / len(time)) if two_valued and on_a_line else None


def _regular(rows: int, source: Source) -> Schedule:
    dt = source.options.dt
    unit = source.options.time_unit or ("s" if dt else COUNTED)
    time = Times.regular(rows, dt or 1.0, unit).values
    return Schedule(time, None, dt or 1.0, unit, np.zeros(1, int))


def _overlapping(time: Matrix) -> Iterator[Floats]:
    """Blocks of times, each led by the last of the one before, so that no step is missed."""
    last = np.empty(0)
    for block in time.blocks():
        yield np.concatenate([last, block[:, 0]])
        last = block[-1]


def _is_rising(time: Floats) -> bool:
    return bool(
        time[0] > -LARGEST_TIME and time[-1] < LARGEST_TIME and (time[1:] > time[:-1]).all()
    )


def _rows_in_order(time: Floats, source: Source) -> Ints:
    rows = np.flatnonzero(np.abs(time) < LARGEST_TIME)
    if not rows.size:
        raise InputError("bad_time", "The time column holds no times; set time to another or none.")
    if lost := len(time) - len(rows):
        source.warn("rows_without_time", f"Left out {counted(lost, 'row')} with no time.")
    steps = np.diff(time[rows])
    forward, backward = int((steps > 0).sum()), int((steps < 0).sum())
    if min(forward, backward) > max(0.2 * len(steps), 1):
        raise InputError(
            "bad_time",
            f"Time steps back on {backward:,} of {len(rows):,} rows; sort the rows by time, or set "
            "time to the right column or to none.",
        )
    if backward > forward:
        source.warn("reversed_rows", "The newest row came first, so the rows were reversed.")
        rows = rows[::-1]
    return np.delete(rows, _strays(time[rows], source))


def _strays(time: Floats, source: Source) -> Ints:
    """Single rows whose time falls far back. Taken for a restart, one would erase good rows."""
    earlier, before, here, after = time[:-3], time[1:-2], time[2:-1], time[3:]
    strays = 2 + np.flatnonzero((here < earlier) & (earlier < before) & (before < after))
    if strays.size:
        source.warn(
            "stray_times",
            f"Left out {counted(len(strays), 'row')} whose time lies far behind that of the rows "
            f"around it, first {time[strays[0]]:.12g}.",
        )
    return strays


def _repeats_often(time: Floats, source: Source) -> bool:
    repeats = int((np.diff(time) == 0).sum())
    if repeats < min(max(0.02 * len(time), 4), len(time) / 3):
        return False
    if source.options.dt:
        source.warn("coarse_clock", "The file's times repeat, so rows are taken to be dt apart.")
        return True
    ticks = np.flatnonzero(np.diff(time)) + 1
    guess = ""
    if len(ticks) > 1:
        guess = f" (about {(time[ticks[-1]] - time[ticks[0]]) / (ticks[-1] - ticks[0]):.4g})"
    raise InputError(
        "repeated_times",
        f"{repeats:,} of {len(time):,} rows repeat the time before them; if the clock is coarser "
        f"than the sampling, set dt{guess}, and if several rows belong to one time, save one row "
        "for each time.",
    )


def _surviving(time: Floats, is_clock: bool, source: Source) -> Ints:
    """The rows that no restart replaces. Time that begins all over is a new run, not a restart."""
    back = np.flatnonzero(np.diff(time) <= 0) + 1
    choice = source.options.restarts or ("keep" if is_clock else None)
    step = typical_step(np.diff(time))
    new_runs = back if choice == "keep" else back[:0]
    if choice is None:
        new_runs = back[(time[back] < time[0] + 0.99 * step) & (time[back] < time[back - 1])]
    stays = np.ones(len(time), bool)
    for run, kept in zip(np.split(time, new_runs), np.split(stays, new_runs), strict=True):
        restart = np.where(np.diff(run) <= 0, run[1:], np.inf)
        # A restart's times can differ from the old ones in their last digits.
        kept[:-1] = run[:-1] < np.minimum.accumulate(restart[::-1])[::-1] - 1e-3 * step
    if new_runs.size:
        source.warn(
            "time_resets",
            f"Time starts again in {counted(len(new_runs), 'place')}, first at "
            f"{time[new_runs[0]]:.12g}; all rows are kept, in separate segments "
            "(restarts=replace keeps only the later).",
        )
    if not stays.all():
        source.warn(
            "restart",
            f"Time steps back to {time[np.setdiff1d(back, new_runs)[0]]:.12g}, as after a restart, "
            f"so later rows replace {counted(int((~stays).sum()), 'earlier row')} "
            "(restarts=keep keeps both).",
        )
    return np.flatnonzero(stays)


def _step_and_breaks(time: Matrix) -> tuple[float, Ints, float]:
    """The mean step, the segments' first rows, and the steps' relative standard deviation."""
    every = time.rows // SAMPLED_STEPS + 1
    typical = typical_step(np.concatenate([t[1::every] - t[:-1:every] for t in _overlapping(time)]))
    breaks, row, moments = [np.zeros(1, int)], 1, np.zeros(4)
    for block in _overlapping(time):
        steps = np.diff(block)
        joined = joined_steps(steps, typical)
        breaks.append(row + np.flatnonzero(~joined))
        row += len(steps)
        excess = (steps if joined.all() else steps[joined]) / typical - 1
        exact = int(np.count_nonzero(np.abs(excess) < 1e-7))
        moments += len(excess), excess.sum(), np.square(excess).sum(), exact
    firsts = np.concatenate(breaks)
    count = max(moments[0], 1)
    mean = moments[1] / count
    spread = float(np.sqrt(max(moments[2] / count - mean**2, 0)))
    if spread > 1e-7 and moments[3] > 0.99 * count and abs(mean) < 2e-4:
        # A solver's few short steps at its start do not change the step of the rest.
        return _shortest(typical, 1e-7 * typical), firsts, spread
    doubt = typical * min(3 * spread * len(firsts) / count, 1e-4)
    return _shortest(typical * (1 + mean), doubt), firsts, spread


def _shortest(value: float, doubt: float) -> float:
    """The number with the fewest digits that the times cannot tell from this one."""
    roundings = [float(f"{value:.{digits}g}") for digits in range(1, 13)]
    return next((near for near in roundings if abs(near - value) <= doubt), roundings[-1])


def _with_step(plan: Schedule, dt: float, was_counted: bool, source: Source) -> Schedule:
    """The times, stretched to the user's step. Gaps stay where they are."""
    ratio = dt / plan.dt
    if abs(ratio - 1) < 0.01 and not was_counted:
        first = plan.time.head(1).load()[0, 0]
        time = plan.time if ratio == 1 else plan.time.mapped(lambda t: first + (t - first) * ratio)
        return replace(plan, time=time, dt=dt)
    if not was_counted and plan.time.rows > 1:
        source.warn(
            "step_overridden", f"dt={dt:g} replaces the file's own step, {plan.dt:g} {plan.unit}."
        )
    unit = source.options.time_unit or "s"
    return replace(plan, time=plan.time.mapped(lambda t: t * ratio), dt=dt, unit=unit)


def _report_steps(plan: Schedule, spread: float, source: Source) -> None:
    if len(plan.breaks) > 1:
        row = int(plan.breaks[1])
        before, after = plan.time.read(slice(row - 1, row + 1), slice(None))[:, 0]
        source.warn(
            "gaps",
            f"Time breaks in {counted(len(plan.breaks) - 1, 'place')}, first from {before:.12g} "
            f"to {after:.12g}; no analysis pairs rows across a break.",
        )
    if spread > UNEVEN:
        source.warn(
            "uneven_steps",
            f"The steps vary by {spread:.0%} about dt = {plan.dt:g}, and analyses take them to be "
            "equal; resample the record if rates matter.",
        )
