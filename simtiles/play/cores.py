"""How many processes this machine, or this container, can keep busy."""

import os
from math import ceil
from pathlib import Path

CGROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def usable_cores() -> int:
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    return min([cores, *_quotas()])


def _quotas() -> list[int]:
    """Linux's limits on CPU time, in cores: those of our control group, and of all above it."""
    groups = {Path("/")}
    for line in _read(MEMBERSHIP).splitlines():
        group = Path(line.split(":", 2)[-1])
        groups |= {group, *group.parents}
    quotas = []
    for name in (group.as_posix().lstrip("/") for group in groups):
        old = CGROUPS / "cpu" / name  # version 1 has a file for each of the two numbers
        first_version = f"{_read(old / 'cpu.cfs_quota_us')} {_read(old / 'cpu.cfs_period_us')}"
        for words in (_read(CGROUPS / name / "cpu.max").split(), first_version.split()):
            # No limit is written "max" or -1.
            if len(words) == 2 and all(word.isdigit() and int(word) for word in words):
                quotas.append(ceil(int(words[0]) / int(words[1])))
    return quotas


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""
