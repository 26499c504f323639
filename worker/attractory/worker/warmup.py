"""What an idle child does ahead of time, so that no request pays for imports or compilation."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from attractory.analyses.catalog import analyses
from attractory.analyses.perform import perform
from attractory.analyses.seam import Context
from attractory.core.timeline import Timeline
from attractory.formats.dataset import Columns, Dataset

ROWS = 600


def _rehearse(name: str, **parameters: Any) -> None:
    angle = 0.3 * np.arange(ROWS)[:, None] + np.arange(8)
    values = np.cos(angle) + 0.1 * np.random.default_rng(0).standard_normal(angle.shape)
    values.flags.writeable = False
    dataset = Dataset("ring", values, Timeline.regular(ROWS), Columns(values.shape[1]))
    analysis = analyses()[name]
    with TemporaryDirectory() as scratch:
        context = Context(lambda _: dataset, Path(scratch))
        perform(analysis, analysis.parameters(**parameters), context)


STEPS: dict[str, list[Callable[[], object]]] = {
    "jobs": [
        partial(_rehearse, "diffusion-map", input="ring"),
        partial(_rehearse, "mao", inputs=["ring", "again"]),
        partial(_rehearse, "explore", input="ring"),
        partial(_rehearse, "ring-fit", input="ring"),
    ],
    "errands": [
        partial(import_module, name)
        for name in ("attractory.formats.ingest", "polars", "attractory.report.html")
    ],
}
