"""The numbers of one Tecplot zone, as variables at its nodes or in its cells."""

import itertools
import math
import re
from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.errors import InputError
from attractory.formats.reading.names import listed
from attractory.formats.reading.source import Source
from attractory.formats.snapshots.point_tables import coordinate_columns

CORNERS = {"LINESEG": 2, "TRIANGLE": 3, "QUADRILATERAL": 4, "TETRAHEDRON": 4, "BRICK": 8}


@dataclass(frozen=True)
class Zone:
    """The variables in `centred` have a value for each cell, and `corners` lists its nodes."""

    settings: dict[str, str]
    variables: list[Floats]
    centred: list[int]
    corners: Ints | None

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(size - bool(self.centred) for size in _lattice(self.settings))

    def values(self, names: list[str], source: Source) -> Floats:
        """Points × variables. If any variable lies in the cells, the points are their centres."""
        if self.corners is None:
            return np.column_stack(self.variables)
        at_nodes = [n for n in range(len(names)) if n not in self.centred]
        if fields := [names[n] for n in at_nodes if n not in coordinate_columns(names)]:
            source.warn(
                "cell_means",
                f"Values at the nodes were averaged over each cell, for {listed(fields)}.",
            )
        return np.column_stack(
            [
                values if n in self.centred else values[self.corners].mean(axis=1)
                for n, values in enumerate(self.variables)
            ]
        )


def zone_of(settings: dict[str, str], numbers: Floats, width: int, previous: Zone | None) -> Zone:
    if "PASSIVEVARLIST" in settings:
        raise InputError("unsupported", "A zone has passive variables; export it without them.")
    shared = _listed_variables(r"\[([^\]]*)\]", settings.get("VARSHARELIST", ""), width)
    if shared and previous is None:
        raise ValueError("its first zone shares variables with no other")
    centred = _centred(settings.get("VARLOCATION", "").upper(), width)
    own = [n for n in range(width) if n not in shared]
    stated = settings.get("NODES") or settings.get("N")
    lattice = _lattice(settings)
    nodes = int(stated or (math.prod(lattice) if "I" in settings else len(numbers) // len(own)))
    cells = int(settings.get("ELEMENTS") or settings.get("E") or math.prod(n - 1 for n in lattice))
    sizes = [cells if n in centred else nodes for n in own]
    total = sum(sizes)
    if len(numbers) < total or min(sizes) < 1 or (len(numbers) > total and not stated):
        raise ValueError(f"a zone has {len(numbers):,} numbers where {max(total, 1):,} belong")
    if centred or "BLOCK" in (settings.get("DATAPACKING") or settings.get("F") or "").upper():
        columns = np.split(numbers[:total], np.cumsum(sizes[:-1], dtype=int))
    else:
        columns = list(numbers[:total].reshape(nodes, len(own)).T)
    held = dict(enumerate(previous.variables if previous else []))
    held |= dict(zip(own, columns, strict=True))
    corners = None
    if centred and not stated:
        corners = _lattice_corners(lattice)
    elif centred and previous and "CONNECTIVITYSHAREZONE" in settings:
        corners = previous.corners
    elif centred:
        corners = _listed_corners(settings, numbers[total:], nodes, cells)
    return Zone(settings, [held[n] for n in range(width)], centred, corners)


def _lattice(settings: dict[str, str]) -> list[int]:
    return [size for axis in "KJI" if (size := int(settings.get(axis, 1))) > 1]


def _centred(location: str, width: int) -> list[int]:
    """From `([3-5]=CELLCENTERED)`, or from a word for each variable."""
    if "[" in location:
        return _listed_variables(r"\[([^\]]*)\]\s*=\s*CELLCENTERED", location, width)
    return [n for n, word in enumerate(re.findall(r"\w+", location)) if word == "CELLCENTERED"]


def _listed_variables(pattern: str, setting: str, width: int) -> list[int]:
    return [
        n - 1
        for inside in re.findall(pattern, setting)
        for low, high in re.findall(r"(\d+)(?:\s*-\s*(\d+))?", inside)
        for n in range(int(low), min(int(high or low), width) + 1)
    ]


def _lattice_corners(lattice: list[int]) -> Ints:
    nodes = np.arange(math.prod(lattice)).reshape(lattice)
    ends = itertools.product((slice(None, -1), slice(1, None)), repeat=len(lattice))
    return np.column_stack([nodes[end].ravel() for end in ends])


def _listed_corners(settings: dict[str, str], numbers: Floats, nodes: int, cells: int) -> Ints:
    kind = (settings.get("ZONETYPE") or settings.get("ET") or "").upper().removeprefix("FE")
    if kind not in CORNERS:
        raise InputError(
            "unsupported", "A zone has values in polyhedral cells; export them at the nodes."
        )
    if len(numbers) != cells * CORNERS[kind] or not 1 <= numbers.min() <= numbers.max() <= nodes:
        raise ValueError("a zone's cells do not fit its nodes")
    return numbers.astype(np.int64).reshape(cells, -1) - 1
