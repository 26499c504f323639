"""Columns and rows that look like something else: clocks in digits, indexes, sizes and totals."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.support.files import TIME, VALUES, hdf5, npy, text, written

A, B, _ = VALUES.T
ROWS = np.arange(len(A))
MINUTES = [datetime.fromisoformat("2024-02-29 23:50") + timedelta(minutes=int(n)) for n in ROWS]


def table(header, *columns):
    return "".join(
        ",".join(map(str, row)) + "\n" for row in [[header], *zip(*columns, strict=True)]
    )


@pytest.mark.parametrize(
    ("header", "spelling"),
    [
        ("time", "%Y%m%d%H%M%S"),
        ("TIMESTAMP_START", "%Y%m%d%H%M"),
        ("time", "%H%M%S"),
        ("time", "%H%M"),
        ("date,time", "%Y%m%d,%H%M%S"),
        ("time", "%Y%m%dT%H%M%S"),
        ("time", "%Y%m%d %H:%M"),
        ("time", "%Y-%m-%d_%H-%M-%S"),
        ("time", "%Y:%m:%d %H:%M:%S"),
        ("time", "%d.%m.%Y %H.%M.%S"),
        ("time", "%a %b %e %H:%M:%S %Y"),
        ("time", "%H:%M:%S %d/%m/%Y"),
        ("time", "%-H:%-M:%-S"),
        ("hour,min,sec", "%H,%M,%S"),
        ("year,doy,hour,minute", "%Y,%j,%H,%M"),
        ("year,doy,hour", "%Y,%j,%H%M"),
    ],
)
def test_a_clock_in_any_spelling_runs_through_midnight(read, header, spelling):
    found = read(table(f"{header},a", [f"{moment:{spelling}}" for moment in MINUTES], A))
    assert (found.columns, found.dt, found.time_unit, found.segments) == (["a"], 60, "s", 1)
    np.testing.assert_array_equal(found.values[:, 0], A)


@pytest.mark.parametrize(
    ("header", "cells", "dt"),
    [
        ("time", [f"{n // 4} days {n % 4 * 6:02}:00:00" for n in ROWS], 21_600),
        ("time", [f"12:00:{n // 20:02}:{n % 20 * 50}" for n in ROWS], 0.05),
        ("sec,nanosec", [f"{1_700_000_000 + n // 10},{n % 10 * 10**8}" for n in ROWS], 0.1),
        ("time", ROWS * 100, 100),
        ("time", ROWS + 1230, 1),
        ("", TIME, 0.25),
    ],
)
def test_steps_of_other_clocks(read, header, cells, dt):
    found = read(table(f"{header},a", cells, A))
    assert (found.columns, found.dt, found.segments) == (["a"], pytest.approx(dt), 1)


def test_seconds_of_the_day_are_time_and_no_channel(read):
    found = read(table("seconds,a", (86_390 + ROWS) % 86_400, A))
    assert (found.columns, found.rows, found.dt) == (["a"], 30, 1)


def test_a_clock_that_cannot_be_read_is_not_dropped_unseen(read):
    content = table("time,a", [f"{n}h00m" for n in ROWS], A)
    assert "0h00m" in read.refusal(content, "bad_time")
    assert read(content, dt=3600).rows == read(content, time="none").rows == 30


def test_a_rising_temperature_does_not_replace_the_clock(read):
    found = read(table("date,t", MINUTES, 20 + np.cumsum(A**2 + 0.01)))
    assert (found.columns, found.dt) == (["t"], 60)


def test_a_solvers_own_running_time_is_no_channel(read):
    assert read(table("Time,ExecutionTime,a", TIME, np.cumsum(A**2 + 1), A)).columns == ["a"]


def test_parquet_time_in_the_index_or_in_two_columns(read):
    days, hours = [m.date() for m in MINUTES], [m.time() for m in MINUTES]
    for columns, dt in (({"__index_level_0__": TIME}, 0.25), ({"date": days, "time": hours}, 60)):
        found = read(written(pl.DataFrame({"a": A} | columns).write_parquet))
        assert (found.columns, found.dt, found.time_unit, found.segments) == (["a"], dt, "s", 1)


def test_the_index_of_a_sorted_data_frame_is_no_channel(read):
    assert read(table(",time,a", np.argsort(B), TIME, A)).columns == ["a"]


def test_a_counter_under_any_name_is_no_channel(read):
    content = table("time,a,msg,b", TIME, A, ROWS + 5, B)
    assert read(content).columns == ["a", "b"]
    assert read(content, variable=["msg"]).columns == ["msg"]
    assert read(table("time,a,lift (mm),b", TIME, A, ROWS, B)).width == 3
    assert read(npy(np.column_stack([A, B, ROWS, A]))).width == 4


@pytest.mark.parametrize("stray", [0, 0.5])
def test_one_garbled_time_erases_no_other_row(read, stray):
    found = read(table("time,a", np.where(ROWS == 25, stray, TIME), A))
    np.testing.assert_array_equal(found.values[:, 0], np.delete(A, 25))
    assert "stray_times" in found.notes


def test_trials_that_start_within_a_step_of_each_other_are_all_kept(read):
    found = read(table("time,a", np.r_[TIME, TIME + 0.2], np.r_[A, B]))
    assert (found.rows, found.segments) == (60, 2)


@pytest.mark.parametrize("save", [npy, lambda rows: text(*rows.T)])
def test_a_table_on_its_side_is_refused(read, save):
    content = save(np.array([TIME, A, B]))
    read.refusal(content, "ambiguous_axis")
    turned = read(content, time_axis=1)
    assert turned.dt == 0.25
    np.testing.assert_array_equal(turned.values, VALUES[:, :2])
    assert read(content, time_axis=0).values.shape == (3, 30)


def test_numbered_vectors_may_be_snapshots(read):
    content = hdf5({f"u/{n}": A + n for n in range(12)})
    read.refusal(content, "ambiguous_axis")
    assert read(content, time_axis=0).columns == [str(n) for n in range(12)]


def test_lines_of_statistics_are_no_rows(read):
    footer = "Min,-3\nMax,3\nMean,0\nMedian,0\nSt. Dev.,1\n"
    found = read(table("run,a", ["first"] * 30, A) + footer)
    np.testing.assert_array_equal(found.values[:, 0], A)


def test_a_line_with_the_tables_size_is_no_row(read):
    np.testing.assert_array_equal(read("30\n" + text(A)).values[:, 0], A)
    np.testing.assert_array_equal(read("30 2\n" + text(A, B, separator=" ")).values, VALUES[:, :2])
    assert read("29\n" + text(A)).rows == 31


def test_commas_that_part_both_columns_and_decimals(read):
    content = "".join(f"{a:.3f},{b:.3f}\n".replace(".", ",") for a, b in zip(A, B, strict=True))
    read.refusal(content, "ambiguous_decimal")
    assert read(content, separator="comma").width == 4


@pytest.mark.parametrize(
    ("above", "separator", "unit"),
    [
        (",u,u\n,a,b\ntime,,", ",", "s"),
        ("#! FIELDS time a b\n#! SET min_a -pi", " ", "s"),
        ('@    xaxis  label "Time (fs)"\n@ s0 legend "a"\n@ s1 legend "b"', " ", "fs"),
    ],
)
def test_names_on_several_lines(read, above, separator, unit):
    found = read(f"{above}\n" + text(TIME, A, B, separator=separator))
    assert (found.columns, found.dt, found.time_unit) == (["a", "b"], 0.25, unit)


def test_names_that_differ_only_in_case_are_not_taken_for_units(read):
    lines = (f"{moment:%Y %m %d %H %M} {a} {a}\n" for moment, a in zip(MINUTES, A, strict=True))
    found = read("#YY MM DD hh mm WSPD GST\n#yr mo dy hr mn m/s m/s\n" + "".join(lines))
    assert (found.columns, found.units, found.dt) == (["WSPD", "GST"], ["m/s"] * 2, 60)


@pytest.mark.parametrize(
    ("values", "index"),
    [
        (A, None),
        (A, ROWS),
        (np.r_[0, A], None),
        (np.cumsum(A**2), None),
        (np.round(2048 + 9 * A).astype(int), None),
        (A, pd.Index([f"run {n}" for n in ROWS], name="label")),
        (A, pd.MultiIndex.from_product([["left"], [f"run {n}" for n in ROWS]])),
    ],
)
def test_the_header_of_an_unnamed_series_is_no_row(read, values, index):
    found = read(pd.Series(values, index).to_csv(index=index is not None))
    np.testing.assert_array_equal(found.values, values[:, None])


@pytest.mark.parametrize("start", [0, 0.25])
def test_the_header_of_an_unnamed_frame_is_no_row_at_time_zero(read, start):
    found = read(pd.DataFrame(np.c_[start + TIME, 20 + A]).to_csv(index=False))
    np.testing.assert_array_equal(np.c_[found.time, found.values], np.c_[start + TIME, 20 + A])


@pytest.mark.parametrize("values", [np.sin(ROWS / 10).round(4), ROWS % 3])
def test_a_first_zero_that_fits_the_rest_is_data(read, values):
    content = text([f"{value:g}" for value in values])
    np.testing.assert_array_equal(read(content).values[:, 0], values)
    assert "header=true" in read(content).notes["numbered_row"]
    assert read(content, header=True).rows == 29
