"""A progress line that works in a terminal and in a notebook alike."""

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from attractory.client.display import printable

type Report = Callable[[float, str], object]
type Progress = Report | bool | None

BAR_CELLS = 20


@contextmanager
def reporting(progress: Progress) -> Iterator[Report | None]:
    """The user's own function, the line, or nothing. None shows the line if someone can see it."""
    if progress is None:
        progress = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    if not isinstance(progress, bool):
        yield progress
    elif not progress:
        yield None
    else:
        line = _Line()
        try:
            yield line.report
        finally:
            line.write("")


class _Line:
    def __init__(self) -> None:
        self._shown = ""

    def report(self, share: float, stage: str) -> None:
        bar = ("━" * round(share * BAR_CELLS)).ljust(BAR_CELLS, "·")
        self.write(f"{bar} {share:4.0%} {printable(stage)}"[: shutil.get_terminal_size()[0] - 1])

    def write(self, text: str) -> None:
        if text != self._shown:
            sys.stderr.write(f"\r{text.ljust(len(self._shown))}\r")
            sys.stderr.flush()
            self._shown = text
