"""Outages, wrong addresses, and where the home's token may go."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from attractory.client import (
    Client,
    InvalidInputError,
    NotAllowedError,
    UnavailableError,
    WaitTimeoutError,
)
from attractory.client.home import Home
from tests.support.deployment import TOKEN, Deployment
from tests.support.services import free_port
from tests.support.stand_in import stand_in


@pytest.fixture
def home():
    home = Home.default()
    home.folder.mkdir()
    home.keep_token("the-homes-token")
    return home


def test_waiting_and_submitting_outlast_a_restart(tmp_path, flow):
    with Deployment(tmp_path, lease_seconds=3) as server, ThreadPoolExecutor() as pool:
        Home.default().keep_token(TOKEN)
        lab = Client()
        data = lab.upload(flow.values)
        job = lab.submit("diffusion-map", input=data)
        server.api.kill()
        server.api.wait()
        with pytest.raises(UnavailableError):
            job.wait(0.3)
        waiting = pool.submit(job.result)
        running = pool.submit(lab.run, "pod", inputs=data, rank=2)
        server.url = f"http://127.0.0.1:{free_port()}"
        server.http = server.client(TOKEN)
        server.start_api()
        assert waiting.result().values["eigenvalues"][0] == pytest.approx(1)
        assert running.result().values["rank"] == 2
        assert len(lab.jobs()) == 2


def test_a_lost_reply_does_not_make_a_second_job(embedded, client, flow):
    data = client.upload(flow.values[:50], name=uuid.uuid4().hex)

    def lose_the_first_replies(request):
        reply = embedded.http.request(
            request.command, request.path, content=request.body, headers=dict(request.headers)
        )
        return {2: None, 3: (502, b"Bad Gateway")}.get(
            len(seen), (reply.status_code, reply.content)
        )

    with stand_in(lose_the_first_replies) as (url, seen):
        lab = Client(url, TOKEN)
        job = lab.submit("pod", inputs=lab.dataset(data.id))
    assert len(seen) == 4
    assert [found.id for found in client.jobs(input=data)] == [job.id]


def test_an_upload_that_may_have_arrived_is_not_sent_again():
    with stand_in(lambda _: None) as (url, seen), pytest.raises(UnavailableError):
        Client(url, "token").upload([1.0, 2.0])
    assert len(seen) == 1


def test_a_wrong_address_is_not_waited_for():
    with stand_in() as (closed, _):
        pass
    with pytest.raises(UnavailableError, match=f"{closed} does not answer"):
        Client(closed, "token", patience=1e9).jobs()
    for status in (200, 301, 404, 503):
        with (
            stand_in(lambda _, status=status: (status, b"<html>")) as (url, _),
            pytest.raises(UnavailableError, match="not as attractory does"),
        ):
            Client(url, "token", patience=1e9).jobs()


def test_patience_and_timeouts_end():
    with stand_in(lambda _: (200, b'{"id": "j", "status": "queued"}')) as (url, _):
        job = Client(url, "token", patience=0.2).job("job_1")
        with pytest.raises(WaitTimeoutError):
            job.wait(0)
    with pytest.raises(UnavailableError):
        job.wait()


@pytest.mark.parametrize(
    "url", ["lab:8000", "ftp://lab", "http://", "http://a:b@lab", "http://lab:x"]
)
def test_a_malformed_address(url):
    with pytest.raises(InvalidInputError, match="must look like"):
        Client(url, "token")


def test_without_a_server_it_says_how_to_get_one():
    with pytest.raises(UnavailableError, match="attractory serve"):
        Client().jobs()


def test_the_homes_token_goes_to_the_homes_server_and_past_any_proxy(home, monkeypatch):
    with stand_in() as (own, seen), stand_in() as (proxy, proxied), home.serving_at(own):
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, proxy)
        monkeypatch.setenv("no_proxy", "")
        for url in (None, own + "/", own.replace("127.0.0.1", "localhost")):
            assert Client(url).jobs() == []
    assert [request.headers["authorization"] for request in seen] == ["Bearer the-homes-token"] * 3
    assert proxied == []


def test_the_homes_token_goes_nowhere_else(home, monkeypatch):
    with stand_in() as (own, seen), stand_in() as (other, seen_by_other):
        with home.serving_at(own):
            lab = Client(own, patience=0.2)
            lab.jobs()
            monkeypatch.setenv("ATTRACTORY_URL", other)
            with pytest.raises(NotAllowedError, match="ATTRACTORY_TOKEN"):
                Client().jobs()
        # The port still answers, but it is no longer the home's.
        with pytest.raises(UnavailableError):
            lab.jobs()
    assert (len(seen), seen_by_other) == (1, [])
    assert "the-homes-token" not in repr(lab) + repr(lab._connection.destination)
