"""CPU time and peak memory of this process."""

import resource
import sys
import time


def cpu_seconds():
    """Of all threads, and of the programs that were run and have ended."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def peak_bytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def timed(job):
    """The job's answer, its seconds on the clock and its seconds of CPU."""
    wall, cpu = time.perf_counter(), cpu_seconds()
    answer = job()
    return answer, time.perf_counter() - wall, cpu_seconds() - cpu
