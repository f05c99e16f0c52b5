"""The ten jobs, written once for all libraries."""

from collections.abc import Callable
from dataclasses import dataclass

from libraries import Array, Library


@dataclass(frozen=True)
class Job:
    name: str
    axes: int
    run: Callable[[Library, Array], Array]
    adds_many: bool = False
    """Whether its results depend on the order of many additions, and are checked against float64."""


def stencil(_: Library, a: Array) -> Array:
    return 0.25 * (a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:]) - a[1:-1, 1:-1]


JOBS = [
    Job("x*x + x", 1, lambda _, x: x * x + x),
    Job("2*x + sin(x)*exp(-x)", 1, lambda on, x: 2 * x + on.xp.sin(x) * on.xp.exp(-x)),
    Job("sum((x - 0.5)**2)", 1, lambda on, x: on.xp.sum((x - 0.5) ** 2), adds_many=True),
    Job("cumsum", 1, lambda on, x: on.cumsum(x), adds_many=True),
    Job("sort", 1, lambda on, x: on.sort(x)),
    Job("x[x > 0.5]", 1, lambda _, x: x[x > 0.5]),
    Job("row sums", 2, lambda on, a: on.xp.sum(a, axis=1), adds_many=True),
    Job("column sums", 2, lambda on, a: on.xp.sum(a, axis=0), adds_many=True),
    Job("a + a.T", 2, lambda _, a: a + a.T),
    Job("five-point stencil", 2, stencil),
]
