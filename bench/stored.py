"""Finished jobs on the server, opened in this process as the server's own children open them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from attractory.core.flows.convection import convection
from attractory.formats.result_files import open_result
from attractory.formats.saved import Saved
from attractory.store.results import locate
from attractory.store.settings import Settings
from attractory.store.store import Store
from bench.harness import Bench


@dataclass(frozen=True)
class Stored:
    result: dict[str, Any]
    saved: Saved

    @property
    def id(self) -> str:
        return self.result["job"]


def stored(bench: Bench, analysis: str, /, **parameters: Any) -> Stored:
    """An earlier case's identical job is not computed again."""
    lab = bench.server.lab
    job = lab.submit(analysis, wait=500, reuse=True, **parameters)
    assert job["status"] == "succeeded", job
    place = locate(Store.from_settings(Settings(home=lab.settings["home"])), job["id"])
    bench.server.settle()
    return Stored(lab.result(job["id"]), open_result(place["record"], Path(place["folder"])))


def explored(bench: Bench, rows: int) -> Stored:
    flow = convection(rows)
    record = bench.server.lab.upload(flow.values, dt=flow.timeline.dt)
    return stored(bench, "explore", input=record, rings=3)
