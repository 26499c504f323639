"""Bad input gets a JSON refusal that names the cause."""

import numpy as np
import pytest

from tests.support.deployment import expect


def refusal(status, reply):
    body = expect(status, reply)
    assert reply.headers["content-type"] == "application/problem+json"
    assert body["status"] == status and body["code"]
    return body["detail"]


@pytest.mark.parametrize(
    "id", ["job_0123", "ds_0123", "%00", "a" * 3000, "..%2F..", "é.ü", "1 OR 1"]
)
def test_an_unknown_id_is_a_404(lab, id):
    for path in ("jobs/{}", "jobs/{}/result", "jobs/{}/arrays/time.npy", "datasets/{}"):
        assert refusal(404, lab.http.get(f"/v1/{path.format(id)}"))
    assert refusal(404, lab.http.post("/v1/analyses/dmd", json={"input": id[:100]}))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"input": "DATA", "epsilon": NaN}', "epsilon"),
        ('{"input": "DATA", "epsilon": -1}', "epsilon"),
        ('{"input": "DATA", "epsilon": 1e999}', "epsilon"),
        ('{"input": "DATA", "epsilom": 1}', "epsilom"),
        ('{"input": "DATA", "\\ud800": 1}', ""),
        ('{"input": "DATA", "start": 5, "stop": 1}', "start"),
        ('{"input": "DATA", "seed": ' + "9" * 5000 + "}", "JSON"),
        ('{"input": "DATA", "columns": [' + '"a",' * 20_000 + '"a"]}', "columns"),
        ('{"input": ' + "[" * 200_000 + "]" * 200_000 + "}", ""),
        ('{"input": "DATA",}', "JSON"),
        ("{}", "input is required"),
        ("[1]", "JSON object"),
        ("", "JSON object"),
    ],
    ids=lambda text: text[:40],
)
def test_a_bad_body_is_a_422(lab, data, body, cause):
    reply = lab.http.post("/v1/analyses/diffusion-map", content=body.replace("DATA", data))
    assert cause in refusal(422, reply)


def test_one_item_stands_for_a_list_and_an_empty_list_for_unset(lab, data):
    record = lab.run("dmd", input=data, columns="column_1", lag=[])["provenance"]["parameters"]
    assert record["columns"] == ["column_1"] and record["lag"] >= 1


@pytest.mark.parametrize("chunked", [False, True])
def test_a_huge_body_is_a_413(lab, chunked):
    body = b" " * 1_100_000
    reply = lab.http.post("/v1/analyses/dmd", content=iter([body]) if chunked else body)
    assert "1 MB" in refusal(413, reply)


@pytest.mark.parametrize(
    ("upload", "cause"),
    [
        ({"content": b""}, "empty"),
        ({"content": b"time,a\n"}, "row"),
        ({"content": b"\x93NUMPY\x01\x00broken"}, ""),
        ({"content": b"1\n2\n", "params": {"dt": "nan"}}, "dt"),
        ({"content": b"1\n2\n", "params": {"attribute": "drag"}}, "name=value"),
        ({"content": b"1\n2\n", "params": {"step": 1}}, "step"),
        ({"files": {"file": b"1\n2\n"}, "data": {"dt": "2"}}, "query"),
        ({"files": {"other": b"1\n2\n"}}, "file"),
        ({"content": b"junk", "headers": {"content-type": "multipart/form-data; boundary=x"}}, ""),
    ],
)
def test_a_bad_upload_is_a_422_and_stores_nothing(lab, upload, cause):
    before = lab.http.get("/v1/datasets").json()
    assert cause in refusal(422, lab.http.post("/v1/datasets", **upload))
    assert lab.http.get("/v1/datasets").json() == before


def test_wrong_names_list_the_right_ones(lab, data, embedding):
    assert "diffusion-map" in refusal(404, lab.http.post("/v1/analyses/diffusion", json={}))
    assert "embedding" in refusal(404, lab.http.get(f"/v1/jobs/{embedding}/arrays/nope.csv"))
    assert "a dataset" in refusal(422, lab.http.post("/v1/analyses/dmd", json={"input": embedding}))
    assert refusal(404, lab.http.get("/v1/jobs/"))
    assert refusal(405, lab.http.put("/v1/jobs"))


@pytest.mark.parametrize(
    "analysis", ["diffusion-map", "transition-matrix", "langevin", "dmd", "explore", "ring-fit"]
)
def test_too_few_rows_fail_the_job_by_name(lab, analysis):
    more = {"rings": 1} if analysis == "ring-fit" else {}
    job = lab.submit(analysis, input=lab.upload(np.array([[1.0, 2.0]])), wait=200, **more)
    assert job["status"] == "failed"
    assert job["error_code"] != "internal_error", job["error"]
