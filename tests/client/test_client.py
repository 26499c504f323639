import json
import pickle
import re
import subprocess
import sys
import uuid

import numpy as np
import pytest

import attractory.client
from attractory.client import (
    AttractoryError,
    Client,
    ConflictError,
    Dataset,
    InvalidInputError,
    Job,
    JobError,
    NotAllowedError,
    NotFoundError,
    WaitTimeoutError,
)
from attractory.client import client as client_module
from attractory.core.explore.phrases import quantity, with_interval
from attractory.core.results import Estimate
from attractory.store import datasets, jobs

HEAVY = {"fastapi", "starlette", "sqlalchemy", "celery", "numba", "matplotlib", "numpy", "pydantic"}
SERVER = ("attractory.store", "attractory.api", "attractory.worker", "attractory.analyses")


def test_importing_it_loads_none_of_the_server():
    code = "import sys, attractory.client; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "attractory.client.client" in loaded
    assert [name for name in loaded if name in HEAVY or name.startswith(SERVER)] == []


def test_the_typed_fields_are_the_servers():
    assert set(Job.__annotations__) | {"id"} == set(jobs.Job.model_fields)
    assert set(Dataset.__annotations__) <= set(datasets.Dataset.model_fields)


def test_all_errors_share_one_root_and_survive_a_process_pool():
    names = [name for name in attractory.client.__all__ if name.endswith("Error")]
    for kind in (getattr(attractory.client, name) for name in names):
        copy = pickle.loads(pickle.dumps(kind("code", "The cause.", 422)))
        assert isinstance(copy, AttractoryError)
        assert (copy.code, str(copy), copy.status) == ("code", "The cause.", 422)


def test_a_result_has_values_findings_and_provenance(explored, cell):
    drift = explored.values["langevin"]["drift"]
    assert drift["low"] < 0.01222 < drift["high"]
    assert explored.findings == explored.values["findings"] != []
    assert explored.provenance["inputs"][0]["sha256"] == cell.sha256
    assert str(explored).startswith("Findings")
    assert with_interval(Estimate(**drift)) in str(explored)


def test_plain_values_are_shown_with_their_units(client, explored):
    part = client.run("dmd", input=np.cos(0.3 * np.arange(200)))
    assert {info["name"]: info["unit"] for info in part.value_info}["period"] == "sample"
    period = quantity(part.values["period"], "sample")
    assert f"Period {period}" in " ".join(str(part).split())
    assert f">{period}</td>" in part._repr_html_()
    assert "Angular frequency (rad/sample)" in str(part)
    assert re.search(r"Mean amplitude +[\d.]+ K, ", str(explored.part("ring_fit")))


def test_arrays_are_fetched_only_when_used(client, embedded, explored, monkeypatch):
    result, fetched = client.result(explored.id), []
    download = result._connection.download
    monkeypatch.setattr(
        result._connection, "download", lambda *given: (fetched.append(given[0]), download(*given))
    )
    assert "embedding" in result.arrays
    assert result.arrays.get("nothing") is None
    assert result._repr_html_() and not fetched

    whole = result.arrays["embedding"]
    assert result.arrays["embedding"] is whole
    assert len(fetched) == 1
    np.testing.assert_array_equal(whole, embedded.array(result.id, "embedding"))
    np.testing.assert_array_equal(result.arrays.fetch("embedding", np.s_[-9::2]), whole[-9::2])


def test_the_fields_of_modes_share_a_dimension_and_have_units(explored):
    found = explored.part("dmd").to_xarray()
    assert found.modes_real.dims == found.modes_decay_rate.dims == ("modes_index",)
    assert found.modes_decay_rate.units == "1/s"


def test_xarray_has_dimensions_units_and_times(explored):
    angle = explored.part("langevin").xarray("angle", slice(10, 20))
    assert (angle.dims, angle.units, angle.time.units) == (("row",), "rad", "s")
    np.testing.assert_allclose(angle.time, 3.4 * np.arange(10, 20))
    assert explored.to_xarray().langevin_drift == explored.values["langevin"]["drift"]["value"]


def test_a_part_is_a_result_and_an_input(client, explored):
    part = explored.part("diffusion-map")
    assert (part.id, part.values) == (
        f"{explored.id}.diffusion_map",
        explored.values["diffusion_map"],
    )
    chained = client.run("transition-matrix", input=part, boxes=np.int64(8))
    assert chained.provenance["inputs"][0]["id"] == part.id
    with pytest.raises(NotFoundError, match="diffusion_map"):
        explored.part("nothing")


