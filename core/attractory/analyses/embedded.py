"""A finished diffusion map as the input of another analysis."""

from collections.abc import Sequence
from dataclasses import replace

from attractory.analyses.seam import Context
from attractory.analyses.selection import Selection, select
from attractory.analyses.series import Series, load_series, series_of
from attractory.core.arrays import incomplete_rows
from attractory.core.diffusion.coordinates import FIRST_COORDINATE as FIRST_COORDINATE
from attractory.core.diffusion.coordinates import numbered, numbers_of
from attractory.core.errors import InputError
from attractory.core.moments import moments_of
from attractory.formats.dataset import Columns
from attractory.formats.saved import Saved

EMBEDDINGS = ("diffusion-map", "explore")


def embedding_in(saved: Saved) -> Saved:
    """The diffusion map that this result is, or holds as a part."""
    found = saved.part("diffusion_map") if "diffusion_map" in saved.parts else saved
    if "embedding" not in found.arrays:
        raise InputError(
            "no_embedding",
            f"This {saved.analysis} job holds no diffusion map, and its warnings say why; "
            "use a job that has one.",
        )
    return found


def coordinates_of(embedding: Saved, numbers: Sequence[int] | None = None) -> Series:
    """The coordinates ξ_k with these k, or all of them. Outliers are missing rows."""
    held = embedding.arrays["embedding"]
    numbers = numbers_of(held) if numbers is None else numbers
    values = numbered(held, numbers)
    return Series(
        values,
        embedding.timeline.without(embedding.arrays["outlier"] | incomplete_rows(values)),
        Columns(len(numbers), tuple(f"ξ{number}" for number in numbers)),
        (),
    )


def selection_behind(saved: Saved) -> Selection:
    return Selection(**{name: saved.parameters[name] for name in Selection.model_fields})


def rows_behind(saved: Saved, context: Context) -> Series:
    """The dataset's rows that a result was computed from, selected as they were then.

    An embedding's outliers are missing, and have no say in the standardisation.
    """
    dataset, selection = context.dataset(saved.parameters["input"]), selection_behind(saved)
    arrays = saved.part("diffusion_map").arrays if "diffusion_map" in saved.parts else saved.arrays
    if "outlier" not in arrays:
        return load_series(dataset, selection)
    series = series_of(select(dataset, selection))
    series = replace(series, timeline=series.timeline.without(arrays["outlier"]))
    if not selection.standardize:
        return series
    mean, deviation = moments_of(series.values, series.timeline.present)
    columns = replace(series.columns, units=())
    return replace(series, values=(series.values - mean) / deviation, columns=columns)
