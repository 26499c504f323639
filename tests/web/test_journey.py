"""From a file to a report, as a new user would go."""

import re

import numpy as np
from playwright.sync_api import expect

from attractory.core.flows.convection import convection
from tests.support.deployment import TOKEN
from tests.web.steps import (
    button,
    card,
    circle,
    drawn,
    finished_job,
    link,
    pixel,
    plotted,
    stored,
    table_file,
)


def test_a_file_is_explored_in_linked_views_and_reported(tab, embedded):
    page, flow = tab.page, convection(2_000)
    page.goto("/")
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")
    columns = {"time": flow.timeline.time} | dict(zip(flow.columns, flow.values.T, strict=True))
    page.get_by_label("Drop files here").set_input_files(table_file("cell.csv", columns))
    upload = drawn(card(page, "cell.csv"))
    expect(upload).to_contain_text("2,000")
    expect(upload).to_contain_text("3.4 s")

    button(upload, "Explore").click()
    job = finished_job(page)
    findings = card(page, "Findings")
    expect(findings.get_by_role("listitem")).to_have_text(
        embedded.result(job)["values"]["findings"]
    )
    expect(findings.get_by_role("img").first).to_be_visible()

    view = drawn(card(page, "The state space"))
    plane, space = view.locator(".plane"), view.locator(".space")
    points = np.column_stack([plotted(plane, "x"), plotted(plane, "y")])
    page.mouse.move(*pixel(plane, -0.6, -0.6))
    page.mouse.down()
    for corner in (0.6, -0.6), (0.6, 0.6), (-0.6, 0.6):
        page.mouse.move(*pixel(plane, *corner), steps=3)
    page.mouse.up()
    status = view.get_by_role("status")
    expect(status).to_contain_text("visits")
    selected = int(re.match(r"[\d,]+", status.inner_text())[0].replace(",", ""))
    reach = np.abs(points).max(axis=1)
    assert 0 < (reach < 0.57).sum() <= selected <= (reach < 0.63).sum()
    drawn(view)
    assert len(plotted(space, "x")) == selected

    # The longest visit, seen up close, fills the timeline's bars while it lasts.
    visit = status.get_by_role("button").first
    first, last = map(float, re.findall(r"[\d.]+", visit.inner_text()))
    visit.click()
    timeline = view.locator(".timeline")
    bars = np.array(timeline.evaluate("plot => [plot.data[1].x, plot.data[1].y]"))
    during = bars[1, (bars[0] > first) & (bars[0] < last)]
    assert len(during) >= (last - first) / 3.4 - 2
    assert (during == 100).all()

    eye = "plot => plot.layout.scene.camera.eye"
    before = space.evaluate(eye)
    space.press("ArrowLeft")
    assert space.evaluate(eye)["x"] != before["x"]

    with page.expect_download() as download:
        link(page, "Download report").click()
    report = download.value.path().read_text()
    assert report.count("data:image/svg+xml") == len(embedded.result(job)["figures"])
    assert tab.errors == []


def test_colours_and_selections_follow_the_rows_that_the_job_selected(page, embedded):
    file = circle("strided.csv", rows=900)
    table = np.loadtxt(file["buffer"].splitlines(), delimiter=",", skiprows=1)[100:801:2]
    request = {"input": stored(embedded, file), "start": 10, "stop": 80, "stride": 2}
    job = embedded.run("diffusion-map", columns="x", delays=2, **request)["job"]
    across = embedded.array(job, "embedding")[:, 0]
    present = embedded.array(job, "segment") >= 0
    assert not present.all()

    page.goto(f"/#/jobs/{job}")
    view = drawn(card(page, "The state space"))
    view.get_by_label("Colour by").select_option(label="y")
    plane = drawn(view).locator(".plane")
    shown = sorted(zip(plotted(plane, "x"), plotted(plane, "marker.color"), strict=True))
    np.testing.assert_allclose(shown, sorted(zip(across[present], table[present, 2], strict=True)))

    view.get_by_text("Select by numbers").click()
    view.get_by_label("x from").fill("0.25")
    view.get_by_label("Time to").fill("50.05")
    page.keyboard.press("Enter")
    inside = present & (across >= 0.25) & (table[:, 0] <= 50.05)
    visits = (np.diff(inside.astype(int), prepend=0) == 1).sum()
    expect(view.get_by_role("status")).to_contain_text(
        re.compile(rf"^{inside.sum()} rows \(.*\) in {visits} visits")
    )


def test_runs_are_compared_and_picked_in_the_matrix_and_on_the_map(tab, page, embedded):
    radii = {"small.csv": 1.0, "twin.csv": 1.0, "large.csv": 3.0, "larger.csv": 4.0}
    files = [circle(name, radius, seed=n) for n, (name, radius) in enumerate(radii.items())]
    page.get_by_label("Drop files here").set_input_files(files)
    link(page, "Compare these 4 runs").click()
    page.get_by_label("clusters").fill("12")
    button(page, "Run").click()
    values = embedded.result(finished_job(page))["values"]
    assert values["labels"] == list(radii)

    view = drawn(card(page, "Two runs side by side"))
    status = view.get_by_role("status")
    shared = np.flatnonzero(np.min(values["probabilities"][:2], axis=0) >= 0.01)
    expect(status).to_contain_text("cannot be told apart")
    expect(status).to_contain_text(f"({', '.join(map(str, shared))})")

    page.mouse.click(*pixel(view.locator(".matrix"), 3, 2), delay=50)
    expect(status).to_contain_text(f"twin.csv and large.csv are {values['distance'][1][2]:.4g} ap")
    expect(status).to_contain_text("share no cluster")

    page.mouse.click(*pixel(view.locator(".map"), *values["map"][3]), delay=50)
    expect(status).to_contain_text("larger.csv and large.csv")
    shares = plotted(view.locator(".shares"), "y")
    np.testing.assert_allclose(shares, 100 * np.array(values["probabilities"][3]))

    link(status, "larger.csv").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("larger.csv")
    assert tab.errors == []


def test_the_api_docs_need_no_other_host(tab):
    tab.page.goto("/docs")
    tab.page.get_by_text("/v1/analyses/explore").click()
    expect(tab.page.get_by_role("button", name="Try it out")).to_be_visible()
    assert tab.errors == []
