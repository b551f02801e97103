"""The wall time, CPU time and memory of a whole command, with all its processes."""

import resource
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

JUJIAO = Path(sys.executable).with_name("jujiao")


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak of all its processes' resident sizes together, shared libraries counted in each."""
    own_megabytes: float
    """The same without mapped files, such as the index, which the system can drop at any time."""


def measure(*command: object, statuses: tuple[int, ...] = (0,), **options) -> Cost:
    before, started, peak, own = _cpu(), time.perf_counter(), 0, 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen(list(map(str, command)), **quiet | options)
    while True:
        try:
            status = process.wait(0.1)
            break
        except psutil.TimeoutExpired:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                sizes = [member.memory_info() for member in family]
                peak = max(peak, sum(size.rss for size in sizes))
                own = max(own, sum(size.rss - size.shared for size in sizes))
    seconds = time.perf_counter() - started
    if status not in statuses:
        raise SystemExit(f"{command} ended with status {status}")
    return Cost(seconds, _cpu() - before, peak / 1e6, own / 1e6)


def _cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
