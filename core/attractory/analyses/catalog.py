"""Every analysis, found by looking through this package."""

import importlib
import pkgutil
from functools import cache
from typing import Any

import attractory.analyses
from attractory.analyses.seam import Analysis, Plot
from attractory.formats.saved import Saved


@cache
def analyses() -> dict[str, Analysis[Any, Any]]:
    found = pkgutil.iter_modules(attractory.analyses.__path__, "attractory.analyses.")
    modules = [importlib.import_module(module.name) for module in found]
    return {m.ANALYSIS.name: m.ANALYSIS for m in modules if hasattr(m, "ANALYSIS")}


def plots_of(saved: Saved) -> dict[str, Plot]:
    """The figures that this result can show."""
    return {plot.name: plot for plot in analyses()[saved.analysis].plots if plot.when(saved)}
