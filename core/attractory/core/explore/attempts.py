"""Runs the parts so that one's refusal spoils no other."""

from collections.abc import Callable
from dataclasses import dataclass, field

from attractory.core import progress
from attractory.core.errors import InputError


@dataclass(frozen=True)
class Attempts:
    """`refusals` has the reason for each part, by the name that findings call it, that failed."""

    refusals: dict[str, InputError] = field(default_factory=dict)

    def run[R](self, name: str, portion: tuple[float, float], part: Callable[[], R]) -> R | None:
        try:
            with progress.portion(*portion):
                return part()
        except InputError as refusal:
            self.refusals[name] = refusal.with_traceback(None)
            return None
