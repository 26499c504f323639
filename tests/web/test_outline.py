"""The words and tables that the page and the report share."""

import pytest

from attractory.analyses.catalog import analyses
from attractory.formats.descriptions import value_info
from attractory.formats.fields import as_json
from attractory.formats.tables import all_tables, brief_tables, key_tables
from attractory.report.provenance import whole_analysis
from tests.support.deployment import expect
from tests.web.steps import circle, stored


def result(analysis, time_unit="s", **values):
    info = as_json(value_info(analyses()[analysis].result, time_unit, ""))
    return {"analysis": analysis, "time_unit": time_unit, "values": values, "value_info": info}


def estimate(value, low, high, unit="s"):
    return {"value": value, "low": low, "high": high, "unit": unit}


def test_key_values_have_their_units_and_intervals():
    lives = [estimate(276.4, 264.2, 288.6), estimate(55.0, 20.0, None)]
    mode = {"real": 0.5, "imag": -0.25, "decay_rate": 0.01, "angular_frequency": -0.02}
    found = result("transition-matrix", lag=3, period=514.23, drift=None, lifetimes=lives)
    found["values"]["modes"] = [mode] * 12
    quoted, modes = key_tables(found)
    assert [row[:2] for row in quoted.rows] == [
        ("Period", "514.2 s"),
        ("Drift", "not found"),
        ("Lifetimes, state 0", "276 ± 12 s"),
        ("Lifetimes, state 1", "55 s, with no finite interval"),
    ]
    assert modes.headings[3:] == ["Decay rate (1/s)", "Angular frequency (rad/s)"]
    assert modes.rows[0] == ["1", "0.5000", "−0.2500", "0.01000", "−0.02000"]
    assert len(modes.rows) == 10
    assert "12 rows" in modes.note
    assert ("Lag", "3") in [row[:2] for row in all_tables(found)[0].rows]


def test_a_bound_and_an_unknown_sign_are_not_lost_among_the_key_values():
    bound = estimate(0.0, 0.0, 4.4e-6, "rad²/s")
    [table] = key_tables(result("langevin", diffusion=bound, drift_sign_known=False))
    assert [row[:2] for row in table.rows] == [
        ("Diffusion", "under 4.4 × 10⁻⁶ rad²/s"),
        ("Drift sign known", "no"),
    ]


def test_what_was_not_asked_for_is_not_called_not_found():
    found = result("mao", labels=["a"], distance=[[0.0]], stress=0.25, inertia=None)
    assert ("Inertia", "none") in [row[:2] for row in all_tables(found)[0].rows]
    assert [row[:2] for row in brief_tables(found)[-1].rows] == [("Stress", "0.2500")]


def test_an_empty_list_is_a_value_and_no_table():
    [table] = all_tables(result("transition-matrix", modes=[], lifetimes=[]))
    assert [row[:2] for row in table.rows] == [("Modes", "none"), ("Lifetimes", "none")]


def test_a_matrix_names_its_runs_and_counts_clusters_from_zero():
    shares = [[1.0, 0.0], [0.25, 0.75]]
    found = result(
        "mao", labels=["a", "b"], distance=[[0.0, 2.0], [2.0, 0.0]], probabilities=shares
    )
    distance, probabilities = all_tables(found)
    assert key_tables(found) == [distance]
    assert [distance.headings, *distance.rows] == [
        ["", "1", "2"],
        ["1: a", "0", "2.000"],
        ["2: b", "2.000", "0"],
    ]
    assert probabilities.headings == ["", "0", "1"]


@pytest.mark.parametrize(("job", "asked"), [("job_1", "dmd"), ("job_1.dmd", "explore")])
def test_a_part_is_repeated_by_the_request_of_the_whole(job, asked):
    assert whole_analysis({"job": job, "analysis": "dmd"}) == asked


def test_a_part_has_a_report_of_its_own(embedded):
    job = embedded.run("explore", input=stored(embedded, circle("parted.csv")))["job"]
    report = embedded.http.get(f"/v1/jobs/{job}.dmd/report.html").raise_for_status().text
    assert "<h1>DMD: parted.csv</h1>" in report
    assert "/v1/analyses/explore" in report
    assert report.count("<figure") == len(embedded.result(f"{job}.dmd")["figures"]) > 0


@pytest.mark.parametrize("route", ["request", "outline", "column.npy?name=x"])
def test_the_pages_own_routes_need_a_token_and_a_job(embedded, route):
    path = f"/v1/page/jobs/job_0/{route}"
    expect(401, embedded.client().get(path))
    expect(404, embedded.http.get(path))


def test_a_column_is_refused_where_there_is_none(embedded):
    dataset = stored(embedded, circle("columns.csv"))
    codes = [
        expect(422, embedded.http.get(f"/v1/page/jobs/{found['job']}/column.npy?name=z"))["code"]
        for found in (embedded.run("dmd", input=dataset), embedded.run("pod", inputs=dataset))
    ]
    assert codes == ["unknown_column", "wrong_input"]
