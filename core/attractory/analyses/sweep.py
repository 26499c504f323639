"""One analysis over many datasets, or over many values of a parameter."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
from pydantic import model_validator

from attractory.analyses.catalog import analyses
from attractory.analyses.parameters import Many, Parameters, Reference, Text, option, source
from attractory.analyses.seam import Analysis, Context, FinishedPoint, Outcome, Plot, Point
from attractory.core.arrays import Floats
from attractory.core.errors import InputError
from attractory.core.results import Array, Caveat, Value
from attractory.core.wording import label
from attractory.formats.dataset import Attribute
from attractory.formats.descriptions import value_info
from attractory.formats.saved import Saved

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_POINTS = 2000
MOST_OF_A_LIST = 6
MOST_PANELS = 9

type Setting = bool | int | float | Text


class SweepParameters(Parameters):
    analysis: Text = option("The analysis to run at each point.", ...)
    parameters: dict[Text, Setting | Many[Setting] | None] = option(
        "Its parameters that all points share.", {}, max_length=100
    )
    each: Many[Text] | None = source("The datasets, one for each point.", "dataset", default=None)
    against: Text | None = option("The attribute of those datasets to plot against.")
    vary: Text | None = option("The parameter that changes from point to point.")
    over: Many[Setting] | None = option("That parameter's values.")

    @model_validator(mode="after")
    def _check_sweep(self) -> Self:
        known = [name for name, analysis in analyses().items() if not analysis.points]
        if self.analysis not in known:
            raise ValueError(f"analysis must be one of {', '.join(known)}")
        given = tuple(bool(value) for value in (self.each, self.against, self.vary, self.over))
        if given not in ((True, True, False, False), (False, False, True, True)):
            raise ValueError("Give either each with against, or vary with over")
        if len(self.each or self.over or ()) > MOST_POINTS:
            raise ValueError(f"A sweep has at most {MOST_POINTS:,} points")
        if self.varied in self.parameters:
            raise ValueError(f"{self.varied} is set by the sweep, so leave it out of parameters")
        return self

    @property
    def varied(self) -> str:
        fields = analyses()[self.analysis].parameters.model_fields
        return self.vary or ("input" if "input" in fields else "inputs")

    def references(self) -> list[Reference]:
        swept: type[Parameters] = analyses()[self.analysis].parameters
        return super().references() + swept.references_in(self.parameters)


@dataclass(frozen=True)
class Quantity:
    """One number at each point, with its 95% interval where it has one."""

    name: str
    unit: str
    value: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]


@dataclass(frozen=True)
class Sweep:
    x: Annotated[tuple[float, ...] | tuple[str, ...], Value("Each point's attribute or value.")]
    jobs: Annotated[tuple[str, ...], Value("Each point's job.")]
    results: Annotated[
        tuple[dict[str, Any] | None, ...], Value("Each job's values; null if it has none.")
    ]
    errors: Annotated[tuple[str, ...], Value("Why a point has no values, or empty.")]
    quantities: Annotated[tuple[Quantity, ...], Value("The results' numbers, point by point.")]
    headings: Annotated[tuple[str, ...], Value("The columns of the table.")]
    table: Annotated[Floats, Array("x, then each quantity and its bounds.", ("point", "heading"))]
    warnings: tuple[Caveat, ...]


def points(given: SweepParameters, attributes: Mapping[str, Sequence[Attribute]]) -> list[Point]:
    settings: Sequence[Setting] = given.each or given.over or ()
    places = [_attribute(attributes, id, given.against) for id in given.each or ()] or settings
    return [
        Point(x, given.analysis, {"seed": given.seed, **given.parameters, given.varied: setting})
        for x, setting in zip(_numbers_or_texts(places), settings, strict=True)
    ]


def run(given: SweepParameters, context: Context) -> Outcome[Sweep]:
    finished = context.points
    axis = given.against or given.varied
    failed = [point for point in finished if point.values is None]
    if len(failed) == len(finished):
        raise InputError("all_points_failed", f"Every point failed; the first: {failed[0].error}")
    x: Any = tuple(point.x for point in finished)
    quantities = _quantities(finished, analyses()[given.analysis].result)
    table = {axis: tuple(range(1, len(x) + 1)) if isinstance(x[0], str) else x}
    for quantity in quantities:
        table[label(quantity.name + " found" * (quantity.name == axis), quantity.unit)] = (
            quantity.value
        )
        if _has_interval(quantity.low):
            table |= {f"{quantity.name} low": quantity.low, f"{quantity.name} high": quantity.high}
    return Outcome(
        Sweep(
            x=x,
            jobs=tuple(point.job for point in finished),
            results=tuple(point.values for point in finished),
            errors=tuple(point.error for point in finished),
            quantities=quantities,
            headings=tuple(table),
            table=np.array(list(table.values()), float).T,
            warnings=tuple(
                Caveat("point_failed", f"No result at {axis} = {point.x}: {point.error}")
                for point in failed
            ),
        )
    )


def _attribute(attributes: Mapping[str, Sequence[Attribute]], id: str, name: str | None) -> str:
    values = {attribute.name: attribute.value for attribute in attributes[id]}
    if name not in values:
        raise InputError(
            "unknown_attribute",
            f"{id} has no attribute {name}; it has {', '.join(values) or 'none'}. Upload it with "
            f"attribute={name}=VALUE.",
        )
    return values[name]


def _numbers_or_texts(places: Sequence[Setting]) -> Sequence[float | str]:
    try:
        numbers = [float(place) for place in places]
    except ValueError, OverflowError:
        numbers = [math.nan]
    return numbers if all(map(math.isfinite, numbers)) else [str(place) for place in places]


def _quantities(finished: Sequence[FinishedPoint], result: type) -> tuple[Quantity, ...]:
    """A number in two different units is two quantities, so that no axis mixes them."""
    rows: dict[tuple[str, str], Floats] = {}
    for place, point in enumerate(finished):
        declared = {info.name: info.unit for info in value_info(result, point.time_unit, "")}
        for name, unit, numbers in _numbers_in(point.values):
            key = name, unit or declared.get(re.sub(r"\[\d+\]", "", name), "")
            rows.setdefault(key, np.full((3, len(finished)), np.nan))[:, place] = numbers
    return tuple(Quantity(*key, *map(tuple, row.tolist())) for key, row in rows.items())


def _numbers_in(held: Any, name: str = "") -> Iterator[tuple[str, str, Floats]]:
    match held:
        case {"value": value, "low": low, "high": high, "unit": unit}:
            yield name, unit, np.array([value, low, high], float)
        case dict():
            for key, item in held.items():
                if key == "drift" and held.get("drift_sign_known") is False:
                    key = "drift_size"  # which must not pass for a signed drift
                yield from _numbers_in(item, f"{name}.{key}" if name else key)
        case list():
            for number, item in enumerate(held[:MOST_OF_A_LIST], 1):
                if not isinstance(item, list):
                    yield from _numbers_in(item, f"{name}[{number}]")
        case int() | float() if not isinstance(held, bool):
            yield name, "", np.array([held, np.nan, np.nan])


def _has_interval(lows: Sequence[float | None]) -> bool:
    return bool(np.isfinite(np.array(lows, float)).any())


def _shown(saved: Saved) -> list[dict[str, Any]]:
    """The estimates; where there are none, the numbers that change along the sweep."""
    found = [q for q in saved.values["quantities"] if q["name"] != saved.parameters["vary"]]
    estimates = [q for q in found if _has_interval(q["low"])]
    changing = [q for q in found if len(set(q["value"]) - {None}) > 1]
    changing = [q for q in changing if "[" not in q["name"]] or changing  # lists say little
    return (estimates or changing or found)[:MOST_PANELS]


def draw(figure: Figure, saved: Saved) -> None:
    shown, x = _shown(saved), saved.values["x"]
    across = min(len(shown), 3)
    down = math.ceil(len(shown) / across)
    figure.set_size_inches(max(3.2 * across, 5.0), max(2.4 * down, 3.4))
    for number, quantity in enumerate(shown, 1):
        axes = figure.add_subplot(down, across, number)
        value, low, high = (np.array(quantity[key], float) for key in ("value", "low", "high"))
        spread = np.nan_to_num(np.abs([value - low, high - value]))
        axes.errorbar(x, value, spread if spread.any() else None, fmt="o", capsize=2.5)
        if _has_interval(quantity["low"]):
            unbounded = np.isnan(high - low)
            axes.plot(np.array(x)[unbounded], value[unbounded], "oC0", mfc="white", zorder=3)
        name = quantity["name"].replace("_", " ").replace(".", "\n", 1)
        axes.set(xlabel=saved.values["headings"][0], ylabel=label(name, quantity["unit"]))
        if isinstance(x[0], str):
            axes.tick_params(axis="x", labelrotation=45, labelrotation_mode="xtick")
        elif _spans_decades(np.array(x)[np.isfinite(value)]):
            axes.set_xscale("log")


def _spans_decades(x: Floats) -> bool:
    return bool(len(x) and x.min() > 0 and x.max() >= 50 * x.min() and np.median(x) < x.max() / 4)


def method(saved: Saved) -> str:
    return (
        f"The {saved.parameters['analysis']} analysis was run at {len(saved.values['x'])} values "
        f"of {saved.values['headings'][0]}, each as a job with its own record. Error bars are each "
        "job's 95% intervals."
    )


ANALYSIS = Analysis(
    name="sweep",
    summary="One analysis over many datasets against an attribute, or over a parameter's values.",
    parameters=SweepParameters,
    result=Sweep,
    run=run,
    plots=(
        Plot(
            "sweep",
            "Each quantity along the sweep, with 95% intervals; a hollow point has no finite one.",
            draw,
            lambda s: bool(_shown(s)),
        ),
    ),
    method=method,
    memory=lambda *_: 0,
    example={
        "analysis": "diffusion-map",
        "parameters": {"input": "ds_0194f3a07b2c7d11a5e2c1f09b7d4e63"},
        "vary": "epsilon",
        "over": [0.0002, 0.0005, 0.001],
    },
    points=points,
)
