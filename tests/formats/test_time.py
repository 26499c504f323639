import numpy as np
import pytest

from tests.support.files import TIME, VALUES, npy, npz, text

A, B, C = VALUES.T
STEP = np.arange(100, 130)


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("a,Time (s),b", (A, TIME, B)),
        ("a,b,t", (A, B, TIME)),
        ("step,time,a,b", (STEP * 20, TIME, A, B)),
        ("RECORD,a,b,flow-time", (STEP, A, B, TIME)),
        (",Zeit,a,b", (STEP, TIME, A, B)),
        ("time_s,time_ms,a,b", (TIME, TIME * 1000, A, B)),
        ("t,a,t,b", (TIME, A, TIME, B)),
        (None, (TIME, A, B)),
        ("Run 7,,", (TIME, A, B)),
        ("Temps (s),a,b", (TIME, A, B)),
        (None, (STEP, TIME, A, B)),
        (None, (STEP * 20, A, B, TIME)),
    ],
)
def test_time_is_found_and_a_counter_is_no_channel(read, header, columns):
    found = read(text(*columns, header=header))
    np.testing.assert_array_equal(found.values, VALUES[:, :2])
    np.testing.assert_array_equal(found.time, TIME)


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        (None, [TIME]),
        ("angle", [TIME]),
        (None, [np.arange(30)]),
        (None, [np.arange(30) % 10, A]),
        (None, [TIME % 3, A]),
        ("angle,radius", [TIME, A]),
        ("T,p", [20 + np.cumsum(A**2), B]),
        ("T_h,temps", [20 + np.cumsum(A**2), 20 - TIME]),
        ("n,step", [A, B]),
    ],
)
def test_data_that_resembles_time_stays_data(read, header, columns):
    found = read(text(*columns, header=header))
    np.testing.assert_array_equal(found.values, np.column_stack(columns))
    assert (found.dt, found.time_unit) == (1, "sample")


def test_an_unnamed_column_that_rises_unevenly_is_ambiguous(read):
    angle = np.cumsum(1 + A**2)
    assert "time=none" in read.refusal(text(angle, B), "ambiguous_time")
    assert read(text(angle, B), time="none").width == 2
    assert read(text(angle, B), dt=0.1).width == 2
    np.testing.assert_array_equal(read(text(angle, B), time="1").time, angle)
    assert "rising_column" in read(npy(np.column_stack([angle, B]))).notes


def test_two_times_that_disagree(read):
    content = text(TIME, A, 2 * TIME, B, header="time,a,time 2,b")
    read.refusal(content, "ambiguous_time")
    assert read(content, time="time 2", variable=["b"]).dt == 0.5


def test_a_counter_shows_lost_rows(read):
    found = read(text(np.delete(STEP, 9), np.delete(A, 9), header="record,a"), dt=0.5)
    assert (found.width, found.segments, found.stop, found.time_unit) == (1, 2, 14.5, "s")


def test_units_of_time_and_the_users_step(read):
    content = text(TIME * 1000, A, header="time [ms],a")
    assert (read(content).dt, read(content).time_unit) == (250, "ms")
    found = read(content, dt=0.25)
    assert (found.stop, found.time_unit, "step_overridden" in found.notes) == (7.25, "s", True)
    assert read(text(A, B), dt=2, time_unit="min").time_unit == "min"


def test_float32_time_that_jitters(read):
    time = (1000 + 0.01 * np.arange(5000)).astype(np.float32)
    assert np.ptp(np.diff(time)) > 0.005 * 0.01
    found = read(npz(time=time, a=np.sin(time)))
    assert (found.dt, found.segments, found.values.dtype) == (0.01, 1, np.float32)


def test_time_saved_with_too_few_digits(read):
    found = read(text((0.00125 * np.arange(400)).round(3), np.sin(np.arange(400)), header="t,a"))
    assert (found.dt, found.segments) == (0.00125, 1)


def test_a_gap_ends_a_segment(read):
    found = read(text(TIME + 0.25 * (TIME > 3), A, header="t,a"))
    assert (found.dt, found.segments) == (0.25, 2)
    assert found.dataset.timeline.segment.tolist() == [0] * 13 + [1] * 17


@pytest.mark.parametrize("header", ["t,a", None])
@pytest.mark.parametrize("resumed", [14, 19])
def test_later_rows_replace_those_before_a_restart(read, header, resumed):
    content = text([*TIME[:20], *TIME[resumed:]], [*A[:20], *B[resumed:]], header=header)
    found = read(content)
    np.testing.assert_array_equal(found.values[:, 0], [*A[:resumed], *B[resumed:]])
    assert (found.segments, "restart" in found.notes) == (1, True)
    assert read(content, restarts="keep").rows == 50 - resumed


