"""Which of a container's variables are the data, and which is their time."""

import re
from collections.abc import Sequence

from attractory.core.errors import InputError
from attractory.formats.options import NO_TIME
from attractory.formats.reading.names import TimeHint, listed, position, time_hint
from attractory.formats.reading.source import Source
from attractory.formats.reading.variable import Variable, described

COORDINATE = re.compile(r"(?i)[xyz]|points|coords|coordinates")
WEIGHTS = "weights"
NAMES = ("columns", "column_names", "names", "channels", "channel_names", "labels", "fields")
STEPS = ("dt", "delta_t", "deltat", "time_step", "timestep")
RATES = ("fs", "sample_rate", "samplerate", "sampling_rate", "sampling_frequency")
# A variable this many times smaller than the data is a setting, and no rival to it.
MINOR = 10


def find(wanted: str, variables: Sequence[Variable]) -> list[Variable]:
    """The variable with this path or name, or all that the group of this name holds."""
    wanted = wanted.strip("/")
    for path in (wanted, wanted.replace(".", "/")):
        exact = [v for v in variables if v.path == path]
        if found := exact or [v for v in variables if v.path.startswith(path + "/")]:
            return found
    named = [v for v in variables if v.name == wanted]
    if len(named) > 1:
        raise InputError(
            "ambiguous_variable",
            f"Several variables are called {wanted}; give one of {listed(v.path for v in named)}.",
        )
    alike = position(wanted, [v.name for v in variables])
    return named or ([] if alike is None else [variables[alike]])


def is_time(variable: Variable) -> bool:
    is_named = variable.is_numeric and time_hint(variable.name, variable.unit) >= TimeHint.LIKELY
    return variable.is_vector and (variable.is_time or variable.dtype.kind in "Mm" or is_named)


def choose_data(variables: list[Variable], source: Source) -> list[Variable]:
    """One or more arrays of one shape, or vectors of one length."""
    options = source.options
    numeric = [v for v in variables if v.is_numeric and v.shape and v.size]
    asked = [find(name, variables) for name in options.variable]
    if asked and all(len(found) == 1 for found in asked):
        return _checked(list({found[0].path: found[0] for found in asked}.values()))
    if any(asked):
        for name, found in zip(options.variable, asked, strict=True):
            if not found:
                raise unknown_variable(name, "variable", variables)
        inside = {v.path for found in asked for v in found}
        numeric = [v for v in numeric if v.path in inside]
    spoken_for = [
        v for name in (options.time, options.weights) if name for v in find(name, variables)
    ]
    helpers = {v.path for v in spoken_for} | {v.path for v in numeric if v.is_support}
    if options.time != NO_TIME:
        helpers |= {v.path for v in numeric if is_time(v)}
    helpers |= {v.path for v in numeric if v.name == WEIGHTS}
    helpers |= {v.path for v in numeric if v.size == 1 and v.name.lower() in STEPS + RATES}
    candidates = [v for v in numeric if v.path not in helpers and v.size > 1]
    if not candidates and len(numeric) == 1:
        return numeric
    if not candidates:
        raise InputError(
            "no_channels",
            f"{source.name} holds no array of numbers to read"
            + (f", only {described(variables)}; set variable." if variables else "."),
        )
    times = spoken_for[:1] if options.time else [v for v in variables if is_time(v)]
    chosen = _plain_choice(candidates, {v.size for v in times})
    if chosen is None and asked and not any(asked):
        raise unknown_variable(options.variable[0], "variable", candidates)
    if chosen is None:
        raise InputError(
            "ambiguous_variable",
            f"{source.name} holds several things that could be the data; set variable to one or "
            f"more of {described(candidates)}.",
        )
    taken = {v.path for v in chosen}
    rest = (v for v in numeric if v.path not in taken and v.path not in helpers)
    unused = (v.path for v in rest if chosen[0].is_vector or not COORDINATE.fullmatch(v.name))
    source.skipped("skipped_variables", "other variables (set variable to read them)", unused)
    return chosen


def choose_time(
    data: Sequence[Variable], variables: list[Variable], source: Source
) -> Variable | None:
    """The variable that holds the data's times. None leaves the option to name a column."""
    wanted, first = source.options.time, data[0]
    if wanted:
        found = [] if wanted.lower() == NO_TIME else find(wanted, variables)
        return found[0] if len(found) == 1 else None
    taken = {v.path for v in data}
    times = [v for v in variables if is_time(v) and v.path not in taken]
    fitting = [
        v
        for v in times
        if v.size in first.shape and (v.size > 1 or not first.is_vector or first.size == 1)
    ]
    if first.dims:
        fitting = [v for v in fitting if set(v.dims) <= set(first.dims)]
    near = [v for v in fitting if v.group == first.group]
    fitting = near or [v for v in fitting if v.lies_above(first) or _is_alone(v, variables)]
    misfits = [v for v in times if v.group == first.group and v.size > 1 and not v.dims]
    if misfits and not fitting:
        raise InputError(
            "bad_time",
            f"The time {described(misfits[:1])} fits no axis of {described([first])}; set variable "
            "and time to a pair that fit, or time=none.",
        )
    best = max(map(_time_rank, fitting), default=0)
    fitting = [v for v in fitting if _time_rank(v) == best]
    if len({v.size for v in fitting}) > 1 or len({v.name for v in fitting}) > 1:
        raise InputError(
            "ambiguous_time", f"Time could be any of {described(fitting)}; set time to one."
        )
    unused = (v.path for v in near if fitting and v.path != fitting[0].path)
    source.skipped("skipped_variables", "further times", unused)
    return fitting[0] if fitting else None


