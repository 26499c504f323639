"""Workbooks as pandas, old Excel and LibreOffice save them."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.support.files import TIME, VALUES, xlsx, zipped

A = VALUES[:, 0]


def saved(frame, **options):
    frame.to_excel(buffer := io.BytesIO(), engine="xlsxwriter", **options)
    return buffer.getvalue()


def ods(kind, cells):
    attribute = {"float": "value", "date": "date-value", "time": "time-value"}
    rows = "".join(
        "<table:table-row>"
        + "".join(
            f'<table:table-cell office:value-type="{own}" office:{attribute[own]}="{cell}"/>'
            for own, cell in zip((kind, "float"), row, strict=True)
        )
        + "</table:table-row>"
        for row in zip(cells, A / 7, strict=True)
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<table:table table:name="log">{rows}</table:table>',
        }
    )


@pytest.mark.parametrize("as_index", [False, True])
@pytest.mark.parametrize("seconds", [0.001, 0.25, 60, 6 * 3600, 7 * 3600])
def test_the_durations_of_a_data_frame_are_seconds(read, seconds, as_index):
    time = pd.to_timedelta(seconds * np.arange(30), "s")
    frame = pd.DataFrame({"a": A}, time) if as_index else pd.DataFrame({"time": time, "a": A})
    found = read(saved(frame, index=as_index))
    np.testing.assert_allclose(found.time, seconds * np.arange(30), rtol=1e-12)
    assert (found.columns, found.dt, found.time_unit) == (["a"], seconds, "s")


@pytest.mark.parametrize(
    "content",
    [
        saved(pd.DataFrame({"time": pd.to_timedelta(np.arange(30), "D"), "a": A})),
        xlsx(log=[["time", "a"], *zip(TIME / 86_400, A, strict=True)]),
    ],
    ids=["whole days", "no format"],
)
def test_times_that_may_be_days_need_their_unit(read, content):
    assert "time_unit" in read.refusal(content, "ambiguous_time")
    assert read(content, time_unit="d").time_unit == "d"


@pytest.mark.parametrize("step", [1, 0.25, 1 / 30, 1 / 1024, 1 / 48_000])
def test_other_times_are_seconds(read, step):
    found = read(xlsx(log=[["time", "a"], *zip(step * np.arange(30), A, strict=True)]))
    assert (found.dt, found.time_unit) == (pytest.approx(step), "s")


@pytest.mark.parametrize(
    ("kind", "cells"),
    [
        ("float", TIME),
        ("date", [f"2024-03-01T10:00:{time:05.2f}" for time in TIME]),
        ("time", [f"PT10H00M{time:05.2f}S" for time in TIME]),
    ],
)
def test_ods(read, kind, cells):
    found = read(ods(kind, cells))
    np.testing.assert_array_equal(np.c_[found.time, found.values], np.c_[TIME, A / 7])


def test_ods_durations_of_over_a_day_are_not_dropped_unseen(read):
    content = ods("time", [f"PT{hour:02}H00M00S" for hour in range(30)])
    assert ".xlsx" in read.refusal(content, "unsupported")


@pytest.mark.parametrize(("sheet", "step"), [("seconds", 0.25), ("dates", 10), ("spans", 21_600)])
def test_xls(read, sheet, step):
    """Each sheet has a title, a header, and eight rows of a time and n / 7."""
    found = read(Path(__file__).with_name("three_clocks.xls"), variable=[sheet])
    np.testing.assert_array_equal(found.time, step * np.arange(8))
    np.testing.assert_array_equal(found.values[:, 0], np.arange(8) / 7)
    assert found.columns == ["T (°C)"]
