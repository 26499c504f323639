"""Tokens, ownership, the cookie and quotas."""

import re

import pytest

from attractory.api.app import App
from tests.support.deployment import TOKEN, Deployment, expect

GUARDED = [
    (method.upper(), path)
    for path, operations in App().openapi()["paths"].items()
    for method in operations
    if path not in ("/health", "/ready")
]
OWNER_ONLY = {
    ("DELETE", "/v1/datasets/{id}"),
    ("DELETE", "/v1/jobs/{id}"),
    ("POST", "/v1/jobs/{id}/cancel"),
}


def new_user(lab, name):
    added = lab.command("user", "add", name)
    assert re.fullmatch(r"\S+\n", added.stdout), added.stderr
    return lab.client(added.stdout.strip())


@pytest.fixture(scope="module")
def ben(lab):
    return new_user(lab, "ben")


@pytest.fixture(scope="module")
def revoked(lab):
    client = new_user(lab, "gone")
    assert client.get("/v1/jobs").is_success
    assert lab.command("user", "revoke", "gone").returncode == 0
    return client


def test_every_route_knows_who_may_use_it(lab, data, embedding, ben, revoked):
    figure = lab.result(embedding)["figures"][0]
    for method, template in GUARDED:
        name, format = (figure, "png") if "figures" in template else ("time", "npy")
        id = data if "datasets" in template else embedding
        path = template.format(id=id, name=name, format="npz" if "result." in template else format)
        for stranger in (lab.client(), lab.client("wrong"), revoked):
            assert expect(401, stranger.request(method, path))["code"].endswith("_token"), path
        status = ben.request(method, path).status_code
        if (method, template) in OWNER_ONLY:
            assert status == 403, path
        else:
            assert status == 200 if method == "GET" else status in (200, 202, 422), path
    assert lab.job(embedding)["status"] == "succeeded"


def test_the_owner_and_an_admin_may_delete(lab, ben):
    for deleter in (ben, lab.http):
        id = expect(201, ben.post("/v1/datasets", content=b"a\n1\n3\n2\n"))["id"]
        assert expect(200, deleter.delete(f"/v1/datasets/{id}")) == {"id": id, "deleted": True}
        assert lab.http.get(f"/v1/datasets/{id}").status_code == 404


def test_the_cookie_works_only_for_the_servers_own_pages(lab):
    browser = lab.client()
    signed_in = browser.post("/v1/session", headers={"Authorization": f"Bearer {TOKEN}"})
    assert "httponly" in signed_in.headers["set-cookie"].lower()
    assert browser.get("/v1/jobs", headers={"Sec-Fetch-Site": "same-origin"}).is_success
    for foreign in ({"Sec-Fetch-Site": "same-site"}, {"Origin": "http://127.0.0.1:1"}):
        assert expect(403, browser.post("/v1/datasets", content=b"1\n2\n", headers=foreign))
    browser.delete("/v1/session")
    assert browser.get("/v1/jobs").status_code == 401


def test_a_quota_refuses_uploads_and_jobs(lab, data):
    full = new_user(lab, "full")
    lab.command("user", "quota", "full", 0)
    assert expect(413, full.post("/v1/datasets", content=b"1\n2\n"))["code"] == "quota_exceeded"
    assert expect(413, full.post("/v1/analyses/dmd", json={"input": data}))


def test_no_file_holds_a_given_token(embedded):
    files = [path for path in embedded.settings["home"].iterdir() if path.is_file()]
    assert files and not any(TOKEN.encode() in path.read_bytes() for path in files)


def test_without_a_given_token_one_is_made_for_the_homes_owner(tmp_path):
    lab = Deployment(tmp_path, token="")
    try:
        lab.start_api()
        file = lab.settings["home"] / "token"
        token = file.read_text().strip()
        assert expect(200, lab.client(token).get("/v1/session"))["admin"]
        assert file.stat().st_mode & 0o077 == file.parent.stat().st_mode & 0o077 == 0
        assert token not in lab.log
    finally:
        lab.__exit__()
