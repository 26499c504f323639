import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import numpy as np
import pytest
import xarray as xr
from click.testing import CliRunner

from attractory.analyses.catalog import analyses
from attractory.cli import schemas
from attractory.cli.main import main
from attractory.client import Job
from attractory.client.home import Home
from tests.support.deployment import TOKEN
from tests.support.services import eventually, free_port

NO_JOB = "job_" + "0" * 32


@pytest.fixture
def files(tmp_path, monkeypatch, flow):
    monkeypatch.chdir(tmp_path)
    for name, rows in (("a.csv", np.s_[:300]), ("b,c.csv", np.s_[300:600])):
        values = flow.values[rows, :3]
        np.savetxt(name, values, delimiter=",", header='p,q,"r, s"', comments="")
    np.save("areas.npy", [1.0, 2.0, 4.0])
    (tmp_path / "broken.csv").write_text("a,b\n")


@pytest.fixture
def shell(embedded, files, monkeypatch):
    """Runs a command line against the shared server, and checks how it ends."""
    monkeypatch.setenv("ATTRACTORY_URL", embedded.url)
    monkeypatch.setenv("ATTRACTORY_TOKEN", TOKEN)

    def run(line, code=0):
        ended = CliRunner().invoke(main, line, catch_exceptions=False, color=True)
        assert ended.exit_code == code, ended.output
        return json.loads(ended.stdout) if "--json" in line and not code else ended

    return run


