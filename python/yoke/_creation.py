"""Making arrays. With no `device`, they are on the team of their argument or else on `Team.current()`."""

import math
import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy

from . import _core
from ._core import Array, Team
from ._dtypes import DTypeLike
from ._errors import ArgumentError
from ._pyopencl import copy_of, is_pyopencl_array

Shape = SupportsIndex | Sequence[SupportsIndex]


def integers(given: Any) -> tuple[int, ...]:
    """One integer or several, as a tuple."""
    is_one = not isinstance(given, tuple | list | range) and getattr(given, "ndim", 0) == 0
    return tuple(map(operator.index, (given,) if is_one else given))


def plain_number(value: Any) -> Any:
    """A scalar of NumPy's or yoke's as Python's."""
    return value.item() if isinstance(value, numpy.generic | numpy.ndarray | Array) else value


def chosen_team(device: Team | None) -> Team:
    if device is not None and not isinstance(device, Team):
        raise ArgumentError(f"the device is {device!r}, but must be a yoke.Team, such as yoke.Team('gpu')")
    return Team.current() if device is None else device


def as_array(x: Any, beside: Any = None) -> Array:
    """`x` itself if it is an array. Host data goes to the team of `beside`, if that is an array."""
    if isinstance(x, Array):
        return x
    return _core.from_host(x, None, beside.device if isinstance(beside, Array) else Team.current())


def asarray(
    obj: Any, /, *, dtype: DTypeLike | None = None, device: Team | None = None, copy: bool | None = None
) -> Array:
    """An array of whatever `numpy.asarray` takes, with any strides and byte order. Host data is copied."""
    if not isinstance(obj, Array):
        if copy is False:
            raise ArgumentError("host data cannot become a yoke array without a copy; leave out copy=False")
        if is_pyopencl_array(obj):
            return asarray(copy_of(obj), dtype=dtype, device=device)
        if isinstance(obj, list | tuple) and (rows := [e for e in obj if isinstance(e, Array) and e.ndim]):
            from ._manipulation import stack  # which imports this module

            home = rows[0].device if device is None else device
            return stack([asarray(each, dtype=dtype, device=home) for each in obj])
        return _core.from_host(obj, dtype, chosen_team(device))
    wants_copy = bool(copy) or (copy is None and _core.is_scalar(obj))
    result = _converted(obj, obj.dtype if dtype is None else dtype, copy=wants_copy, device=device)
    if copy is False and result is not obj:
        raise ArgumentError("another type or team needs a copy; leave out copy=False")
    return result


def astype(x: Array, dtype: DTypeLike, /, *, copy: bool = True, device: Team | None = None) -> Array:
    """The elements in another type. Floating values beyond an integer type's range become its nearest."""
    x = as_array(x)
    result = _converted(x, dtype, copy=copy, device=device)
    return result[()] if result is not x and _core.is_scalar(x) else result


def _converted(x: Array, dtype: DTypeLike, *, copy: bool, device: Team | None) -> Array:
    if copy or _core.checked_dtype(dtype) != x.dtype:
        x = _core.converted(x, dtype)
    return x if device is None or chosen_team(device) == x.device else _core.moved(x, device)


def full(
    shape: Shape, fill_value: complex | Array, *, dtype: DTypeLike | None = None, device: Team | None = None
) -> Array:
    """An array in which every element is `fill_value`."""
    if type(fill_value) in (bool, int, float, complex):
        return _core.filled(chosen_team(device), dtype, integers(shape), fill_value)
    return _core.broadcast(asarray(fill_value, dtype=dtype, device=device), integers(shape)).copy()


def zeros(shape: Shape, *, dtype: DTypeLike | None = None, device: Team | None = None) -> Array:
    """An array of zeros, by default `float64`."""
    return full(shape, 0.0, dtype=dtype, device=device)


def ones(shape: Shape, *, dtype: DTypeLike | None = None, device: Team | None = None) -> Array:
    """An array of ones, by default `float64`."""
    return full(shape, 1.0, dtype=dtype, device=device)


def empty(shape: Shape, *, dtype: DTypeLike | None = None, device: Team | None = None) -> Array:
    """An array to be written. It is `zeros`, which takes no memory until then."""
    return zeros(shape, dtype=dtype, device=device)


