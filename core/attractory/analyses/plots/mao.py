"""Figures of a comparison of runs."""

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

from attractory.analyses.drawing import some_of
from attractory.analyses.plots.fields import draw_fields
from attractory.analyses.plots.runs import legend_of_runs, look, scatter_runs, shortened
from attractory.analyses.seam import Plot
from attractory.core.arrays import Floats
from attractory.core.overlap.findings import FLOORS_APART, VISITED, clear_correlations
from attractory.core.overlap.maps import Correlation
from attractory.core.wording import label
from attractory.formats.saved import Saved

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_ANNOTATED = 10
MOST_NAMED = 60
MOST_NUMBERED_CENTROIDS = 60
CENTROIDS_SHOWN = 8
GREY = "0.7"
IN_CELL: dict[str, Any] = {"ha": "center", "va": "center", "in_layout": False}


def draw_distance(figure: Figure, saved: Saved) -> None:
    distance, floor = (np.array(saved.values[name], float) for name in ("distance", "noise_floor"))
    count = len(distance)
    figure.set_size_inches(7.0, 5.6 if count > 3 else 4.2)
    axes = figure.subplots()
    image = axes.imshow(distance, cmap="viridis", vmin=0)
    figure.colorbar(image, label="MAO", shrink=0.85)
    _name_runs(axes, saved, across=True)
    same = (distance < FLOORS_APART * floor) & ~np.eye(count, dtype=bool)
    if count <= MOST_ANNOTATED:
        for (row, column), value in np.ndenumerate(distance):
            colour = "black" if value > 0.6 * distance.max() else "white"
            text = f"{value:.3g}" + "*" * int(same[row, column])
            axes.text(column, row, text, color=colour, size=8, **IN_CELL)
    else:
        rows, columns = np.nonzero(same)
        axes.scatter(columns, rows, s=500 / count, c="white", marker="*", linewidths=0)
    if same.any():
        axes.set_title("* not distinguishable from the noise floor", loc="right", size=8)


def draw_map(figure: Figure, saved: Saved) -> None:
    maps = [("map", "stress", "MAO"), ("cluster_map", "cluster_stress", "Cluster MAO")]
    maps = maps[: 1 + _has_clusters(saved)]
    names = shortened(saved.values["labels"])
    zoom = 1.0 if len(names) <= MOST_ANNOTATED else 1.5
    figure.set_size_inches(zoom * (7.0 + 1.5 * _has_clusters(saved)), zoom * 4.0)
    for axes, (key, stress, title) in zip(
        figure.subplots(1, len(maps), squeeze=False)[0], maps, strict=True
    ):
        points = np.array(saved.values[key])[:, :2]
        for run, point in enumerate(points):
            axes.scatter(point[0], point[1], s=55, alpha=0.85, **look(run))
        _number_places(axes, points)
        axes.set_aspect("equal", adjustable="datalim")
        axes.margins(0.15)
        axes.set_title(f"{title}, stress {saved.values[stress]:.2f}")
        _name_axes(axes, saved, key)
    legend_of_runs(axes, [f"{run + 1}: {name}" for run, name in enumerate(names)])


def draw_snapshot_map(figure: Figure, saved: Saved) -> None:
    figure.set_size_inches(7.0, 4.8)
    axes = figure.subplots()
    scatter_runs(axes, saved, saved.arrays["snapshot_map"], saved.arrays["selected"])
    centroids = saved.arrays["centroid_map"][:, :2]
    axes.scatter(
        centroids[:, 0], centroids[:, 1], s=16, c="white", edgecolors="black", linewidths=0.7
    )
    if len(centroids) <= MOST_NUMBERED_CENTROIDS:
        _number_centroids(axes, centroids)
    axes.set_title(
        f"Snapshots and centroids, {saved.values['snapshot_share_kept']:.0%} of the variance"
    )
    _name_axes(axes, saved, "snapshot_map")


def draw_probabilities(figure: Figure, saved: Saved) -> None:
    probabilities = np.array(saved.values["probabilities"])
    runs, clusters = probabilities.shape
    figure.set_size_inches(8.5, min(1.6 + 0.24 * runs, 9))
    axes = figure.subplots()
    percent = np.ma.masked_where(probabilities < VISITED, 100 * probabilities)
    largest = 100 * probabilities.max()
    image = axes.imshow(percent, cmap="YlGnBu", vmin=0, vmax=largest, aspect="auto")
    figure.colorbar(image, label="Share of the run (%)", pad=0.015)
    _name_runs(axes, saved)
    axes.set_xlabel("Cluster")
    axes.locator_params("x", integer=True, min_n_ticks=1)
    if clusters <= 50 and runs <= 30:
        for (run, cluster), value in np.ma.ndenumerate(percent):
            colour = "white" if value > 0.55 * largest else "black"
            size = 5.5 if clusters > 25 else 8
            axes.text(cluster, run, f"{value:.0f}", color=colour, size=size, **IN_CELL)