def test_runs_that_each_start_from_zero_are_all_kept(read):
    content = text([*TIME, *TIME], [*A, *B], header="t,a")
    assert (read(content).rows, read(content).segments) == (60, 2)
    np.testing.assert_array_equal(read(content, restarts="replace").values[:, 0], B)


def test_newest_first_and_unsorted(read):
    np.testing.assert_array_equal(read(text(TIME[::-1], A[::-1], header="time,a")).values[:, 0], A)
    read.refusal(text(A, B, header="time,a"), "bad_time")


def test_a_coarse_clock_drops_no_rows(read):
    content = text(np.floor(TIME), A, header="time,a")
    assert "about 0.25" in read.refusal(content, "repeated_times")
    assert read(content, dt=0.25).rows == 30


@pytest.mark.parametrize(
    ("stamps", "step"),
    [
        (["2024-02-29T23:59:59.5Z", "2024-03-01T00:00:00Z", "2024-03-01T00:00:00.5Z"], 0.5),
        (["2024-03-31 01:30+01:00", "2024-03-31 03:00+02:00", "2024-03-31 03:30+02:00"], 1800),
        (["1/2/2024 11:59:50 PM", "1/3/2024 12:00:00 AM", "1/3/2024 12:00:10 AM"], 10),
        (["02/01/2024 23:00", "03/01/2024 00:00", "03/01/2024 01:00"], 3600),
        (["12/01/2024", "13/01/2024", "14/01/2024"], 86_400),
        (["01.02.2024", "02.02.2024", "03.02.2024"], 86_400),
        (["31-Jan-2024 23:59:00", "01-Feb-2024 00:00:00", "01-Feb-2024 00:01:00"], 60),
        (["Jan 31 2024", "Feb 1 2024", "Feb 2 2024"], 86_400),
        (["23:59:59", "00:00:00", "00:00:01"], 1),
        (["59:59.9", "00:00.0", "00:00.1"], 0.1),
    ],
)
@pytest.mark.parametrize("separator", [";", "\t"])
def test_clocks(read, stamps, step, separator):
    found = read(text(stamps, A[:3], header=f"when{separator}a", separator=separator))
    np.testing.assert_allclose(found.time, step * np.arange(3))
    assert found.columns == ["a"]


@pytest.mark.parametrize(
    "content",
    [
        "Date,Time,a\n2024/01/31,23:59:50,1\n2024/02/01,00:00:00,5\n2024/02/01,00:00:10,2\n",
        "stamp a\n2024-01-31 23:59:50 1\n2024-02-01 00:00:00 5\n2024-02-01 00:00:10 2\n",
        "YY MM DD hh mm ss a\n2024 1 31 23 59 50 1\n2024 2 1 0 0 0 5\n2024 2 1 0 0 10 2\n",
        "Date,a\n45322.999884259,1\n45323.0,5\n45323.000115741,2\n",
    ],
)
def test_clocks_in_several_columns_or_as_numbers(read, content):
    found = read(content)
    assert (found.time.tolist(), found.preview) == ([0, 10, 20], [[1], [5], [2]])


def test_day_and_month_are_never_guessed(read):
    content = "day,a\n01/02/2024,1\n01/03/2024,5\n01/04/2024,2\n"
    assert "date_order" in read.refusal(content, "ambiguous_dates")
    assert read(content, date_order="mdy").stop == 2 * 86_400
    assert read(content, date_order="dmy").stop == 60 * 86_400


def test_a_clock_that_is_set_back_loses_no_rows(read):
    stamps = [f"2024-10-27 {hour}:{tens}0:00" for hour in ("01", "02", "02") for tens in range(6)]
    found = read(text(stamps, A[:18], header="time,a"))
    assert (found.rows, found.segments, found.dt) == (18, 2, 600)


def test_dead_channels_sentinels_and_missing_rows_are_reported(read):
    spoiled, holed, pressure = A.copy(), B.copy(), np.linspace(999, 1001, 30)[::-1]
    spoiled[4], holed[9] = -999, np.nan
    found = read(text(TIME, spoiled, holed, np.full(30, 2), pressure, header="t,a,b,dead,p"))
    assert "dead" in found.notes["dead_channels"]
    assert "-999 in 1 cell of a " in found.notes["sentinels"]
    assert (found.values[4, 0], found.segments, found.dataset.timeline.segment_count) == (
        -999,
        2,
        1,
    )


@pytest.mark.parametrize("mark", [9.9e37, -9.9e37, 9.91e37, 9.969209968386869e36])
def test_an_instruments_overload_mark_is_a_missing_cell(read, mark):
    found = read(text(TIME, np.where(TIME == 2, mark, A), header="t,a"))
    np.testing.assert_array_equal(found.values[:, 0], np.where(TIME == 2, np.nan, A))
    assert list(found.notes) == ["missing_cells"]
