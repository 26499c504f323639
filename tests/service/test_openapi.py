import json
import subprocess
import sys
from pathlib import Path

from attractory.analyses.catalog import analyses
from attractory.api.app import App
from tests.support.deployment import TOKEN, Deployment

DOCUMENT = Path(__file__).parents[2] / "openapi/openapi.json"
CHECKS = (
    "not_a_server_error,status_code_conformance,"
    "content_type_conformance,response_schema_conformance"
)


def test_the_document_is_current():
    stale = "run: python -m attractory.api.app > openapi/openapi.json"
    assert json.loads(DOCUMENT.read_text()) == App().openapi(), stale


def test_each_example_is_a_valid_request():
    for analysis in analyses().values():
        assert analysis.parameters(**analysis.example).references()


def test_fuzzed_requests_get_no_500_and_only_documented_replies(tmp_path, postgres, flow):
    with Deployment(tmp_path, database_url=postgres.new_database()) as lab:
        data = lab.upload(flow.values[:400], dt=3.4)
        job = lab.run("explore", input=data, rings=3)["job"]
        # Real IDs take its requests past the 404; holding a reply would only slow it down.
        (tmp_path / "schemathesis.toml").write_text(f"""
            [parameters]
            "query.wait" = 0
            "body.input" = "{data}"
            "body.inputs" = ["{data}", "{data}"]
            [[operations]]
            include-path-regex = "^/v1/jobs/"
            include-method = "GET"
            parameters = {{ "path.id" = "{job}" }}
            [[operations]]
            include-path-regex = "^/v1/datasets/"
            include-method = "GET"
            parameters = {{ "path.id" = "{data}" }}
        """)
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{lab.url}/openapi.json"]
        command += ["--header", f"Authorization: Bearer {TOKEN}", "--checks", CHECKS, "--seed", "0"]
        command += ["--phases", "examples,coverage,fuzzing", "--max-examples", "10", "--no-color"]
        command += ["--exclude-method", "DELETE", "--suppress-health-check", "all"]
        command += ["--request-timeout", "120"]
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        failed = lab.http.get("/v1/jobs", params={"status": "failed", "limit": 1000}).json()
    assert [job for job in failed["items"] if job["error_code"] == "internal_error"] == []
    assert ran.returncode == 0, "\n".join(line[:300] for line in ran.stdout.splitlines())
