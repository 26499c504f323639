"""A sweep on the server, with a job and a record for each point, beside a loop in the library."""

from collections.abc import Iterator

import numpy as np

from attractory.core.diffusion.map import diffusion_map
from attractory.core.flows.convection import convection
from bench.harness import Bench, Comparison, Peer, measured
from bench.served import Served
from bench.table import LONG_SECONDS, MOST_HTTP_OVERHEAD

POINTS = 20
LANDMARKS = 2_000


def over_epsilon(bench: Bench) -> Iterator[Comparison]:
    rows = convection(bench.sized(3_000, 30_000, 300_000)).values
    over = np.geomspace(2e-4, 1e-3, POINTS).tolist()
    loop = measured(
        lambda: [diffusion_map(rows, epsilon=e, landmarks=LANDMARKS).eigenvalues for e in over], 2
    )
    lab = bench.server.lab
    shared = {"input": lab.upload(rows), "landmarks": LANDMARKS}
    request = {"analysis": "diffusion-map", "parameters": shared, "vary": "epsilon", "over": over}
    ours = bench.server.http(lambda: lab.run("sweep", **request), 2)
    found = [values["eigenvalues"] for values in ours.answer["values"]["results"]]
    assert np.array_equal(found, loop.answer)
    assert not any(lab.job(id)["reused_from"] for id in ours.answer["values"]["jobs"])
    work = f"Sweep of {POINTS} diffusion maps, {len(rows):,} × 24"
    peer = Peer("a loop in the library", loop.seconds, loop.megabytes)
    target = 1 / (1 + MOST_HTTP_OVERHEAD) if loop.seconds > LONG_SECONDS else 1 / 2
    yield Comparison(work, None, peer, "identical", Served(ours), target)


CASES = [over_epsilon]
