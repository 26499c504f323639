"""The MATLAB client, under Octave."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.support.deployment import TOKEN, clean_environment
from tests.support.octave import octave
from tests.support.services import free_port
from tests.support.stand_in import stand_in

FOLDER = Path(__file__).parents[2] / "examples" / "matlab"
HOSTILE = """T (°C) "a" \\n $(touch x) `b` %PATH% & [1-2] {c,d}"""


@pytest.fixture
def matlab(embedded, tmp_path):
    environment = clean_environment(url=embedded.url, token=TOKEN)
    return lambda code: octave(
        f"addpath('{FOLDER}'); lab = Attractory();\n{code}", tmp_path, environment
    )


def test_matrices_and_parameters_arrive_exactly(matlab, client):
    printed = matlab("""
        wide = reshape(sin((1:120) .^ 2), 10, 12);
        a = lab.upload(wide, 'dt', 1 / 3, 'attribute', {'drag=1', 'law=b'});
        b = lab.upload(cos(wide), 'dt', 1 / 3, 'name', 'second');
        r = lab.run('mao', 'inputs', [a b], 'offset', 1.234567890123e-20, 'standardize', false);
        s = lab.run('sweep', 'analysis', 'pod', 'parameters', struct('inputs', a), ...
            'vary', 'rank', 'over', [1 2]);
        assert([s.values.results.rank], [1 2]);
        assert(lab.upload(wide(1, :)).rows, 12);
        assert(lab.fetch(r).values.distance, r.values.distance, -1e-14);
        assert(lab.get('/v1/jobs', 'input', b).items(1).id, r.job);
        assert(lab.cancel(r).status, 'succeeded');
        disp(jsonencode({a.id, r.job}));
    """)
    data, job = json.loads(printed)
    data = client.dataset(data)
    wide = np.sin(np.arange(1, 121) ** 2).reshape(12, 10).T
    np.testing.assert_allclose(data.arrays["values"], wide, atol=1e-15)
    assert (data.dt, data.attributes) == (1 / 3, {"drag": "1", "law": "b"})
    [offset] = client.result(job).provenance["parameters"]["offset"]
    assert offset == 1.234567890123e-20


def test_users_text_stays_text(matlab, tmp_path):
    name = HOSTILE + ".csv"
    heading = HOSTILE.replace('"', '""')
    (tmp_path / name).write_text(f'"{heading}",b\n1,2\n4,3\n2,9\n0,1\n', "utf-8")
    printed = matlab(f"""
        data = lab.upload('{name}');
        r = lab.run('pod', 'inputs', data, 'columns', data.columns(1));
        lab.download(r, 'result.nc', 'out {HOSTILE}');
        used = r.provenance.parameters;
        fprintf('%s\\n', data.name, used.columns{{1}}, lab.fetch(r).values.labels{{1}});
    """)
    assert printed.splitlines() == [name, HOSTILE, name]
    assert (tmp_path / f"out {HOSTILE}").read_bytes().startswith(b"\x89HDF")
    assert not (tmp_path / "x").exists()


def test_errors_carry_the_servers_explanation(matlab, cell):
    attempts = {
        f"lab.run('dmd', 'input', '{cell.id}', 'lag', 0)": "attractory:bad_parameter lag:",
        f"lab.run('dmd', 'input', '{cell.id}', 'start', NaN)": "attractory:bad_parameter start:",
        f"lab.run('dmd', 'input', '{cell.id}', 'columns', 'z%d')": "z%d",
        "lab.download('job_0', 'result.nc', 'out.nc')": "attractory:not_found There is no job",
        "lab.upload('nothing.csv')": "attractory:no_such_file",
        "Attractory(lab.url, 'wrong').get('/v1/jobs')": "attractory:bad_token",
        f"Attractory('http://127.0.0.1:{free_port()}').get('/v1/jobs')": "attractory:unreachable",
    }
    report = "catch e, disp([e.identifier ' ' strrep(e.message, char(10), ' ')]); end\n"
    printed = matlab("".join(f"try, {call}; {report}" for call in attempts))
    for line, wanted in zip(printed.splitlines(), attempts.values(), strict=True):
        assert wanted in line


def test_waiting_outlasts_a_dropped_connection(matlab):
    states = [b'{"status": "running"}', None, b'{"status": "succeeded"}', b'{"job": "done"}']
    replies = iter([state and (200, state) for state in states])
    with stand_in(lambda _: next(replies)) as (url, seen):
        assert matlab(f"disp(Attractory('{url}', 'key').wait('job').job)") == "done\n"
    assert {request.headers["authorization"] for request in seen} == {"Bearer key"}