def test_files_are_saved_by_their_ending(client, cell, tmp_path):
    result = client.run("dmd", input=cell)
    starts = {"nc": b"\x89HDF", "mat": b"MATLAB", "npz": b"PK", "json": b"{", "html": b"<!"}
    for ending, start in starts.items():
        result.save(path := tmp_path / f"result.{ending}")
        assert path.read_bytes().startswith(start)
    assert json.loads((tmp_path / "result.json").read_text()) == result.json
    result.figure("spectrum").save(tmp_path / "figure.PDF")
    assert (tmp_path / "figure.PDF").read_bytes().startswith(b"%PDF")
    assert result.figure()._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(InvalidInputError, match=r"\.nc, \.mat"):
        result.save(tmp_path / "result.xls")
    with pytest.raises(NotFoundError, match="spectrum"):
        result.figure("nothing")


def test_a_failed_download_leaves_the_old_file(explored, tmp_path):
    (path := tmp_path / "time.csv").write_text("old")
    with pytest.raises(InvalidInputError, match="step"):
        explored.arrays.save("time", path, slice(None, None, -1))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_inputs_may_be_data_and_identical_work_is_reused(client, flow, tmp_path):
    np.save(path := tmp_path / "run.npy", flow.values[:300])
    first = client.run("pod", inputs=[flow.values[300:600], str(path)], rank=2)
    again = client.run("pod", inputs=[flow.values[300:600], path], rank=2)
    fresh = client.run("pod", inputs=[flow.values[300:600], path], rank=2, reuse=False)
    assert (again.provenance["reused_from"], fresh.provenance["reused_from"]) == (first.id, "")
    assert client.job(first.id).rerun().wait().reproduced == "identical"


def test_a_sweep_takes_records_inside_its_parameters(client, cell):
    sweep = client.run(
        "sweep", analysis="dmd", parameters={"input": cell}, vary="lag", over=np.arange(1, 3)
    )
    assert {job.id for job in client.jobs(sweep=sweep)} == set(sweep.values["jobs"])
    assert "lag" in str(sweep)


def test_waiting_shows_progress_times_out_and_can_be_cancelled(client, slow_request, capsys):
    job = client.submit("mao", **slow_request)
    try:
        with pytest.raises(WaitTimeoutError) as waited:
            job.wait(0.5, progress=True)
        with pytest.raises(ConflictError):
            client.result(job.id)
    finally:
        job.cancel()
    assert waited.value.job is job
    assert "% mao: " in capsys.readouterr().err
    with pytest.raises(JobError, match="ancelled"):
        job.result()
    assert job.refresh().status == "cancelled"


def test_errors_carry_the_servers_explanation(client, embedded, cell):
    with pytest.raises(InvalidInputError, match="epsilon: input should be a finite") as refused:
        client.run("diffusion-map", input=cell, epsilon=np.nan)
    assert (refused.value.status, refused.value.code) == (422, "bad_parameter")
    with pytest.raises(JobError, match="top_9") as failed:
        client.run("dmd", input=cell, columns="top_9")
    assert failed.value.code == failed.value.job.error_code != ""
    with pytest.raises(NotFoundError, match="there are diffusion-map"):
        client.run("diffusion", input=cell)
    with pytest.raises(NotFoundError):
        client.job("a/b?c#d")
    with pytest.raises(NotAllowedError, match="unknown or revoked"):
        Client(embedded.url, "wrong").jobs()


def test_lists_cross_pages_and_deleting_minds_dependants(client, flow, monkeypatch):
    monkeypatch.setattr(client_module, "LARGEST_PAGE", 2)
    mark = uuid.uuid4().hex
    made = [client.upload(flow.values[:50], attributes={mark: n}) for n in range(5)]
    assert [data.id for data in client.datasets(attribute=mark)] == [d.id for d in made[::-1]]
    assert len(client.datasets(attribute=mark, limit=3)) == 3

    job = client.submit("pod", inputs=made[0]).wait()
    assert [found.id for found in client.jobs(input=made[0], status="succeeded")] == [job.id]
    with pytest.raises(ConflictError, match=job.id):
        made[0].delete()
    job.delete()
    made[0].delete()
    assert len(client.datasets(attribute=mark)) == 4


def test_users_text_stays_text_on_display(client, flow):
    name = "<img src=x onerror=alert(1)>\x1b[2J"
    data = client.upload(
        flow.values[:50, :2], name=name, columns=[name, "b"], attributes={name[:4]: name}
    )
    job = client.submit("mao", inputs=[data, data])
    for record in (data, job, job.result()):
        assert "<img" not in record._repr_html_()
        assert "&lt;img" in record._repr_html_()
        assert "\x1b" not in str(record) + repr(record)