def draw_labels(figure: Figure, saved: Saved) -> None:
    names = shortened(saved.values["labels"])[:MOST_NAMED]
    across = 1 + (len(names) > 4) + 2 * (len(names) > 12)
    down = -(-len(names) // across)
    figure.set_size_inches(7.0 + 2 * (across > 2), 0.8 + 1.25 * down)
    panels = figure.subplots(down, across, sharey=True, squeeze=False).ravel()
    time, cluster = saved.arrays["time"], saved.arrays["cluster"]
    for run, (axes, name) in enumerate(zip(panels, names, strict=False)):
        rows = some_of((saved.arrays["run"] == run) & (cluster >= 0), 5_000)
        used = saved.arrays["selected"][rows]
        for own, colour in ((rows[~used], GREY), (rows[used], look(run)["color"])):
            axes.scatter(time[own], cluster[own], 3, color=colour, linewidths=0, rasterized=True)
        axes.set_title(name, loc="left", size=8.5)
        axes.locator_params("y", integer=True, nbins=3, min_n_ticks=1)
    for axes in panels[len(names) :]:
        axes.set_visible(False)
    figure.supxlabel(label("Time", saved.time_unit), size=9.5)
    figure.supylabel("Cluster", size=9.5)


def draw_centroids(figure: Figure, saved: Saved) -> None:
    probabilities = np.array(saved.values["probabilities"])
    names = shortened(saved.values["labels"])
    # Each run's most visited cluster, then each run's second, so that every run is shown.
    favourites = dict.fromkeys(np.argsort(-probabilities, kind="stable").T.ravel().tolist())
    shown = sorted(list(favourites)[:CENTROIDS_SHOWN])
    titles = [f"Cluster {k}\nmost in {names[probabilities[:, k].argmax()]}" for k in shown]
    centroids = saved.arrays["centroids"][shown]
    draw_fields(figure, centroids, titles, saved.columns, signed=False, unit=saved.data_unit)


def _has_clusters(saved: Saved) -> bool:
    return "cluster" in saved.arrays


def _name_runs(axes: Axes, saved: Saved, across: bool = False) -> None:
    names = shortened(saved.values["labels"])
    axes.spines[:].set_visible(True)
    if len(names) > MOST_NAMED:
        axes.set_ylabel("Run, from 0")
        return
    size = 9 if len(names) <= 15 else 6
    axes.set_yticks(range(len(names)), names, size=size)
    if across:
        turn = 40 if len(names) <= 15 else 90
        axes.set_xticks(range(len(names)), names, size=size, rotation=turn, rotation_mode="xtick")


def _name_axes(axes: Axes, saved: Saved, key: str) -> None:
    clear = clear_correlations(
        [Correlation(**entry) for entry in saved.values["correlations"]], key
    )
    for axis, name_axis in ((1, axes.set_xlabel), (2, axes.set_ylabel)):
        text = f"Axis {axis}"
        if own := [entry for entry in clear if entry.axis == axis]:
            best = min(own, key=lambda entry: entry.p_value)
            text += f" (r = {best.correlation:+.2f} with {shortened([best.attribute])[0]})"
        name_axis(text)


def _number_centroids(axes: Axes, centroids: Floats) -> None:
    """A number is left out where it would run into an earlier one."""
    room = 0.045 * np.ptp(centroids, axis=0).max()
    numbered: list[Floats] = []
    for number, place in enumerate(centroids):
        if all(np.abs(place - other).max() >= room for other in numbered):
            numbered.append(place)
            axes.annotate(str(number), tuple(place), (3, 3), textcoords="offset points", size=6.5)


def _number_places(axes: Axes, points: Floats) -> None:
    """The runs' numbers beside their points; runs that coincide share one label."""
    left = list(range(len(points)))
    while left:
        gaps = np.linalg.norm(points[left] - points[left[0]], axis=1)
        group = [run for run, gap in zip(left, gaps, strict=True) if gap <= 0.05 * np.ptp(points)]
        text = textwrap.fill(", ".join(str(run + 1) for run in group), 12)
        axes.annotate(
            text, points[group[0]], (0, 7), textcoords="offset points", ha="center", size=8
        )
        left = [run for run in left if run not in group]


PLOTS = (
    Plot("distance", "MAO between every two runs.", draw_distance),
    Plot("map", "The runs, placed so that distances on the page follow their MAO.", draw_map),
    Plot(
        "snapshot_map",
        "The selected snapshots, and the numbered centroids, on their two principal axes.",
        draw_snapshot_map,
        _has_clusters,
    ),
    Plot(
        "probabilities",
        "The share of each run in each cluster; shares under 1% are blank.",
        draw_probabilities,
        _has_clusters,
    ),
    Plot(
        "labels",
        "Each run's cluster over time. Grey snapshots lie outside start and stop.",
        draw_labels,
        _has_clusters,
    ),
    Plot(
        "centroids", "Centroids of the runs' most visited clusters.", draw_centroids, _has_clusters
    ),
)