def unknown_variable(name: str, option: str, variables: list[Variable]) -> InputError:
    return InputError(
        "unknown_variable",
        f"The file has no variable {name}; set {option} to one of {described(variables)}.",
    )


def _is_alone(time: Variable, variables: list[Variable]) -> bool:
    """Whether its group holds only coordinates, so that it may be the time of another group."""
    others = (v for v in variables if v.group == time.group and v.path != time.path)
    return all(COORDINATE.fullmatch(v.name) for v in others)


def _time_rank(variable: Variable) -> tuple[bool, bool, TimeHint]:
    is_axis = variable.dims == (variable.name,)
    return is_axis, variable.name.lower() in ("time", "t"), time_hint(variable.name, variable.unit)


def _checked(chosen: list[Variable]) -> list[Variable]:
    for variable in chosen:
        if not (variable.is_numeric and variable.shape and variable.size):
            raise InputError(
                "not_numbers", f"{variable.path} is not an array of numbers; set variable to one."
            )
    if len({(v.size,) if v.is_vector else (v.shape, v.dims) for v in chosen}) > 1:
        raise InputError(
            "unequal_variables",
            f"Variables read together must have one shape, unlike {described(chosen)}; choose "
            "others with variable.",
        )
    if len({v.step for v in chosen}) > 1:
        raise InputError(
            "unequal_variables",
            f"{described(chosen)} are sampled at different rates; choose others with variable.",
        )
    return chosen


def _plain_choice(candidates: list[Variable], time_sizes: set[int]) -> list[Variable] | None:
    timed = [v for v in candidates if time_sizes & set(v.shape)]
    candidates = timed or candidates
    arrays = [v for v in candidates if not v.is_vector]
    if any(not COORDINATE.fullmatch(v.name) for v in arrays):
        arrays = [v for v in arrays if not _is_coordinate(v, arrays)]
    rivals = [[v] for v in arrays] + _vector_sets([v for v in candidates if v.is_vector])
    rivals.sort(key=lambda rival: -sum(v.size for v in rival))
    best, *others = rivals
    size = sum(v.size for v in best)
    for other in others:
        # Vectors beside a matrix describe its rows or columns, or are further small channels.
        is_beside = not best[0].is_vector and other[0].is_vector and other[0].group == best[0].group
        is_minor = (
            MINOR * max(other[0].shape) <= max(best[0].shape)
            and MINOR * sum(v.size for v in other) <= size
        )
        if not (
            is_minor
            or (is_beside and other[0].size in best[0].shape)
            or _all_coordinates(other, best)
        ):
            return None
    return best


def _is_coordinate(variable: Variable, arrays: list[Variable]) -> bool:
    return bool(COORDINATE.fullmatch(variable.name)) and any(
        not COORDINATE.fullmatch(v.name) and (v.size > variable.size or variable.name == "points")
        for v in arrays
    )


def _all_coordinates(vectors: list[Variable], data: list[Variable]) -> bool:
    return not data[0].is_vector and all(
        v.is_vector and COORDINATE.fullmatch(v.name) for v in vectors
    )


def _vector_sets(vectors: list[Variable]) -> list[list[Variable]]:
    """Vectors that can be columns of one table. Groups that repeat names are separate runs."""
    alike: dict[object, list[Variable]] = {}
    for vector in vectors:
        alike.setdefault((vector.size, vector.step, vector.dims), []).append(vector)
    sets = []
    for members in alike.values():
        groups: dict[str, list[Variable]] = {}
        for vector in members:
            groups.setdefault(vector.group, []).append(vector)
        is_numbered = len({re.sub(r"\d+", "", group) for group in groups}) < len(groups)
        are_channels = all(
            re.search(r"(?i)ch|sensor|probe|ai|signal", g.rpartition("/")[2]) for g in groups
        )
        repeats = len({v.name for v in members}) < len(members)
        are_runs = (repeats or is_numbered) and not (are_channels and len(groups) == len(members))
        sets += list(groups.values()) if are_runs else [members]
    return sets
