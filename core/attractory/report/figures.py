"""Draws a result's figures in the house style."""

import io
from dataclasses import fields, is_dataclass, replace
from typing import Any, Literal

import matplotlib.style
from cycler import cycler
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from attractory.analyses.drawing import COLOURS
from attractory.analyses.seam import Plot
from attractory.formats.saved import Saved

type ImageFormat = Literal["png", "svg", "pdf"]

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "figure.dpi": 200,
    "figure.figsize": (7.0, 4.2),
    "font.size": 9.5,
    "image.cmap": "viridis",
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "lines.markersize": 4.5,
    "pdf.fonttype": 42,
    "svg.hashsalt": "attractory",
}
SAVING: dict[str, Any] = {"png": {"pil_kwargs": {"compress_level": 3}}}


def render(plot: Plot, saved: Saved, format: ImageFormat) -> bytes:
    with matplotlib.style.context(["default", STYLE]):
        figure = Figure(layout=(layout := ConstrainedLayoutEngine()))
        FigureCanvasAgg(figure)
        plot.draw(figure, _without_mathtext(saved))
        # A figure that still has its engine when it is saved is drawn twice.
        layout.execute(figure)
        figure.set_layout_engine(None)
        figure.savefig(image := io.BytesIO(), format=format, **SAVING.get(format, {}))
    return image.getvalue()


def _without_mathtext(held: Any) -> Any:
    """Matplotlib reads text between dollar signs as a formula; users' names must stay text."""
    match held:
        case str():
            return held.replace("$", r"\$")
        case list() | tuple():
            return type(held)(map(_without_mathtext, held))
        case dict():
            return {key: _without_mathtext(item) for key, item in held.items()}
        case _ if is_dataclass(held) and not isinstance(held, type):
            changed = {f.name: _without_mathtext(getattr(held, f.name)) for f in fields(held)}
            return replace(held, **changed)
    return held
