import bz2
import gzip
import lzma

import numpy as np
import pytest

from attractory.formats.text import decoding
from tests.support.files import TIME, VALUES, lvm, text, zipped

nan = np.nan
PLAIN = text(TIME, *VALUES.T, header="time,a,b,c")


@pytest.mark.parametrize(
    ("content", "columns", "values"),
    [
        ("a\tb\n1.5\t2.5\n0.5\t3\n", ["a", "b"], [[1.5, 2.5], [0.5, 3]]),
        ("1,5;2,5\n", None, [[1.5, 2.5]]),
        ("1,5;2,5\n3,5;4,5\n5,5;6,5\n7,5;8,5\n", None, np.arange(1.5, 9).reshape(4, 2)),
        ("1,2\n3,4\n", None, [[1, 2], [3, 4]]),
        ("level\n1,5\n2\n-0,25\n", ["level"], [[1.5], [2], [-0.25]]),
        ('a,b\n"1,5","2,25"\n', ["a", "b"], [[1.5, 2.25]]),
        ("a;b\n1.234,5;2\n3;1.000\n", ["a", "b"], [[1234.5, 2], [3, 1000]]),
        ("a b\n1.5D+01 −2\n1.0-100 3\n", ["a", "b"], [[15, -2], [1e-100, 3]]),
        ("Run 7\nRate,100\n\na,b\n1,2.5\n0,4\n", ["a", "b"], [[1, 2.5], [0, 4]]),
        ("3 2\na b\n1 2.5\n0 4\n", ["a", "b"], [[1, 2.5], [0, 4]]),
        ("% a  b\n1 2 # first\n# note 3 4\n\n0 4\n", ["a", "b"], [[1, 2], [0, 4]]),
        ("a,,b,\n1,,2,\n0,,4,\n,,,\n", ["a", "b"], [[1, 2], [0, 4]]),
        ('a,note,b\n1,"x, y\nz",2\n0,it\'s 5",4\n0,3",1\n', ["a", "b"], [[1, 2], [0, 4], [0, 1]]),
        (
            "a,b\nnan,nan\n1,n/a\n#N/A,2\n3,inf\n",
            ["a", "b"],
            [[nan, nan], [1, nan], [nan, 2], [3, nan]],
        ),
        (
            "a,b,c\n1,2\n0,4,5\n2,1\n3,3\n",
            ["a", "b", "c"],
            [[1, 2, nan], [0, 4, 5], [2, 1, nan], [3, 3, nan]],
        ),
        ("a\n1\n\n3\n2\n", ["a"], [[1], [nan], [3], [2]]),
        ("a\nn/a\n3\n2\n", ["a"], [[nan], [3], [2]]),
        ("sep=,\n1.5,2,3\n0.5,4,1\n", None, [[1.5, 2, 3], [0.5, 4, 1]]),
        ("1,nan,2\n0,nan,1\n", None, [[1, nan, 2], [0, nan, 1]]),
        (",0,1\n0,0.5,1.5\n1,0.25,2.5\n", ["0", "1"], [[0.5, 1.5], [0.25, 2.5]]),
        (
            "0,1,2\n-0.5,0.1,1.5\n0.2,0.3,2.5\n",
            ["0", "1", "2"],
            [[-0.5, 0.1, 1.5], [0.2, 0.3, 2.5]],
        ),
        ("0,1\n0.1,0.995\n", None, [[0, 1], [0.1, 0.995]]),
        ("time,0.1,0.2\n0,5,6\n1,7,8\n", ["0.1", "0.2"], [[5, 6], [7, 8]]),
        ("a,a,b\x00c\n1,2,3\n", ["a", "a_2", "b c"], [[1, 2, 3]]),
        ("name,a\nx,1\ny,5\nz,2\nTotal,8\n", ["a"], [[1], [5], [2]]),
    ],
)
def test_dialects(read, content, columns, values):
    found = read(content)
    np.testing.assert_array_equal(found.values, values)
    assert list(found.dataset.columns.names) == (columns or [])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("rows", [1, 2, 2000])
