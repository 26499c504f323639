"""The cores and memory that this process may use, which a container or a batch system may limit."""

import math
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

OWN_GROUPS = Path("/proc/self/cgroup")
GROUPS = Path("/sys/fs/cgroup")


def cores() -> int:
    return int(min(os.process_cpu_count() or 1, _cpu_quota()))


@cache
def memory_bytes() -> int:
    import psutil

    limits = [*_settings("", "memory.max"), *_settings("memory", "memory.limit_in_bytes")]
    return min([psutil.virtual_memory().total, *(int(text) for text in limits if text.isdigit())])


@cache
def _cpu_quota() -> float:
    """In whole cores. Each version of Linux's control groups spells it in its own way."""
    older = zip(
        _settings("cpu", "cpu.cfs_quota_us"), _settings("cpu", "cpu.cfs_period_us"), strict=True
    )
    shares = [*map(str.split, _settings("", "cpu.max")), *older]
    limited = [math.ceil(int(quota) / int(period)) for quota, period in shares if quota.isdigit()]
    return min(limited, default=math.inf)


def _settings(controller: str, name: str) -> Iterator[str]:
    """The setting in this process's control group, and in each one above it."""
    for line in OWN_GROUPS.read_text().splitlines() if OWN_GROUPS.exists() else ():
        _, controllers, own = line.split(":", 2)
        if controller in controllers.split(","):
            group = Path(own).relative_to("/")
            files = (GROUPS / controller / folder / name for folder in (group, *group.parents))
            yield from (file.read_text().strip() for file in files if file.exists())
