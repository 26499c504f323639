import multiprocessing
import os
import threading
import time

import psutil
import pytest

from attractory.core import machine
from attractory.core.threads import in_parallel


@pytest.fixture
def groups(tmp_path, monkeypatch):
    """Writes a process's control groups, and their settings."""

    def write(own, settings):
        (tmp_path / "own").write_text(own)
        for name, text in settings.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    monkeypatch.setattr(machine, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(machine, "GROUPS", tmp_path)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 64)
    for cached in ("_cpu_quota", "memory_bytes"):
        monkeypatch.setattr(machine, cached, getattr(machine, cached).__wrapped__)
    return write


def test_a_container_gets_only_its_share_of_the_machine(groups):
    groups("0::/\n", {"memory.max": 2**28, "cpu.max": "250000 100000"})
    assert (machine.cores(), machine.memory_bytes()) == (3, 2**28)


def test_the_tightest_limit_above_a_batch_job_holds(groups):
    settings = {"job/step/memory.max": "max", "job/memory.max": 2**27, "memory.max": 2**28}
    groups("0::/job/step\n", settings | {"job/cpu.max": "max 100000"})
    assert (machine.cores(), machine.memory_bytes()) == (64, 2**27)


def test_older_control_groups_count_too(groups):
    settings = {"cpu/cpu.cfs_quota_us": 200_000, "cpu/cpu.cfs_period_us": 100_000}
    settings |= {"memory/memory.limit_in_bytes": 2**28}
    groups("4:memory:/docker/f00\n2:cpu,cpuacct:/docker/f00\n", settings)
    assert (machine.cores(), machine.memory_bytes()) == (2, 2**28)


def test_without_control_groups_the_whole_machine_is_there(groups):
    assert (machine.cores(), machine.memory_bytes()) == (64, psutil.virtual_memory().total)


@pytest.mark.parametrize("threads", [1, 3])
def test_work_takes_just_the_threads_that_it_is_given(threads, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", str(threads))
    together = threading.Barrier(threads, timeout=30)

    def meet(_):
        together.wait()
        return threading.get_ident()

    assert len(set(in_parallel(meet, range(6 * threads)))) == threads


def test_no_work_goes_on_after_an_error(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    started, ended = [], []

    def work(item):
        if not item:
            raise ValueError
        started.append(item)
        time.sleep(0.05)
        ended.append(item)

    with pytest.raises(ValueError):
        in_parallel(work, range(1000))
    assert sorted(started) == sorted(ended)
    assert len(ended) < 999


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_gets_threads_of_its_own():
    in_parallel(abs, range(-99, 0))
    with multiprocessing.get_context("fork").Pool(1) as forked:
        assert forked.apply_async(in_parallel, (abs, [-1, -2])).get(60) == [1, 2]