def test_a_name_is_the_same_in_every_encoding(read, encoding, rows):
    found = read(text(np.arange(rows), np.ones(rows), header="time,T (°C)").encode(encoding))
    assert (found.columns, found.units) == (["T (°C)"], ["°C"])


def test_another_encoding_can_be_named(read):
    content = "время;давление\n0;1,5\n2;2,5\n".encode("cp1251")
    assert read(content, encoding="cp1251").columns == ["давление"]
    assert "klingon" in read.refusal(content, "unknown_format", encoding="klingon")


@pytest.mark.parametrize(
    "header",
    ["t,u,v\ns,m/s,Deg C", "t,u,v\n[s],[m/s],[Deg C]", ",wind,\nt,u,v\n(s),(m/s),(Deg C)"],
)
def test_a_row_of_units(read, header):
    found = read(text(TIME, *VALUES.T[:2], header=header))
    assert (found.columns, found.units, found.dt) == (["u", "v"], ["m/s", "Deg C"], 0.25)


@pytest.mark.parametrize(
    "pack", [gzip.compress, bz2.compress, lzma.compress, lambda b: zipped({"a/b": b})]
)
def test_packed_text(read, pack):
    np.testing.assert_array_equal(read(pack(PLAIN.encode())).values, VALUES)


@pytest.mark.parametrize(
    "ending", ["7.5,0.1", "7.5,0.1\n", "7.5,0.1,0.2,", "7.5,0.1,0.2,1e-", "7."]
)
def test_a_last_line_that_is_cut_short(read, ending):
    found = read(PLAIN + ending)
    np.testing.assert_array_equal(found.values, VALUES)
    assert "cut_line" in found.notes


def test_a_last_number_that_lost_digits(read):
    whole = text(TIME, [f"{value:.4e}" for value in VALUES[:, 0]], header="t,a")
    assert read(whole[:-1]).rows == 30
    assert read(whole[:-2]).rows == 29


@pytest.mark.parametrize(
    ("content", "code", "word"),
    [
        ("", "empty_file", "empty"),
        ("time,a,b\n", "no_rows", "no rows"),
        ("Dear all,\nthe rig has 2 pumps\n", "no_rows", "sentences"),
        ('{"a": [1,2,3],\n "b": [4,5,6]}', "no_rows", "no other known format"),
        ("<html>\n<p>Error 404</p>", "no_rows", "no other known format"),
        ("a\tb\n1,234\t5,678\n", "ambiguous_decimal", "decimal"),
        ("".join(f"{n % 3},{n % 7}\n" for n in range(20)), "ambiguous_decimal", "separator"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "bad_header", "2 names"),
        (PLAIN + PLAIN.replace("a,b,c", "c,b,a"), "several_tables", "c,b,a"),
        (text(TIME, *VALUES.T, separator=" ") + "8 1\n9 2\n10 3\n11 1 2 3\n", "ragged_rows", "8 1"),
        ('a,b,c\n1,x,2\n2,"y,3\n3,z,4\n4,w",5\n', "open_quote", "quotation"),
    ],
)
def test_refusals(read, content, code, word):
    assert word in read.refusal(content, code)


def test_options_settle_ambiguities(read):
    assert read("a\tb\n1,234\t5,678\n", decimal="comma").preview == [[1.234, 5.678]]
    assert read("a\tb\n1,234\t5,678\n", decimal="point").preview == [[1234, 5678]]
    assert read("1,5\n2,5\n", decimal="comma").preview == [[1.5], [2.5]]
    assert read("10,20\n1.5,2\n", header=True).columns == ["10", "20"]
    assert read(PLAIN, variable=["c", "A"]).preview[0] == list(VALUES[0, [2, 0]])
    assert "a, b, c" in read.refusal(PLAIN, "unknown_column", variable=["d"])


def test_a_table_with_a_line_for_each_channel(read):
    content = text(*(line.split(",") for line in PLAIN.splitlines()))
    assert "time_axis=1" in read.refusal(content, "ambiguous_axis")
    found = read(content, time_axis=1)
    np.testing.assert_array_equal(found.values, VALUES)
    assert (found.columns, found.dt) == (["a", "b", "c"], 0.25)


