"""Records that a program broke over several lines."""

import numpy as np
import pytest

from tests.support.files import TIME, VALUES, text

RECORDS = np.c_[TIME, VALUES, -VALUES, VALUES[::-1, 0]]
NAMES = ["time", *"abcdefg"]
SMOOTH = np.sin(np.outer(np.arange(200), [0.01, 0.02, 0.03, 0.04]) + np.arange(4)).round(5)


def wrapped(records, width, separator=" "):
    lines = (row[n : n + width] for row in records for n in range(0, len(row), width))
    return "".join(separator.join(map(str, line)) + "\n" for line in lines)


@pytest.mark.parametrize("separator", " ,")
@pytest.mark.parametrize("width", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("names_in_line", [None, 8, "as many"])
def test_time_shows_where_each_record_starts(read, separator, width, names_in_line):
    header = wrapped([NAMES], 8 if names_in_line == 8 else width, separator) * bool(names_in_line)
    found = read(header + wrapped(RECORDS, width, separator))
    np.testing.assert_array_equal(np.c_[found.time, found.values], RECORDS)
    assert list(found.dataset.columns.names) == NAMES[1:] * bool(names_in_line)
    assert "wrapped_rows" in found.notes


def test_the_user_can_keep_the_lines_apart(read):
    assert read(wrapped(RECORDS, 4), time_axis=0).values.shape == (60, 4)


def test_a_lost_line_shifts_no_column(read):
    lines = wrapped(np.c_[np.arange(3000) / 4, np.tile(VALUES, (100, 1))], 2).splitlines()
    del lines[5900]
    assert "a line" in read.refusal("\n".join(lines), "wrapped_rows")


@pytest.mark.parametrize(("header", "separator"), [("a,b,c,d", ","), ("# a b c d", " ")])
def test_without_time_too_many_names_are_refused(read, header, separator):
    content = f"{header}\n{wrapped(SMOOTH, 2, separator)}"
    assert "2 lines" in read.refusal(content, "wrapped_rows")


def test_without_time_or_names_the_pattern_is_reported(read):
    assert "2 lines" in read(wrapped(SMOOTH, 2)).notes["maybe_wrapped"]
    assert not read(wrapped(SMOOTH, 4)).notes


@pytest.mark.parametrize(
    "first",
    [
        np.arange(300) * 2.1 % (2 * np.pi),
        np.arange(300) % 3,
        (-0.9) ** np.arange(300),
        np.sin(np.arange(300) * (np.pi / 2 + 0.00025)).round(3),
        np.sin(np.arange(300) * 0.6284),
    ],
)
def test_a_column_that_cycles_is_no_wrapped_record(read, first):
    found = read(text(first, np.tile(VALUES[:, 0], 10)))
    assert (found.values.shape, found.notes) == ((300, 2), {})
