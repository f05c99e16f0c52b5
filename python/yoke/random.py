"""Random numbers that are made on the devices, inside whatever kernel reads them."""

import math
import operator
import os
import threading

from . import _core
from ._core import Array, Team
from ._creation import Shape, as_array, chosen_team, integers, plain_number
from ._dtypes import DTypeLike
from ._errors import ArgumentError
from ._manipulation import reshape

_counting_draws = threading.Lock()


class Generator:
    """Counter-based random numbers (Philox4x32-10), with the method names of NumPy's class but other values.

    A value depends only on the seed, the number of the call and its own place, whatever the team. With no
    `device`, each call uses `Team.current()`.
    """

    def __init__(self, seed: int | None = None, *, device: Team | None = None) -> None:
        self._seed = int.from_bytes(os.urandom(8)) if seed is None else operator.index(seed)
        if not 0 <= self._seed < 2**64:
            raise ArgumentError(f"the seed is {seed}, but must be from 0 to 2**64 - 1")
        self._device = device
        self._draws = 0

    def _drawn(self, kind: str, size: Shape | None, dtype: DTypeLike, a: float, b: float) -> Array:
        shape = () if size is None else integers(size)
        if min(shape, default=0) < 0:
            raise ArgumentError(f"the size is {size}, but must not be negative")
        team, a, b = chosen_team(self._device), plain_number(a), plain_number(b)
        with _counting_draws:
            draw = self._draws
            self._draws += 1
        values = reshape(_core.drawn(team, kind, dtype, math.prod(shape), self._seed, draw, a, b), shape)
        return values[()] if size is None else values

    def random(self, size: Shape | None = None, dtype: DTypeLike = float) -> Array:
        """Floating values from 0 up to but not including 1."""
        return self.uniform(0, 1, size, dtype)

    def uniform(
        self, low: float = 0, high: float = 1, size: Shape | None = None, dtype: DTypeLike = float
    ) -> Array:
        """Floating values from `low` up to but not including `high`."""
        if _core.checked_dtype(dtype).kind != "f":
            raise TypeError(f"uniform gives float32 or float64, not {dtype}; use integers")
        return self._drawn("uniform", size, dtype, low, high)

    def normal(
        self, loc: float = 0, scale: float = 1, size: Shape | None = None, dtype: DTypeLike = float
    ) -> Array:
        """Values from a normal distribution. Devices may round their last digits differently."""
        return self._drawn("normal", size, dtype, loc, scale)

    def standard_normal(self, size: Shape | None = None, dtype: DTypeLike = float) -> Array:
        """`normal` with a mean of 0 and a deviation of 1."""
        return self.normal(0, 1, size, dtype)

    def exponential(self, scale: float = 1, size: Shape | None = None, dtype: DTypeLike = float) -> Array:
        """Values from an exponential distribution with the mean `scale`."""
        if not scale >= 0:
            raise ArgumentError(f"the scale is {scale}, but must not be negative")
        return _core.multiply(_core.log1p(-self.random(size, dtype)), -plain_number(scale))

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: Shape | None = None,
        dtype: DTypeLike = int,
        endpoint: bool = False,
    ) -> Array:
        """Integers from `low` up to `high`, or from 0 up to `low`. The end is included with `endpoint`."""
        if _core.checked_dtype(dtype).kind not in "iu":
            raise TypeError(f"integers cannot have the type {dtype}; use uniform")
        first, end = map(operator.index, (0, low) if high is None else (low, high))
        return self._drawn("uniform", size, dtype, first, end if endpoint else end - 1)

    def permutation(self, x: int | Array) -> Array:
        """The rows of an array in a random order, or the integers from 0 up to `x`."""
        rows = None if getattr(x, "ndim", int(isinstance(x, list | tuple))) == 0 else as_array(x)
        keys = self.integers(2**64, size=operator.index(x) if rows is None else len(rows), dtype="uint64")
        if rows is None:
            return _core.sorting_order(keys, 0, False)
        return rows[_core.sorting_order(keys.to_device(rows.device), 0, False)]


def default_rng(seed: int | None = None, *, device: Team | None = None) -> Generator:
    """A new `Generator`. With no seed, the system gives one."""
    return Generator(seed, device=device)
