"""Tables in random dialects read back as the numbers that were written."""

import datetime
import gzip

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

NAMES = ["u", "T (°C)", "Druck [hPa]", "µ_2", "Kraft Süd", "Cd(f)", "p1", "débit"]
CLOCKS = [
    "%Y-%m-%d %H:%M:%S.%f",
    "%Y-%m-%dT%H:%M:%S",
    "%d.%m.%Y %H:%M:%S",
    "%m/%d/%Y %I:%M:%S %p",
    "%H:%M:%S",
]
START = datetime.datetime.fromisoformat("2023-12-31T23:59:50")


@settings(max_examples=250)
@given(
    seed=st.integers(0, 1000),
    rows=st.integers(3, 60),
    width=st.integers(1, len(NAMES)),
    separator=st.sampled_from([",", ", ", ";", "\t", "|", " ", "    "]),
    decimal=st.sampled_from(".,"),
    style=st.sampled_from(["{:.2f}", "{:.6e}", "{!r}", "{:+.4E}", "{:12.5f}"]),
    clock=st.sampled_from([None, "seconds", *CLOCKS]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    title=st.sampled_from([[], ["Rig 3, run 12", ""], ["# saved 2024-01-01", "#"], ["Gain: 2.5"]]),
    extras=st.sets(
        st.sampled_from(["quotes", "text", "holes", "blank", "trailing", "gzip", "bare"])
    ),
)
def test_a_table_reads_back(
    read, seed, rows, width, separator, decimal, style, clock, line_end, encoding, title, extras
):
    assume(not (decimal == "," and "," in separator))
    random = np.random.default_rng(seed)
    is_spaced = not separator.strip(" ")
    numbers = random.normal(size=(rows, width)) * 10.0 ** random.integers(-1, 5, width)
    cells = [[style.format(number) for number in row] for row in numbers.tolist()]
    expected = np.array(cells, float)
    if "holes" in extras:
        cells[1][-1], expected[1, -1] = "NaN" if is_spaced or width == 1 else "", np.nan
    table = [NAMES[:width], *([cell.replace(".", decimal) for cell in row] for row in cells)]

    def insert(column):
        place = random.integers(len(table[0]) + 1)
        for row, cell in zip(table, column, strict=True):
            row.insert(place, cell)

    if clock:
        moments = [START + datetime.timedelta(seconds=2 * n) for n in range(rows)]
        insert(
            [
                "Time",
                *(
                    2 * n if clock == "seconds" else at.strftime(clock)
                    for n, at in enumerate(moments)
                ),
            ]
        )
    if "text" in extras:
        insert(["state", *random.choice(["ok", "überhitzt", "n2"], rows)])

    def spelled(cell):
        cell = str(cell)
        return (
            f'"{cell.strip()}"'
            if "quotes" in extras or (is_spaced and " " in cell.strip())
            else cell
        )

    lines = [
        separator.join(map(spelled, row)) + separator * ("trailing" in extras) for row in table
    ]
    if "blank" in extras and len(table[0]) > 1:
        lines.insert(3, "")
    content = (line_end.join([*title, *lines]) + line_end * ("bare" not in extras)).encode(encoding)

    found = read(gzip.compress(content) if "gzip" in extras else content)
    np.testing.assert_array_equal(found.values, expected)
    assert found.columns == NAMES[:width]
    np.testing.assert_array_equal(found.time, np.arange(rows) * (2 if clock else 1))
