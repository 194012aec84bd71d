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


def race(contestants, runs):
    """Median seconds by name. Each contestant prepares, untimed, and returns the call to time.

    They take turns, so that a drift in the machine's speed hits all alike. The first round only
    warms the cache.
    """
    seconds = {name: [] for name in contestants}
    for _ in range(runs + 1):
        for name, prepare in contestants.items():
            call = prepare()
            start = time.perf_counter()
            call()
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(times[1:]) for name, times in seconds.items()}


def peak_mib(command):
    output = subprocess.check_output([sys.executable, "-S", "-c", PEAK, *command])
    return int(output.split()[-1]) / 1024


def size_of(directory):
    return sum(path.stat().st_size for path in directory.rglob("*") if path.is_file())
