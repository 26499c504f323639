"""The diffusion map's limits, and its refusals of settings that cannot work."""

from typing import Literal, get_args

import numpy as np

from attractory.core.errors import InputError

type EpsilonRule = Literal["connected", "max-slope"]

COUNT = 12
MOST_COORDINATES = 500
LANDMARKS = 5_000
MOST_LANDMARKS = 20_000
MOST_DELAYS = 1_000
# Outside this range of the largest squared distance, rounding leaves nothing of the kernel.
EPSILON_RANGE = 1e12


def check_settings(
    epsilon: float | None,
    epsilon_rule: str,
    alpha: float,
    count: int | None,
    landmarks: int,
    delays: int,
    delay_lag: int | None,
    seed: int,
) -> None:
    rules = get_args(EpsilonRule.__value__)
    _require(epsilon is None or 0 < epsilon < np.inf, "epsilon", "a positive number", epsilon)
    _require(epsilon_rule in rules, "epsilon_rule", " or ".join(rules), epsilon_rule)
    _require(0 <= alpha <= 1, "alpha", "from 0 to 1", alpha)
    for name, given, least, most in (
        ("count", count, 1, MOST_COORDINATES),
        ("landmarks", landmarks, 2, MOST_LANDMARKS),
        ("delays", delays, 0, MOST_DELAYS),
        ("delay_lag", delay_lag, 1, 2**31 - 1),
        ("seed", seed, 0, 2**32 - 1),
    ):
        valid = given is None or (isinstance(given, int | np.integer) and least <= given <= most)
        _require(valid, name, f"a whole number from {least} to {most:,}", given)


def check_epsilon(epsilon: float, largest_squared: float) -> None:
    least, most = largest_squared / EPSILON_RANGE, largest_squared * EPSILON_RANGE
    wanted = f"of the order of the rows' squared distances, which reach {largest_squared:.3g}"
    _require(least <= epsilon <= most, "epsilon", wanted, epsilon)


def count_for(count: int | None, distinct: int, rows: int) -> int:
    """The number of coordinates, given how many landmarks are `distinct`."""
    if distinct < 2:
        raise InputError(
            "constant_data",
            f"All or nearly all of the {rows:,} usable row(s) are equal, so there is no shape to "
            "find; select columns and times in which the readings change.",
        )
    if count is not None and count >= distinct:
        raise InputError(
            "too_many_coordinates",
            f"{distinct:,} distinct landmark rows have at most {distinct - 1:,} coordinates, so "
            f"count cannot be {count:,}.",
        )
    return count or min(COUNT, distinct - 1)


def refuse_changes(**given_and_fixed: tuple[object, object]) -> None:
    """A setting that a basis fixes may be left out (None) or repeated, but not changed."""
    for name, (given, fixed) in given_and_fixed.items():
        if given is not None and given != fixed:
            raise InputError(
                "basis_mismatch",
                f"The basis fixes {name} at {fixed}, so it cannot be {given}; leave it out.",
            )


def _require(valid: bool, name: str, wanted: str, given: object) -> None:
    if not valid:
        raise InputError("bad_parameter", f"{name} must be {wanted}, not {given}.")
