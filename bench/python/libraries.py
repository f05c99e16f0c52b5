"""One face for each array library that is installed."""

import importlib
import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import yoke
from numpy.typing import NDArray

Array = Any


@dataclass(frozen=True)
class Library:
    name: str
    xp: Any
    """The namespace, for the functions that all spell alike."""
    upload: Callable[[NDArray[Any]], Array]
    download: Callable[[Array], NDArray[Any]]
    finish: Callable[[Array], object]
    """Returns when the array has been computed."""
    sort: Callable[[Array], Array]
    cumsum: Callable[[Array], Array]
    release: Callable[[], object] = lambda: None
    """Hands idle memory back to the driver."""


def numpy_library() -> Library:
    return Library("NumPy", np, np.array, np.array, lambda _: None, np.sort, np.cumsum)


def yoke_library(team: yoke.Team) -> Library:
    def release() -> None:
        for worker in team.workers:
            worker.trim()

    xp: Any = yoke
    return Library(
        "yoke",
        xp,
        lambda values: xp.asarray(values, device=team),
        np.asarray,
        lambda values: values.wait(),
        xp.sort,
        xp.cumulative_sum,
        release,
    )


def gpu_peers() -> list[Library]:
    peers = []
    if importlib.util.find_spec("cupy"):
        cupy = importlib.import_module("cupy")
        if cupy.is_available():
            device = cupy.cuda.Device()
            peers.append(
                Library(
                    "CuPy",
                    cupy,
                    cupy.asarray,
                    cupy.asnumpy,
                    lambda _: device.synchronize(),
                    cupy.sort,
                    cupy.cumsum,
                    cupy.get_default_memory_pool().free_all_blocks,
                )
            )
    if importlib.util.find_spec("torch"):
        torch = importlib.import_module("torch")
        if torch.cuda.is_available():
            peers.append(
                Library(
                    "PyTorch",
                    torch,
                    lambda values: torch.from_numpy(values).cuda(),
                    lambda values: np.asarray(values.cpu().numpy()),
                    lambda _: torch.cuda.synchronize(),
                    lambda values: torch.sort(values).values,
                    lambda values: torch.cumsum(values, 0),
                    torch.cuda.empty_cache,
                )
            )
    return peers
