"""The settings of a transition matrix, and their limits."""

from typing import Literal

from attractory.core.errors import InputError

type Split = Literal["valley", "sign"]

MOST_AXES = 3
MOST_BOXES = 100_000
MOST_SETS = 20
MOST_MODES = 200
MODES = 10


def check_width(width: int) -> None:
    if width > MOST_AXES:
        raise InputError(
            "too_many_columns",
            f"Boxes can cover 1 to {MOST_AXES} coordinates and there are {width:,}; choose some "
            "columns, or make a diffusion map and use that as the input.",
        )


def check_settings(
    boxes: int | None,
    lag: int | None,
    sets: int,
    count: int,
    split: str,
    split_mode: int | None,
    lifetime_rule: str,
) -> None:
    rules = {
        f"boxes must be from 2 to {MOST_BOXES:,}": boxes is None or 2 <= boxes <= MOST_BOXES,
        "lag must be at least 1": lag is None or lag >= 1,
        f"sets must be from 2 to {MOST_SETS}": 2 <= sets <= MOST_SETS,
        f"count must be from 1 to {MOST_MODES}": 1 <= count <= MOST_MODES,
        "split must be valley or sign": split in ("valley", "sign"),
        "sets must be 2 when split is sign": split != "sign" or sets == 2,
        "split_mode must be at least 1, with split set to sign": split_mode is None
        or (split == "sign" and split_mode >= 1),
        "lifetime_rule must be autocorrelation or exits": lifetime_rule
        in ("autocorrelation", "exits"),
    }
    for rule, holds in rules.items():
        if not holds:
            raise InputError("bad_parameter", f"{rule}.")
