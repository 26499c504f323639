"""Runs analyses through their seam, with no server."""

import importlib
import json

import numpy as np

from attractory.analyses.perform import perform
from attractory.analyses.seam import Context
from attractory.core.arrays import as_rows
from attractory.core.timeline import Timeline
from attractory.formats.dataset import Columns, Dataset
from attractory.formats.fields import values_model
from attractory.report.figures import render


def analysis_named(name):
    return importlib.import_module(f"attractory.analyses.{name.replace('-', '_')}").ANALYSIS


class Workbench:
    def __init__(self, scratch):
        self.held = {}
        self.context = Context(self.held.__getitem__, scratch)

    def keep(self, source):
        """The ID of a dataset or a saved result."""
        id = f"id{len(self.held)}"
        self.held[id] = source
        return id

    def add(self, values, timeline=None, *, name="run", names=(), units=(), grid=None, **rest):
        rows = as_rows(values).view()
        rows.flags.writeable = False  # as a stored dataset is
        timeline = Timeline.regular(len(rows)) if timeline is None else timeline
        columns = Columns(rows.shape[1], tuple(names), tuple(units), grid)
        return self.keep(Dataset(name, rows, timeline, columns, **rest))

    def run(self, name, **parameters):
        """The saved result, after the checks that every result must pass."""
        analysis = analysis_named(name)
        saved = perform(analysis, analysis.parameters(**parameters), self.context)
        values_model(analysis.result).model_validate_json(json.dumps(saved.values, allow_nan=False))
        analysis.parameters(**saved.parameters)
        sizes = {}
        for info in saved.array_info:
            for dim, size in zip(info.dims, info.shape, strict=True):
                assert sizes.setdefault(dim, size) == size, f"{info.name} disagrees about {dim}"
        assert analysis.method(saved)
        return saved

    def assert_repeats(self, saved):
        """The recorded parameters give the same numbers."""
        again = self.run(saved.analysis, **saved.parameters)
        assert again.values == saved.values
        for name, array in saved.arrays.items():
            np.testing.assert_array_equal(again.arrays[name], array, err_msg=name)

    def figures(self, saved, format="png"):
        plots = analysis_named(saved.analysis).plots
        return {plot.name: render(plot, saved, format) for plot in plots if plot.when(saved)}