@pytest.mark.parametrize("line", ["--help", "run explore --help", "upload --help"])
def test_help_imports_nothing_heavy(line):
    schemas.schemas()
    code = (
        "import sys; from attractory.cli.main import main; "
        f"main({line.split()}, standalone_mode=False); print(*sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.startswith("Usage:")
    assert not {"numpy", "pydantic", "httpx2", "sqlalchemy"} & set(printed.split())


def test_cached_schemas_follow_the_code(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path)
    load = schemas.schemas.__wrapped__
    real = load()
    monkeypatch.setattr(schemas, "_from_code", lambda: "changed")
    assert load() == real
    monkeypatch.setattr(schemas, "_stamp", lambda: "later")
    assert load() == "changed"
    next(tmp_path.glob("*.json")).write_text('{"lat')
    assert load() == "changed"


@pytest.mark.parametrize("name", analyses())
def test_every_parameter_has_a_flag(shell, name):
    printed = shell(f"run {name} --help").stdout.split()
    wanted = set(analyses()[name].parameters.model_fields) - {"input", "inputs"}
    assert {f"--{field.replace('_', '-')}" for field in [*wanted, "dt", "attribute"]} <= set(
        printed
    )


def test_run_passes_flags_and_saves_the_result(shell, tmp_path):
    result = shell(
        """run dmd a.csv --dt 0.5 --attribute drag=3 --columns 'p,"r, s"' --columns q --offset -1"""
        " --no-center --method noise-robust --lag 2 --json --out dmd.nc --out dmd.svg"
    )
    used, [source] = result["provenance"]["parameters"], result["provenance"]["inputs"]
    assert (used["columns"], used["offset"], used["lag"]) == (["p", "r, s", "q"], [-1], 2)
    assert (used["center"], used["method"], source["options"]) == (
        False,
        "noise-robust",
        {"dt": 0.5},
    )
    assert xr.load_dataset("dmd.nc").attrs["job"] == result["job"]
    assert "<svg" in (tmp_path / "dmd.svg").read_text()
    assert shell(f"show {source['id']} --json")["attributes"] == [{"name": "drag", "value": "3"}]


def test_reuse_and_no_reuse(shell):
    first, second, third = (
        shell(f"run pod a.csv --seed 5 --json {f}") for f in ("", "", "--no-reuse")
    )
    assert [r["provenance"]["reused_from"] for r in (second, third)] == [first["job"], ""]


def test_a_file_for_weights_is_uploaded_without_the_read_options(shell):
    line = "run mao a.csv b,c.csv --weights areas.npy --dt 2 --restarts 3 --read-restarts keep"
    inputs = shell(f"{line} --json")["provenance"]["inputs"]
    read = {"dt": 2, "restarts": "keep"}
    assert {i["name"]: i["options"] for i in inputs} == {
        "a.csv": read,
        "b,c.csv": read,
        "areas.npy": {},
    }
    assert "Distance" in shell(line).stdout


def test_sweeps_over_files_and_over_a_parameter(shell):
    each = shell(
        "run sweep --analysis pod --parameters rank=2 --parameters columns=p,q --each a.csv b,c.csv"
        " --attribute drag=7 --attribute drag=3 --against drag --json"
    )
    assert each["values"]["x"] == [7, 3]
    assert [values["labels"] for values in each["values"]["results"]] == [["a.csv"], ["b,c.csv"]]
    for source in ("a.csv", """--parameters '{"inputs": "a.csv"}'"""):
        over = shell(f"run sweep {source} --analysis pod --vary rank --over 1,3 --json")
        assert [values["rank"] for values in over["values"]["results"]] == [1, 3]


def test_a_summary_has_findings_first_and_intervals(shell, explored):
    printed = shell(f"show {explored.id}").stdout
    assert printed.startswith("Findings\n  - " + explored.findings[0][:30])
    assert "Intervals are 95%." in printed
    assert shell(f"show {explored.id}.langevin --json")["values"] == explored.values["langevin"]


def test_inspect_stores_nothing_and_matches_an_upload(shell, tmp_path):
    before = set(tmp_path.iterdir()), shell("datasets --limit 1 --json")
    inspected = shell("inspect a.csv --dt 2 --attribute a=b --json")
    assert "300 × 3" in shell("inspect a.csv").stdout
    assert (set(tmp_path.iterdir()), shell("datasets --limit 1 --json")) == before
    [stored] = shell("upload a.csv --dt 2 --attribute a=b --json")
    assert inspected == stored | {"id": "", "user": "", "created": ""}


def test_a_jobs_whole_life(shell, tmp_path):
    data = shell("upload a.csv").stdout.strip()
    job = shell(f"run pod {data} --rank 2 --no-reuse --detach").stdout.strip()
    assert shell(f"wait {job} --json")["values"]["rank"] == 2
    assert job in shell(f"jobs --input {data} --status succeeded").stdout
    assert data in shell("datasets --name A.CSV").stdout

    shell(f"fetch {job} --array coefficients --rows 10:20:5 --out c.npy")
    shell(f"fetch {job} --out report.html")
    shell(f"fetch {data} --rows :1 --out first.csv")
    assert np.load("c.npy").shape == (2, 2)
    assert (tmp_path / "first.csv").read_text().startswith('p,q,"r, s"\n')

    again = shell(f"rerun {job} --json")
    assert again["reproduced"] == "identical"
    assert shell(f"cancel {job}").stdout.split() == [job, "succeeded"]
    assert job in shell(f"delete {data}", 5).stderr
    shell(f"delete {data} {job} {again['id']}")
    shell(f"show {data}", 3)


def test_a_rerun_with_other_numbers_says_so(shell, monkeypatch):
    job = shell("run pod a.csv --json")["job"]
    assert f"identical to those of {job}" in " ".join(shell(f"rerun {job}").stdout.split())
    take = Job._take
    monkeypatch.setattr(
        Job, "_take", lambda job, json: take(job, json | {"reproduced": "different"})
    )
    assert "differ" in shell(f"rerun {job}", 7).stdout


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("run dmd a.csv --columns z --json", 1, "z"),
        ("run dmd broken.csv", 2, "broken.csv"),
        ("run dmd a.csv --start nan", 2, "start"),
        ("inspect broken.csv --json", 2, "broken.csv"),
        ("inspect a.csv --dt nan", 2, "dt"),
        ("inspect nothing.csv", 3, "nothing.csv"),
        ("jobs --since yesterday", 2, "since"),
        (f"run langevin {NO_JOB}", 3, NO_JOB),
        (f"fetch {NO_JOB} --out x.csv", 2, "--array"),
        (f"fetch {NO_JOB} --array a --rows 5 --out x.csv", 2, "START:STOP"),
        ("show a.csv", 3, "'a.csv' is not an ID"),
        ("wait ./a.csv", 3, "not an ID"),
        (f"inspect {NO_JOB}", 2, "attractory show"),
        ("show ''", 3, ""),
        ("cancel ..", 3, ""),
    ],
)
def test_errors_have_a_cause_and_a_code(shell, line, code, cause):
    ended = shell(line, code)
    assert cause in ended.stderr
    assert ended.stdout == ""


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("run dmd a.csv --out result.xlsx", 2, ".nc, .mat"),
        ("run dmd a.csv --out nowhere/result.nc", 2, "nowhere"),
        ("run pod a.npz --out ./a.npz", 2, "is an input"),
        ("run dmd a.csv --lag 0", 2, "--lag"),
        ("run dmd a.csv b,c.csv", 2, "one input"),
        ("run pod a.csv nothing.csv", 3, "neither a file nor an ID"),
        ("run koopman a.csv", 2, "diffusion-map"),
        ("run dmd a.csv --columns p q", 2, "with commas"),
        ("run nothing a.csv", 2, "there are diffusion-map"),
        ("run a.csv", 2, "attractory run explore a.csv"),
        ("explore a.csv", 2, "attractory run explore"),
        (f"run langevin {NO_JOB} --dt 2", 2, "apply to files"),
        ("run pod a.csv --attribute a=1 --attribute a=2", 2, "2 times for 1"),
        ("run sweep --analysis dmd --parameters lag", 2, "NAME=VALUE"),
        ("upload a.csv nothing.csv", 3, "nothing.csv"),
        ("jobs", 6, "does not answer"),
    ],
)
def test_mistakes_are_refused_before_any_work(shell, monkeypatch, line, code, cause):
    np.savez("a.npz", a=[1])
    monkeypatch.setenv("ATTRACTORY_URL", f"http://127.0.0.1:{free_port()}")
    assert cause in shell(line, code).stderr


