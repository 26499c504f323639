"""What the tests of the page do again and again."""

import io

import numpy as np
from playwright.sync_api import expect


def table_file(name, columns):
    """A CSV file for a file chooser, from a dict of equally long columns."""
    text = io.StringIO()
    rows = np.column_stack(list(columns.values()))
    np.savetxt(text, rows, "%.9g", ",", header=",".join(columns), comments="")
    return {"name": name, "mimeType": "text/csv", "buffer": text.getvalue().encode()}


def circle(name, radius=1.0, rows=300, names=("x", "y"), seed=0):
    time = 0.1 * np.arange(rows)
    noise = np.random.default_rng(seed).normal(0, 0.03, (2, rows))
    x, y = radius * np.array([np.cos(2 * time), np.sin(2 * time)]) + noise
    return table_file(name, {"time": time, names[0]: x, names[1]: y})


def stored(lab, file, **options):
    return lab.upload(file["buffer"], name=file["name"], **options)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def link(within, name):
    return within.get_by_role("link", name=name, exact=True)


def card(page, title):
    return page.locator(".card").filter(has=page.get_by_role("heading", name=title, exact=True))


def drawn(within):
    """Scrolls to the plots in it, and waits until they are at rest."""
    plots = within.locator(".plots")
    plots.scroll_into_view_if_needed()
    expect(plots).to_have_attribute("aria-busy", "false")
    expect(plots.get_by_role("alert")).to_have_count(0)
    return within


def finished_job(page):
    """Waits for the result that the page is heading for, and gives its ID."""
    alerts = page.get_by_role("alert")
    expect(card(page, "Key values").or_(alerts)).to_be_visible()
    assert alerts.all_inner_texts() == []
    return page.url.rpartition("/")[2]


def pixel(plot, x, y):
    """Where a point of a plot is on the screen."""
    plot.scroll_into_view_if_needed()
    return plot.evaluate(
        """(plot, [x, y]) => {
            const { left, top } = plot.getBoundingClientRect();
            const { xaxis, yaxis } = plot._fullLayout;
            return [left + xaxis._offset + xaxis.d2p(x), top + yaxis._offset + yaxis.d2p(y)];
        }""",
        [float(x), float(y)],
    )


def plotted(plot, expression):
    """Numbers from a plot's first trace, such as `x` or `marker.color`."""
    return np.array(plot.evaluate(f"plot => Array.from(plot.data[0].{expression})"), float)
