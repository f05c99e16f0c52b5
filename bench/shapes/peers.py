"""The jobs of views.cpp in CuPy and PyTorch on a GPU, or in NumPy on a CPU.

The arguments are "gpu" or "cpu", and then JOB:ROWS:COLUMNS for each job. A line of output has the index of a
job, a library, its seconds, and samples of its result.
"""

import importlib
import importlib.util
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

JOBS: dict[str, Callable[[Any], Any]] = {
    "column_sums": lambda a: a.sum(0),
    "row_sums": lambda a: a.sum(1),
    "transpose": lambda a: a + a.T,
    "stencil": lambda a: a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:] - 4 * a[1:-1, 1:-1],
}


def time_library(name: str, jobs: list[str]) -> None:
    library = importlib.import_module(name.lower())
    wait: Callable[[], object] = time.perf_counter
    if name == "CuPy":
        wait = library.cuda.runtime.deviceSynchronize
    elif name == "Torch":
        library.set_default_device("cuda")
        wait = library.cuda.synchronize
    for index, text in enumerate(jobs):
        job, rows, columns = text.split(":")
        whole = (3 * library.arange(int(rows))[:, None] + library.arange(int(columns))) % 11 - 5
        a = library.asarray(whole, dtype=library.float32)
        times: list[float] = []
        while len(times) < 4 or (len(times) < 100 and sum(times[1:]) < 0.04):
            wait()
            start = time.perf_counter()
            result = JOBS[job](a)
            wait()
            times.append(time.perf_counter() - start)
        flat = result.reshape(-1)
        print(index, name, statistics.median(times[1:]), *flat[:: len(flat) // 2003 | 1].tolist())


for each in ["CuPy", "Torch"] if sys.argv[1] == "gpu" else ["NumPy"]:
    if importlib.util.find_spec(each.lower()):
        time_library(each, sys.argv[2:])
