"""Users' names stay text in the page, its plots and the report."""

import json
import subprocess

import numpy as np
from playwright.sync_api import expect

from tests.support.deployment import TOKEN, clean_environment
from tests.support.programs import shell_path
from tests.web.steps import button, card, circle, drawn, finished_job, link, stored

# Short enough that no plot cuts them.
NAMES = ["<b>a</b>&lt;%{x}", "<img src=x onerror=a>"]
COLUMNS = ["<a href=//x>$y$</a>", "<i>'`id`$(id)</i>"]
ATTRIBUTE = "<u>n</u>=<script>a</script>"
MARKUP = "main :is(b, i, u, script, img[src=x], svg a, tspan[style*=bold], tspan[style*=italic])"


def test_hostile_names_stay_text_in_the_page_and_the_report(tab, page, embedded):
    files = [circle(name, n + 1, names=COLUMNS) for n, name in enumerate(NAMES)]
    ids = [stored(embedded, file, attribute=ATTRIBUTE) for file in files]

    def shows(within, *texts):
        for text in texts:
            expect(within).to_contain_text(text)
        expect(page.locator(MARKUP)).to_have_count(0)

    link(page, "Datasets").click()
    shows(page.locator("main"), *NAMES, ATTRIBUTE.replace("=", " = "))
    link(page, NAMES[0]).click()
    shows(drawn(card(page, "How it was read")).locator(".plots"), *COLUMNS)
    assert page.title().startswith(NAMES[0])

    page.goto(f"/#/jobs/{embedded.run('diffusion-map', input=ids[0])['job']}")
    view = drawn(card(page, "The state space"))
    view.get_by_label("Colour by").select_option(label=COLUMNS[0])
    shows(drawn(view).locator(".plane"), COLUMNS[0])
    shows(view.locator(".timeline"), COLUMNS[0])

    request = json.dumps({"inputs": ids, "columns": COLUMNS, "clusters": 4})
    page.goto(f"/#/new?analysis=mao&with={request.replace('#', '%23')}")
    shows(page.locator("form"), *NAMES, *COLUMNS)
    button(page, "Run").click()
    job = finished_job(page)
    view = drawn(card(page, "Two runs side by side"))
    for place in ".matrix", ".shares", ".selection":
        shows(view.locator(place), *NAMES)
    assert tab.errors == []

    page.goto(f"/v1/jobs/{job}/report.html")
    for text in *NAMES, *COLUMNS:
        expect(page.locator("body")).to_contain_text(text)
    expect(page.locator("a, i, u, script, img[src=x], :not(figcaption) > b")).to_have_count(0)
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    assert TOKEN not in page.content()
    assert tab.errors == []

    environment = clean_environment(url=embedded.url, token=TOKEN)
    environment |= {"no_proxy": "127.0.0.1", "PATH": shell_path()}
    command = ["sh", "-c", page.locator("pre").inner_text()]
    reply = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    again = embedded.job(json.loads(reply)["id"], wait=100)
    assert again["reused_from"] == ""
    first, second = embedded.result(job), embedded.result(again["id"])
    assert second["provenance"]["parameters"] == first["provenance"]["parameters"]
    assert second["provenance"]["parameters"]["columns"] == COLUMNS
    np.testing.assert_allclose(second["values"]["distance"], first["values"]["distance"], 1e-12)
