"""The stopwatch of every benchmark."""

import time
from statistics import median


def timed(job, repeats=1, clock=time.process_time):
    """The median time of `job`, by default in CPU seconds, and its result."""
    seconds = []
    for _ in range(repeats):
        start = clock()
        result = job()
        seconds.append(clock() - start)
    return median(seconds), result


def wall_timed(job, repeats=1):
    return timed(job, repeats, time.perf_counter)
