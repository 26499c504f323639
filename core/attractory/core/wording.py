"""Pieces of messages."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np


def listed(
    items: Sequence[Any] | np.ndarray, text: Callable[[Any], str] = str, most: int = 8
) -> str:
    """The first few items as text, and how many more there are."""
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(text, items[:most])) + rest


def label(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit and not name.endswith((f"({unit})", f"[{unit}]")) else name
