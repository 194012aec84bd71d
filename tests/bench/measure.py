"""Time, memory and size."""

import statistics
import subprocess
import sys
import time

# A child inherits its parent's peak, so a small parent stands between it and the peers.
PEAK = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss)
sys.exit(status != 0)
"""


def process(command):
    return lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


def race(contestants, runs, check=None):
    """Median seconds by name. Each contestant prepares, untimed, and returns the call to time.

    They take turns, so that a drift in the machine's speed hits all alike. A round before the
    timed ones warms the cache, and check gets its results by name.
    """
    results = {name: prepare()() for name, prepare in contestants.items()}
    if check:
        check(results)
    seconds = {name: [] for name in contestants}
    for _ in range(runs):
        for name, prepare in contestants.items():
            call = prepare()
            start = time.perf_counter()
            call()
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(times) for name, times in seconds.items()}


def peak_mib(command):
    output = subprocess.check_output([sys.executable, "-S", "-c", PEAK, *command])
    return int(output.split()[-1]) / 1024


def size_of(directory):
    return sum(path.stat().st_size for path in directory.rglob("*") if path.is_file())
