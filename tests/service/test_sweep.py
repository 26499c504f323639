import csv
import io

import numpy as np
import pytest

from attractory.core.flows.convection import langevin_angle
from tests.support.deployment import expect


def test_one_bad_point_spoils_no_other(lab):
    turning = 0.3 * np.arange(100)
    data = lab.upload(np.column_stack([np.cos(turning), np.sin(turning)]))
    request = {"analysis": "dmd", "parameters": {"input": data}, "vary": "lag"}
    result = lab.run("sweep", **request, over=[1, 5, 99, -1])
    values = result["values"]

    assert values["x"] == [1, 5, 99, -1]
    for good in values["results"][:2]:
        assert abs(good["modes"][0]["angular_frequency"]) == pytest.approx(0.3, rel=1e-3)
    assert values["results"][2:] == [None, None]
    assert "modes[1].angular_frequency (rad/sample)" in values["headings"]
    assert [lab.job(id)["error"] for id in values["jobs"]] == values["errors"]
    assert "lag" in values["errors"][2] and "lag" in values["errors"][3]
    assert [warning["code"] for warning in result["warnings"]] == ["point_failed"] * 2


def test_drift_against_an_attribute(lab):
    rates = [0.01, 0.03, 0.02]
    runs = [
        lab.upload(
            langevin_angle(np.random.default_rng(seed), 20_000, 1.0, rate, 1e-3, 0.1),
            dt=1,
            attribute=[f"rate={rate}"],
        )
        for seed, rate in enumerate(rates)
    ]
    result = lab.run("sweep", analysis="langevin", each=runs, against="rate")
    job = f"/v1/jobs/{result['job']}"
    table = list(csv.DictReader(io.StringIO(lab.http.get(f"{job}/arrays/table.csv").text)))
    drift = next(q for q in result["values"]["quantities"] if q["name"] == "drift")

    assert [float(row["rate"]) for row in table] == result["values"]["x"] == rates
    assert drift["value"] == pytest.approx(rates, abs=1e-3)
    assert [float(row["drift low"]) for row in table] == drift["low"]
    assert lab.http.get(f"{job}/figures/sweep.png").content.startswith(b"\x89PNG")
    again = expect(202, lab.http.post(f"{job}/rerun", params={"wait": 200}))
    assert again["reproduced"] == "identical"


def test_points_in_different_units_of_time_are_pointed_out(embedded, flow):
    runs = [
        embedded.upload(flow.values[:200], attribute="rate=1", **step) for step in ({}, {"dt": 2})
    ]
    warnings = embedded.run("sweep", analysis="dmd", each=runs, against="rate")["warnings"]
    assert "mixed_time_units" in [warning["code"] for warning in warnings]


def test_cancelling_a_sweep_cancels_its_points(lab, data, stuck_job):
    with stuck_job(lab, data):
        request = {"analysis": "dmd", "parameters": {"input": data}, "vary": "lag", "over": [1, 2]}
        sweep = lab.submit("sweep", **request)
        assert sweep["stage"].endswith("of 2 points done")
        lab.http.post(f"/v1/jobs/{sweep['id']}/cancel")
        points = lab.http.get("/v1/jobs", params={"sweep": sweep["id"]}).json()["items"]
        assert [point["status"] for point in points] == ["cancelled"] * 2


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"analysis": "sweep", "vary": "seed", "over": 1}, "must be one of"),
        ({"analysis": "dmd", "vary": "lag"}, "vary with over"),
        ({"analysis": "dmd", "vary": "lagg", "over": [1, 2]}, "lagg"),
        ({"analysis": "dmd", "each": "DATA", "against": "rate"}, "no attribute rate"),
    ],
)
def test_a_sweep_that_cannot_work_is_refused(lab, data, body, cause):
    body = body | ({"each": data} if "each" in body else {"parameters": {"input": data}})
    assert cause in expect(422, lab.http.post("/v1/analyses/sweep", json=body))["detail"]
