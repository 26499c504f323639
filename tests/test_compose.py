"""The compose stack, as far as it can be checked without a container engine."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.deployment import COMMAND
from tests.support.programs import program

ROOT = Path(__file__).parents[1]
SECRETS = {"POSTGRES_PASSWORD": "p", "REDIS_PASSWORD": "r", "ATTRACTORY_TOKEN": "t"}


def configure(secrets):
    command = [program("docker-compose"), "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=secrets, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services():
    configured = configure(SECRETS)
    assert configured.returncode == 0, configured.stderr
    return json.loads(configured.stdout)["services"]


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(missing):
    configured = configure({name: value for name, value in SECRETS.items() if name != missing})
    assert configured.returncode and missing in configured.stderr


def test_only_the_api_is_published(services):
    assert [name for name, service in services.items() if "ports" in service] == ["api"]


def test_nothing_runs_as_root_and_what_stays_up_has_a_health_check(services):
    for service in services.values():
        if "build" in service:
            dockerfile = Path(service["build"]["context"]) / service["build"]["dockerfile"]
            assert "\nUSER attractory\n" in dockerfile.read_text()
        else:
            assert service["user"] != "root"
        assert ("healthcheck" in service) == (service["restart"] != "no")


def test_the_commands_exist(services):
    commands = [service["command"] for service in services.values() if "build" in service]
    for command in [*commands, services["worker"]["healthcheck"]["test"][2:]]:
        assert subprocess.run([COMMAND, *command, "--help"], capture_output=True).returncode == 0
