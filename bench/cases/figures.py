"""Figures and the report, beside their own time on a tenth of the data, which should be alike."""

import io
import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from matplotlib.image import imread

from attractory.analyses.catalog import plots_of
from attractory.core.flows.wakes import wakes
from attractory.report.figures import render
from attractory.report.html import report_html
from bench.cases.dmd import RECORD_ROWS
from bench.harness import Bench, Comparison, Peer, Run, measured
from bench.served import Served
from bench.stored import Stored, explored, stored

LEVEL = 1 / 2
FEWEST_ROWS = 3_000  # that still give every figure
MOST_BYTES = 1_000_000
WAKE_SIZES = (30, 600), (100, 1_800), (300, 6_000), (1_000, 18_000)


def explore_figures(bench: Bench) -> Iterator[Comparison]:
    rows = bench.sized(*RECORD_ROWS)
    fewer = max(rows // 10, FEWEST_ROWS)
    job, smaller = explored(bench, rows), explored(bench, fewer)
    size, against = f"{rows:,} rows", f"ours on {fewer:,} rows"
    yield (every := _all_figures(f"explore, {size}", [job], against, [smaller]))

    _, name, _ = max(every.library.answer)
    ours, peer = (measured(partial(_drawn, each, name), 3) for each in (job, smaller))
    path = bench.folder / "figure.png"
    served = Served(
        _by_http(bench, job, f"figures/{name}.png", 3),
        bench.server.command("fetch", job.id, "--figure", name, "--out", path, most_runs=2),
    )
    assert served.http.answer == path.read_bytes() == ours.answer
    largest = max(len(_drawn(job, name, format)) for format in ("svg", "pdf"))
    assert largest < MOST_BYTES
    agreement = f"SVG and PDF within {largest / 1e3:,.0f} kB"
    work = f"The slowest, {name}, {size}"
    yield Comparison(work, ours, _peer(against, peer), agreement, served, LEVEL)

    ours, peer = (measured(partial(report_html, e.saved, e.result), 1) for e in (job, smaller))
    served = Served(_by_http(bench, job, "report.html", 1))
    count = len(job.result["figures"])
    for page in (ours.answer.encode(), served.http.answer):
        assert page.count(b"<figure ") == count and len(page) < count * MOST_BYTES / 4
    agreement = f"{count} figures in {len(page) / 1e6:.1f} MB"
    yield Comparison(f"report.html, {size}", ours, _peer(against, peer), agreement, served, LEVEL)


def field_figures(bench: Bench) -> Iterator[Comparison]:
    """The analyses that are left out here draw as the parts of explore do."""
    step = bench.sized(1, 2, 3)
    (mao, *others), (less_mao, *less) = (_on_wakes(bench, *WAKE_SIZES[n]) for n in (step, step - 1))
    size, against = "7 × {:,} × {:,}".format(*WAKE_SIZES[step]), "ours on a tenth"
    yield _all_figures(f"mao, {size}", [mao], against, [less_mao])
    yield _all_figures(f"pod, dmd and sweep, {size}", others, against, less)


def _on_wakes(bench: Bench, snapshots: int, width: int) -> list[Stored]:
    flow = wakes(7, snapshots, width)
    x, y = flow.points.T.reshape(2, *flow.shape)
    runs = [
        bench.server.lab.upload(
            {"time": run.timeline.time, "u": run.values.reshape(-1, *flow.shape), "x": x, "y": y},
            name=run.name,
            attribute=f"drag={run.drag}",
        )
        for run in flow.runs
    ]
    return [
        stored(bench, "mao", inputs=runs, clusters=50, restarts=2),
        stored(bench, "pod", inputs=runs, rank=6),
        stored(bench, "dmd", input=runs[0], rank=6),
        stored(bench, "sweep", analysis="pod", parameters={"rank": 3}, each=runs, against="drag"),
    ]


def _all_figures(
    of: str, jobs: Sequence[Stored], against: str, smaller: Sequence[Stored]
) -> Comparison:
    """The answer is each figure's time, name and picture."""

    def each(jobs: Sequence[Stored]) -> Iterator[tuple[float, str, bytes]]:
        for job in jobs:
            for name in job.result["figures"]:
                started = time.perf_counter()
                picture = _drawn(job, name)
                yield time.perf_counter() - started, name, picture

    assert [job.result["figures"] for job in jobs] == [job.result["figures"] for job in smaller]
    list(islice(each(smaller), 3))  # which load the fonts and the like
    peer, ours = (measured(partial(list, each(some)), 1) for some in (smaller, jobs))
    assert all(imread(io.BytesIO(picture))[..., :3].std() > 0.02 for *_, picture in ours.answer)
    work = f"{len(ours.answer)} figures of {of}"
    return Comparison(work, ours, _peer(against, peer), "none is blank", target=LEVEL)


def _drawn(job: Stored, name: str, format: str = "png") -> bytes:
    return render(plots_of(job.saved)[name], job.saved, format)


def _by_http(bench: Bench, job: Stored, route: str, runs: int) -> Run:
    url = f"/v1/jobs/{job.id}/{route}"
    return bench.server.http(lambda: bench.server.lab.http.get(url).content, runs)


def _peer(name: str, run: Run) -> Peer:
    return Peer(name, run.seconds, run.megabytes)


CASES = [explore_figures, field_figures]