def test_a_spoilt_first_row_is_no_header(read):
    assert read("~0.5,1.5,2\n0.1,4,3\n0.3,2,1\n").preview[0] == [None, 1.5, 2]


def test_a_short_line_between_spaces_shifts_no_column(read):
    lines = text(*VALUES.T, separator=" ").splitlines()
    lines[10] = "5 6"
    found = read("\n".join(lines))
    assert np.isnan(found.values[10]).all()
    assert (found.segments, "bad_lines" in found.notes) == (2, True)


def test_a_repeated_header_ends_a_segment(read):
    found = read(2 * text(*VALUES.T, header="a,b,c"))
    assert found.segments == 2
    np.testing.assert_array_equal(found.values[31:], VALUES)


def test_faults_far_down_a_file_of_many_chunks(read, monkeypatch):
    monkeypatch.setattr(decoding, "CHUNK_BYTES", 2**12)
    monkeypatch.setattr(decoding, "CHUNK_LINES", 1)
    values = np.random.default_rng(1).normal(size=(3000, 2))
    lines = text(np.arange(3000), *values.T, header="t,a,b").splitlines()
    lines[2001] = "2000,OVER,1"
    values[2000] = nan, 1
    found = read("\n".join(lines))
    np.testing.assert_array_equal(found.values, values)
    assert "OVER" in found.notes["text_cells"]


@pytest.mark.parametrize(
    ("header", "row", "first", "last"),
    [
        (
            "# Probe 0 (0 0 0)\n# Probe 1 (1 0 0)\n# Probe 0 1\n# Time",
            "(1 2 3) (4 5 6)",
            "probe_0_x",
            "probe_1_z",
        ),
        (
            "# Forces\n# Time\tforces(pressure viscous)",
            "\t((1 2 3) (4 5 6))",
            "forces_pressure_x",
            "forces_viscous_z",
        ),
        (
            "# Time \t(total_x total_y total_z)\t(p_x p_y p_z)",
            "\t(1 2 3)\t(4 5 6)",
            "total_x",
            "p_z",
        ),
    ],
)
def test_openfoam_vectors(read, header, row, first, last):
    found = read(f"{header}\n0.1 {row}\n0.2 {row}\n")
    assert (found.columns[0], found.columns[-1], found.dt) == (first, last, 0.1)
    assert found.preview == [[1, 2, 3, 4, 5, 6]] * 2


def test_tecplot_history(read):
    found = read('VARIABLES = "Time" "Cd"\nZONE T="run" I=3\n0 1.5\n0.1 2.5\n0.2 2\n')
    assert (found.columns, found.dt, found.preview) == (["Cd"], 0.1, [[1.5], [2.5], [2]])


@pytest.mark.parametrize("x_column", [False, True])
@pytest.mark.parametrize(
    ("clock", "start", "segments", "stop"),
    [
        ("10:00:02", 0, 1, 3.5),
        ("10:00:10.5", 0, 2, 12),
        ("10:00:09", 2, 1, 3.5),
        ("10:00:00", 0, 2, 1.5),
    ],
)
def test_labview_segments(read, x_column, clock, start, segments, stop):
    rows = VALUES[:8, :2]
    found = read(lvm(("10:00:00", 0, rows[:4]), (clock, start, rows[4:]), x_column=x_column))
    np.testing.assert_array_equal(found.values, rows)
    assert (found.dt, found.segments, found.stop, found.units) == (0.5, segments, stop, ["V", "V"])


def test_a_bad_labview_line_moves_no_later_row_in_time(read):
    rows = VALUES[:8, :2]
    content = lvm(("10:00:00", 0, rows)).replace(f"\t{rows[3, 1]}\n", "\t1\t2\t3\n")
    found = read(content)
    np.testing.assert_array_equal(found.values[4:], rows[4:])
    assert (found.stop, found.segments) == (3.5, 2)


def test_labview_rows_with_no_names_are_not_dropped_unseen(read):
    content = lvm(("10:00:00", 0, VALUES[:4, :2]), ("10:00:02", 0, VALUES[4:8, :2]))
    assert "X_Value" in read.refusal(content.replace("X_Value", "Time", 1), "damaged_file")
