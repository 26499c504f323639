"""What the figures of states share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from attractory.core.wording import label
from attractory.formats.saved import Saved

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SHOWN_CYCLES = 15
SHOWN_ROWS = 1_500


def opening(saved: Saved) -> slice:
    """The first rows: few enough to show single visits, and within one run of the clock."""
    cycle = sum(life["value"] for life in saved.values["lifetimes"])
    first = int(saved.timeline.present.argmax())
    rows = int(SHOWN_CYCLES * cycle / saved.dt) or SHOWN_ROWS
    restarts = np.flatnonzero(np.diff(saved.arrays["time"][first : first + rows]) <= 0)
    rows = int(restarts[0]) + 1 if len(restarts) else rows
    return slice(first, first + rows, max(rows // (4 * SHOWN_ROWS), 1))


def draw_state_bars(
    axes: Axes, saved: Saved, rows: slice, names: Sequence[str], colours: Sequence[str]
) -> None:
    """A lane for each state, filled while the record is in it."""
    time, state = saved.arrays["time"][rows], saved.arrays["state"][rows]
    corners = np.r_[0, np.flatnonzero(np.diff(state)) + 1, -1]
    time, state = time[corners], state[corners]
    for number, colour in enumerate(colours):
        inside = np.where(state == number, number + 0.4, number - 0.4)
        axes.fill_between(time, number - 0.4, inside, step="post", color=colour, linewidth=0)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel=label("Time", saved.time_unit), ylim=(len(names) - 0.4, -0.6))
    axes.margins(x=0)
