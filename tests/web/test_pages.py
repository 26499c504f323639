"""Signing in, forms, the life of a job, and finding work again."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.deployment import TOKEN
from tests.web.steps import button, card, circle, drawn, finished_job, link, stored, table_file


def test_the_token_in_the_printed_address_signs_in_and_vanishes(page):
    assert TOKEN not in page.url
    assert TOKEN not in page.evaluate("JSON.stringify([document.cookie, { ...localStorage }])")
    page.reload()
    button(page, "Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()


def test_a_shared_link_survives_a_wrong_token_and_sign_in(tab, embedded):
    job = embedded.run("pod", inputs=stored(embedded, circle("shared.csv")))["job"]
    page = tab.page
    page.goto(f"/#/jobs/{job}")
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("unknown or revoked")
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")
    assert finished_job(page) == job


def test_a_refused_file_is_read_with_an_option(page, embedded):
    rows = "".join(f"0{day}/02/2024,{day**2}\n" for day in (1, 2, 3, 4))
    file = {"name": "days.csv", "mimeType": "text/csv", "buffer": f"date,a\n{rows}".encode()}
    page.get_by_label("Attributes").fill("rig=north\nflow = 2.5")
    page.get_by_label("Drop files here").set_input_files(file)
    upload = card(page, "days.csv")
    expect(upload.get_by_role("alert")).to_contain_text("date_order")
    upload.get_by_label("date_order").select_option("dmy")
    button(upload, "Try again").click()
    expect(upload).to_contain_text("86400 s")
    expect(upload.locator(".facts .chip")).to_have_text(["rig = north", "flow = 2.5"])

    upload.get_by_text("Read options and attributes").click()
    upload.get_by_label("dt", exact=True).fill("2")
    button(upload, "Read again and replace").click()
    expect(upload.locator(".facts")).to_contain_text("0 to 6 s")
    [dataset] = embedded.http.get("/v1/datasets?name=days.csv").json()["items"]
    assert dataset["options"] == {"date_order": "dmy", "dt": 2}


def test_a_failed_request_is_mended_rerun_chained_and_deleted(page, embedded):
    stored(embedded, circle("mended.csv"))
    link(page, "Analyse").click()
    page.get_by_role("radio", name="Diffusion map Find").check()
    button(page, "Choose input").click()
    page.get_by_label("Search by name").fill("mended")
    page.get_by_role("radio", name="mended.csv").check()
    button(page, "Use").click()
    page.get_by_label("start").fill("1,5")
    button(page, "Run").click()
    expect(page.get_by_role("alert")).to_contain_text('start: "1,5" is not a number')
    page.get_by_label("start").fill("1e3")
    button(page, "Run").click()
    expect(card(page, "It failed")).to_contain_text("No row of mended.csv")

    link(page, "Change the request and try again").click()
    expect(page.get_by_label("start")).to_have_value("1000")
    page.get_by_label("start").fill("1.5")
    page.get_by_role("checkbox", name="y", exact=True).check()
    page.get_by_label("delays").fill("1")
    button(page, "Run").click()
    first = finished_job(page)
    parameters = embedded.result(first)["provenance"]["parameters"]
    assert (parameters["start"], parameters["columns"], parameters["delays"]) == (1.5, ["y"], 1)

    link(page, "Koopman").click()
    button(page, "Run").click()
    assert embedded.result(finished_job(page))["provenance"]["inputs"][0]["id"] == first
    button(page, "Rerun").click()
    expect(page.get_by_text("Its numbers are identical")).to_be_visible()

    page.goto(f"/#/jobs/{first}")
    expect(page.get_by_role("heading", level=1)).to_have_text("Diffusion map")
    button(page, "Delete").click()
    button(page.get_by_role("dialog"), "Delete").click()
    button(page, "Delete anyway").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Results")
    assert embedded.http.get(f"/v1/jobs/{first}").status_code == 404


def test_a_running_job_shows_progress_and_is_cancelled(page, embedded):
    noise = embedded.upload(np.random.default_rng(0).normal(size=(5_000, 40)), name="noise")
    job = embedded.submit("mao", inputs=[noise, noise], clusters=500, restarts=100_000)["id"]
    page.goto(f"/#/jobs/{job}")
    expect(page.locator(".heading .badge")).to_have_text("running")
    expect(page.get_by_role("progressbar")).to_be_visible()
    button(page, "Cancel").click()
    expect(card(page, "It was cancelled")).to_be_visible()
    assert embedded.job(job)["status"] == "cancelled"


def test_sweeps_are_set_up_over_ticked_datasets_and_over_values(page, embedded):
    for radius in 1, 2:
        stored(embedded, circle(f"swept {radius}.csv", radius), attribute=f"radius={radius}")
    page.goto("/#/datasets?name=swept")
    page.get_by_label("Select swept 1.csv").check()
    page.get_by_label("Select swept 2.csv").check()
    link(page, "Analyse each, against an attribute").click()
    page.get_by_role("combobox", name="analysis").select_option("pod")
    expect(page.get_by_role("combobox", name="against")).to_have_value("radius")
    page.get_by_label("rank").fill("2")
    button(page, "Run").click()
    values = embedded.result(finished_job(page))["values"]
    assert values["x"] == [1, 2]
    assert [one["total_energy"] for one in values["results"]] == pytest.approx([1, 4], rel=0.02)

    link(page, "Change…").click()
    page.get_by_label("Sweep over").select_option("vary")
    page.get_by_role("combobox", name="vary").select_option("rank")
    page.get_by_role("textbox", name="over").fill("1, 2")
    button(page, "Run").click()
    values = embedded.result(finished_job(page))["values"]
    assert [one["rank"] for one in values["results"]] == [1, 2]


def test_datasets_are_searched_and_paged(page, embedded):
    file = table_file("", {"time": [0, 1, 2], "a": [3, 1, 2]})
    for number in range(27):
        stored(embedded, file | {"name": f"paged {number}"}, attribute=f"odd={number % 2}")
    link(page, "Datasets").click()
    names = page.locator("tbody th")
    page.get_by_role("searchbox", name="Name").fill("PAGED")
    page.keyboard.press("Enter")
    expect(link(page, "Clear")).to_be_visible()
    link(page, "Older").click()
    expect(names).to_have_text(["paged 1", "paged 0"])
    page.get_by_label("Attribute").fill("odd=1")
    page.get_by_label("Since").fill("2020-01-01")
    button(page, "Search").click()
    expect(names).to_have_count(13)
    page.get_by_label("Until").fill("2020-01-02")
    button(page, "Search").click()
    expect(page.get_by_text("Nothing matches")).to_be_visible()


def test_nothing_is_wider_than_a_phone(page, embedded):
    ids = [stored(embedded, circle("w" * 120 + f"{n}.csv", n)) for n in (1, 2)]
    job = embedded.run("mao", inputs=ids)["job"]
    page.set_viewport_size({"width": 360, "height": 700})
    for address, landmark in {
        "": "tbody",
        "datasets": "tbody input",
        f"datasets/{ids[0]}": ".facts",
        f'new?analysis=mao&with={{"inputs":["{ids[0]}"]}}': "label.chip",
        f"jobs/{job}": "pre",
    }.items():
        page.goto(f"/#/{address}")
        expect(page.locator(landmark).first).to_be_visible()
        if page.locator(".plots").count():
            drawn(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