@pytest.mark.parametrize("ending", ["/v1", "/v1/", "/docs", "/#/jobs"])
def test_an_address_copied_from_the_browser_works(shell, embedded, monkeypatch, ending):
    monkeypatch.setenv("ATTRACTORY_URL", embedded.url + ending)
    shell("jobs")


def test_a_wrong_token(shell, monkeypatch):
    monkeypatch.setenv("ATTRACTORY_TOKEN", "wrong")
    assert "revoked" in shell("jobs", 4).stderr


def test_users_text_cannot_steer_the_terminal(shell, client, flow):
    name = "[bold]x\x1b]0;title\x07\x9b2J\r\nfake"
    data = client.upload(flow.values[:50], name=name, attributes={"a": name})
    for line, code in [
        ("datasets", 0),
        (f"show {data.id}", 0),
        (f"run mao {data.id} {data.id}", 0),
        ("jobs", 0),
        (f"inspect '{name}'", 3),
        (f"fetch {data.id} --out '{name}/a.csv'", 2),
    ]:
        printed = shell(line, code).output
        assert "[bold]x" in printed
        assert not set(printed) & set("\x1b\x07\x9b\r")


def test_without_a_server_it_works_in_the_home(start, files):
    printed, errors = start("run", "pod", "a.csv", "--json").communicate()
    assert errors == ""
    assert json.loads(printed)["job"] in start("jobs").communicate()[0]
    assert Home.default().address() is None


def test_it_finds_the_homes_server(shell, embedded, monkeypatch, cell):
    monkeypatch.delenv("ATTRACTORY_URL")
    assert "needs a server" in shell("run pod a.csv --detach", 2).stderr
    monkeypatch.setenv("ATTRACTORY_HOME", str(embedded.settings["home"]))
    assert shell(f"run pod {cell.id} --detach --json")["analysis"] == "pod"


def test_ctrl_c_cancels_the_job(start, embedded, client, slow_request):
    flags = ["--clusters", slow_request["clusters"], "--restarts", slow_request["restarts"]]
    process = start("run", "mao", *slow_request["inputs"], *flags, url=embedded.url, token=TOKEN)

    def running():
        return client.jobs(input=slow_request["inputs"][0], status="running")

    eventually(running, 120)
    [job] = running()
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate() == ("", f"Cancelling {job.id}.\n")
    assert (process.returncode, job.refresh().status) == (130, "cancelled")


def test_ctrl_c_without_a_server_leaves_no_work_behind(start, tmp_path, flow):
    np.save(tmp_path / "a.npy", flow.values)
    process = start("run", "mao", "a.npy", "a.npy", "--clusters", 300, "--restarts", 100_000)

    def statuses():
        for file in Home.default().folder.glob("*.sqlite"):
            with suppress(sqlite3.OperationalError), closing(sqlite3.connect(file)) as database:
                return database.execute("select status from jobs").fetchall()
        return []

    eventually(lambda: statuses() == [("running",)], 120)
    os.killpg(process.pid, signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    assert (process.returncode, statuses()) == (130, [("cancelled",)])
