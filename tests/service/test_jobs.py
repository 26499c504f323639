"""The life of a job, seen from outside, in both ways of running."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

from attractory.core.diffusion.map import diffusion_map
from tests.support.deployment import TOKEN, expect
from tests.support.services import eventually


def test_an_upload_comes_back_as_the_librarys_numbers(lab, flow):
    table = np.column_stack([flow.timeline.time, flow.values])
    lines = ["# a comment", ",".join(["time", *flow.columns])]
    lines += [",".join(map(repr, row)) for row in table.tolist()]
    reply = lab.http.post("/v1/datasets", files={"file": ("run1.csv", "\n".join(lines))})
    dataset = expect(201, reply)
    assert [dataset[key] for key in ("name", "rows", "width", "dt")] == ["run1.csv", 2000, 24, 3.4]

    result = lab.run("diffusion-map", input=dataset["id"])
    direct = diffusion_map(flow.values, flow.timeline)
    assert result["values"]["eigenvalues"] == pytest.approx(direct.eigenvalues, abs=1e-6)
    np.testing.assert_allclose(lab.array(result["job"], "embedding"), direct.embedding, atol=1e-3)
    record = result["provenance"]
    assert record["parameters"]["epsilon"] == result["values"]["epsilon"]
    assert record["inputs"][0]["sha256"] == dataset["sha256"]
    assert record["started"] <= record["finished"]
    assert None not in lab.job(result["job"]).values()


def test_twenty_submissions_at_once_are_all_known_at_once(lab, data):
    def submit_and_poll(seed):
        return lab.job(lab.submit("diffusion-map", input=data, stride=10, seed=seed)["id"])["id"]

    with ThreadPoolExecutor(20) as pool:
        ids = list(pool.map(submit_and_poll, range(20)))
    assert [lab.job(id, wait=200)["status"] for id in ids] == ["succeeded"] * 20


def test_an_unfinished_job_can_be_an_input(lab, data, stuck_job):
    with stuck_job(lab, data) as (parent, _):
        child = lab.submit("langevin", input=parent, wait=0.2)
        assert child["status"] == "queued"
        assert expect(409, lab.http.get(f"/v1/jobs/{parent}/result"))["code"] == "not_finished"
    assert lab.job(child["id"], wait=200)["status"] == "succeeded"
    behind = lab.result(child["id"])["provenance"]["inputs"][0]["provenance"]
    assert behind == lab.result(parent)["provenance"]


def test_a_cancel_kills_even_a_frozen_process_and_fails_what_waits(lab, data, stuck_job):
    with stuck_job(lab, data) as (id, children):
        waiting = lab.submit("langevin", input=id)["id"]
        assert expect(200, lab.http.post(f"/v1/jobs/{id}/cancel"))["status"] == "cancelled"
        eventually(lambda: not all(child.is_running() for child in children))
    job = lab.job(waiting, wait=200)
    assert (job["status"], job["error_code"]) == ("failed", "input_failed")
    assert "cancelled" in job["error"]


@pytest.mark.parametrize(
    ("how", "ending"),
    [(signal.SIGSEGV, ("failed", "crashed", 1)), (signal.SIGKILL, ("succeeded", "", 2))],
)
def test_a_crash_fails_one_job_and_a_kill_is_retried(lab, data, stuck_job, how, ending):
    with stuck_job(lab, data) as (id, children):
        for child in children:
            child.send_signal(how)
    job = lab.job(id, wait=200)
    assert (job["status"], job["error_code"], job["attempts"]) == ending
    assert lab.run("diffusion-map", input=data)["values"]["eigenvalues"][0] == 1


def test_an_identical_request_is_reused_and_says_so(lab, data, embedding):
    job = lab.submit("diffusion-map", input=data, reuse=True)
    result = lab.result(job["id"])
    assert job["status"] == "succeeded"
    assert result["provenance"]["reused_from"] == job["reused_from"] != ""
    assert result["values"] == lab.result(embedding)["values"]
    assert lab.run("koopman", input=job["id"])["values"]["modes"]


@pytest.mark.parametrize("analysis", ["diffusion-map", "explore", "dmd", "mao", "pod"])
def test_a_rerun_computes_the_same_numbers(lab, data, analysis):
    inputs = {"inputs": [data, data]} if analysis in ("mao", "pod") else {"input": data}
    first = lab.run(analysis, **inputs)["job"]
    again = expect(202, lab.http.post(f"/v1/jobs/{first}/rerun", params={"wait": 200}))
    assert (again["rerun_of"], again["attempts"], again["reproduced"]) == (first, 1, "identical")


def test_a_part_of_explore_is_a_result_and_an_input(lab, data):
    whole = lab.run("explore", input=data)
    part = lab.result(f"{whole['job']}.diffusion_map")
    assert (part["analysis"], part["values"]) == ("diffusion-map", whole["values"]["diffusion_map"])
    assert lab.array(part["job"], "embedding").shape[0] == 2000
    by_part, by_whole = (lab.run("langevin", input=r["job"])["values"] for r in (part, whole))
    assert by_part == by_whole


def test_a_datasets_warning_reaches_parts_and_sweeps_under_no_other_name(embedded, flow):
    stuck = np.column_stack([flow.values[:600], np.ones(600)])
    first, second = (embedded.upload(stuck, name=name) for name in ("monday", "tuesday"))
    embedded.run("explore", input=first)
    whole = embedded.submit("explore", input=second, reuse=True)
    request = {"analysis": "dmd", "parameters": {"input": second}, "vary": "lag", "over": [1, 2]}
    sweep = embedded.run("sweep", **request)["job"]

    assert whole["reused_from"]
    for id in (whole["id"], f"{whole['id']}.diffusion_map", sweep):
        warnings = embedded.result(id)["warnings"]
        assert [warning["code"] for warning in warnings].count("dead_channels") == 1
        assert "monday" not in str(warnings)


def test_a_parameter_in_the_query_is_not_passed_over(embedded):
    for path in ("/v1/analyses/dmd?lag=2", "/v1/jobs/job_0/rerun?lag=2"):
        assert "lag" in expect(422, embedded.http.post(path, json={"input": "ds_0"}))["detail"]


def test_a_file_that_is_made_anew_is_sent_whole(lab, embedding):
    reply = lab.http.get(f"/v1/jobs/{embedding}/result.mat", headers={"Range": "bytes=9-"})
    assert (reply.status_code, reply.content[:6]) == (200, b"MATLAB")


def test_every_figure_and_export_is_served(lab, embedding):
    starts = {"result.nc": b"\x89HDF", "result.mat": b"MATLAB", "result.npz": b"PK"}
    figure = lab.result(embedding)["figures"][0]
    starts |= {f"figures/{figure}.{f}": s for f, s in (("png", b"\x89PNG"), ("pdf", b"%PDF"))}
    starts |= {f"figures/{figure}.svg": b"<?xml", "arrays/time.json?start=1&stop=4&step=2": b"[3.4"}
    for path, start in starts.items():
        assert lab.http.get(f"/v1/jobs/{embedding}/{path}").content.startswith(start), path


def test_an_idle_server_keeps_no_stored_file_mapped(embedded, flow):
    result = embedded.run("diffusion-map", input=embedded.upload(flow.values[:300]))
    embedded.http.get(f"/v1/jobs/{result['job']}/report.html").raise_for_status()
    children = psutil.Process(embedded.api.pid).children()
    eventually(lambda: result["job"] not in str([child.memory_maps() for child in children]))


def test_lists_are_searched_and_paged(lab, flow):
    ids = [
        lab.upload(flow.values[:200], name=f"Listed 100%_{n}", attribute=[f"listed={n % 2}"])
        for n in range(3)
    ]
    job = lab.run("diffusion-map", input=ids[1])["job"]

    def found(what, **query):
        page = expect(200, lab.http.get(f"/v1/{what}", params=query))
        rest = found(what, **query | {"cursor": page["next"]}) if page["next"] else []
        return [item["id"] for item in page["items"]] + rest

    assert found("datasets", name="listed 100%_", limit=2) == ids[::-1]
    assert found("datasets", attribute="listed=0", user="admin", since="2020-01-01") == ids[::-2]
    assert found("datasets", name="listed", until="2020-01-01") == []
    assert found("jobs", attribute="listed", analysis="diffusion-map", status="succeeded") == [job]
    assert found("jobs", name="LISTED") == found("jobs", input=ids[1]) == [job]


def test_logs_name_the_job_and_never_a_token(lab, embedding):
    events = [json.loads(line) for line in lab.log.splitlines() if line.startswith("{")]
    assert "job started" in [event["event"] for event in events if event.get("job") == embedding]
    assert TOKEN not in lab.log
    assert 'attractory_jobs{status="succeeded"}' in lab.http.get("/metrics").text