def full_like(
    x: Array, /, fill_value: complex | Array, *, dtype: DTypeLike | None = None, device: Team | None = None
) -> Array:
    """`full` with the shape, type and team of `x`."""
    x = as_array(x)
    return full(x.shape, fill_value, dtype=x.dtype if dtype is None else dtype, device=device or x.device)


def zeros_like(x: Array, /, *, dtype: DTypeLike | None = None, device: Team | None = None) -> Array:
    """`zeros` with the shape, type and team of `x`."""
    return full_like(x, 0, dtype=dtype, device=device)


def ones_like(x: Array, /, *, dtype: DTypeLike | None = None, device: Team | None = None) -> Array:
    """`ones` with the shape, type and team of `x`."""
    return full_like(x, 1, dtype=dtype, device=device)


def empty_like(x: Array, /, *, dtype: DTypeLike | None = None, device: Team | None = None) -> Array:
    """`empty` with the shape, type and team of `x`."""
    return zeros_like(x, dtype=dtype, device=device)


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    *,
    dtype: DTypeLike | None = None,
    device: Team | None = None,
) -> Array:
    """The numbers from `start` up to but not including `stop`, or from 0 up to `start`."""
    first, end, by = map(plain_number, (0, start, step) if stop is None else (start, stop, step))
    if by == 0:
        raise ArgumentError("the step of arange is 0, but must be positive or negative")
    are_integers = all(isinstance(each, int) for each in (first, end, by))
    count = max(0, -((first - end) // by) if are_integers else math.ceil((end - first) / by))
    if count >= 2**63:
        raise ArgumentError(f"arange would have {count} elements, but an array has fewer than 2**63")
    own = _core.checked_dtype((int if are_integers else float) if dtype is None else dtype)
    places = _core.counting(chosen_team(device), count)
    if count == 0 or (first, by) == (0, 1):
        return astype(places, own, copy=False)
    # Like NumPy, it steps by the difference of the first two elements.
    head, second = (own.type(each).item() for each in (first, first + by if count > 1 else first))
    if own.kind in "fc":
        return _core.add(astype(places, own) * (second - head), head)
    return astype(astype(places, "uint64") * ((second - head) % 2**64) + head % 2**64, own)


def linspace(
    start: complex,
    stop: complex,
    /,
    num: int,
    *,
    dtype: DTypeLike | None = None,
    device: Team | None = None,
    endpoint: bool = True,
) -> Array:
    """`num` evenly spaced numbers. They are computed in double precision if the team has that."""
    if num < 0:
        raise ArgumentError(f"linspace cannot make {num} elements: the number must not be negative")
    start, stop = plain_number(start) * 1.0, plain_number(stop) * 1.0
    team = chosen_team(device)
    own = _core.checked_dtype(type(start + stop) if dtype is None else dtype)
    places = _core.counting(team, num)
    working = "float64" if any(worker.fp64 for worker in team.workers) else "float32"
    values = astype(places, working) * ((stop - start) / max(num - endpoint, 1)) + start
    if endpoint and num > 1:
        values = _core.where(places == num - 1, stop, values)
    return astype(_core.floor(values) if own.kind in "iu" else values, own, copy=False)


def _diagonal_numbers(rows: int, columns: int, team: Team) -> Array:
    return _core.counting(team, columns) - _core.counting(team, rows)[:, None]


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DTypeLike | None = None,
    device: Team | None = None,
) -> Array:
    """A matrix with ones on diagonal `k`, which is above the main one if it is positive."""
    result = zeros((n_rows, n_rows if n_cols is None else n_cols), dtype=dtype, device=device)
    return astype(_diagonal_numbers(result.shape[0], result.shape[1], result.device) == k, result.dtype)


def _diagonals_of(x: Array) -> Array:
    return _diagonal_numbers(x.mT.shape[-1], x.shape[-1], x.device)


def tril(x: Array, /, *, k: int = 0) -> Array:
    """The matrices with zeros above diagonal `k`."""
    x = as_array(x)
    return _core.where(_diagonals_of(x) <= k, x, False)


def triu(x: Array, /, *, k: int = 0) -> Array:
    """The matrices with zeros below diagonal `k`."""
    x = as_array(x)
    return _core.where(_diagonals_of(x) >= k, x, False)
