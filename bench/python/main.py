"""Times the Python package: on a GPU beside the faster of CuPy and eager PyTorch, and on a CPU beside NumPy.

Each time is the median wall clock around a call and the wait for its result, after a first call. A ratio is
the peer's time over yoke's. Every result of yoke's is checked against NumPy's.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import yoke
from jobs import JOBS, Job
from libraries import Array, Library, gpu_peers, numpy_library, yoke_library
from numpy.typing import NDArray

SECONDS_FOR_EACH = 0.1
SMALL_SIZE = 1000
SMALL_OPERATIONS = 1000


def median_seconds(action: Callable[[], object]) -> float:
    """A first call that is long enough to be disturbed by nothing is followed by only one."""
    start = time.perf_counter()
    action()
    least = 1 if time.perf_counter() - start > 0.2 else 3
    times: list[float] = []
    while len(times) < least or (sum(times) < SECONDS_FOR_EACH and len(times) < 200):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


class Table:
    def __init__(self, title: str, libraries: list[Library], unit: str = "ms") -> None:
        self.scale = {"ms": 1e3, "µs": 1e6}[unit]
        self.ratios: list[float] = []
        print(f"\n| {title}, {unit} |", *(f"{each.name} |" for each in libraries), "ratio |")
        print("|---" * (len(libraries) + 2) + "|")

    def add(self, name: str, seconds: list[float]) -> None:
        """yoke's time is the first."""
        self.ratios.append(min(seconds[1:]) / seconds[0])
        print(f"| {name} |", *(f"{each * self.scale:.4g} |" for each in seconds), f"{self.ratios[-1]:.2f} |")
        sys.stdout.flush()


def check(job: Job, found: NDArray[Any], values: NDArray[np.float32]) -> None:
    expected = job.run(numpy_library(), values.astype(np.float64) if job.adds_many else values)
    if found.shape != expected.shape or found.dtype != np.float32:
        sys.exit(f"{job.name} gave {found.dtype} {found.shape}, and NumPy {expected.shape}")
    if not np.array_equal(found, expected):
        error = float(np.max(np.abs(found - expected) / np.maximum(np.abs(expected), 1)))
        if not error <= 1e-5:
            sys.exit(f"{job.name} is off by {error:.3g} of its value")


def perform(job: Job, library: Library, values: Array) -> None:
    library.finish(job.run(library, values))


def time_jobs(title: str, libraries: list[Library], values: NDArray[np.float32], jobs: list[Job]) -> None:
    table = Table(f"{title}, {len(values)} \N{MULTIPLICATION SIGN} {len(values)} floats", libraries)
    for axes, host in (1, values.ravel()), (2, values):
        inputs = [each.upload(host) for each in libraries]
        for job in (each for each in jobs if each.axes == axes):
            check(job, libraries[0].download(job.run(libraries[0], inputs[0])), host)
            pairs = zip(libraries, inputs, strict=True)
            table.add(job.name, [median_seconds(partial(perform, job, *pair)) for pair in pairs])
    for each in libraries:
        each.release()
    mean = statistics.geometric_mean(table.ratios)
    print(f"\ngeometric mean {mean:.2f}, least {min(table.ratios):.2f}")


def time_transfers(title: str, libraries: list[Library], values: NDArray[np.float32]) -> None:
    def upload(library: Library) -> None:
        library.finish(library.upload(values))

    table = Table(f"{title}, {values.size} floats", libraries)
    table.add("from NumPy", [median_seconds(partial(upload, each)) for each in libraries])
    table.add("to NumPy", [median_seconds(partial(each.download, each.upload(values))) for each in libraries])
    if not np.array_equal(libraries[0].download(libraries[0].upload(values)), values):
        sys.exit("an array came back changed")


def time_small_operations(title: str, libraries: list[Library]) -> None:
    def one(library: Library, x: Array) -> None:
        library.finish(x + x)

    def in_place(library: Library, x: Array) -> None:
        y = x + x
        for _ in range(SMALL_OPERATIONS):
            y += x
        library.finish(y)

    def to_host(library: Library, x: Array) -> None:
        float(library.xp.sum(x))

    table = Table(f"{title}, {SMALL_SIZE} floats", libraries, "µs")
    pairs = [(each, each.upload(np.ones(SMALL_SIZE, np.float32))) for each in libraries]
    table.add("x + x, and the wait", [median_seconds(partial(one, *pair)) for pair in pairs])
    loops = [median_seconds(partial(in_place, *pair)) / SMALL_OPERATIONS for pair in pairs]
    table.add("y += x, in a loop", loops)
    table.add("float(sum(x))", [median_seconds(partial(to_host, *pair)) for pair in pairs])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--on", nargs="+", choices=["gpu", "cpu"], default=["gpu", "cpu"])
    parser.add_argument("--sides", nargs="+", type=int, default=[8192, 3001], help="of the square inputs")
    parser.add_argument("--job", default="", help="only the jobs whose names hold this")
    options = parser.parse_args()
    jobs = [job for job in JOBS if options.job in job.name]
    if not jobs:
        parser.error(f"no job's name holds '{options.job}'")
    inputs = [np.random.default_rng(side).random((side, side), np.float32) for side in options.sides]
    for kind in options.on:
        try:
            team = yoke.Team(yoke.Team(kind).workers[:1])
        except yoke.NoDeviceError:
            print(f"\nThere is no {kind} device.")
            continue
        libraries = [yoke_library(team), *((gpu_peers() if kind == "gpu" else []) or [numpy_library()])]
        title = team.workers[0].name
        for values in inputs:
            time_jobs(title, libraries, values, jobs)
        if not options.job:
            time_transfers(title, libraries[:2], inputs[0].ravel())
            time_small_operations(title, libraries[:2])


if __name__ == "__main__":
    main()
