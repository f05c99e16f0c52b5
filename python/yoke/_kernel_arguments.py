"""Turns Python objects into the arguments of a kernel. The library checks most of them."""

import math
import operator
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core, _pyopencl
from ._core import Argument, Array, Parameter, Team
from ._errors import ArgumentError

# Past this, the rest of an array of structs inside a struct is taken on trust.
_MOST_MEMBERS = 4096


class LocalMemory:
    """`count` elements of local memory for each work-group. With no `dtype` they are bytes of any type."""

    __module__ = "yoke"

    def __init__(self, count: int, dtype: DTypeLike | None = None) -> None:
        self.count = operator.index(count)
        self.dtype = None if dtype is None else np.dtype(dtype)
        if not 0 < self.count < 2**48:
            raise ArgumentError(f"local memory takes from 1 to 2**48 elements, but got {self.count}")

    def __repr__(self) -> str:
        return f"LocalMemory({self.count}, {self.dtype!r})"


def _number_type(dtype: np.dtype[Any]) -> str | None:
    """The type of a plain dtype's components, as the module names it."""
    kind, size = dtype.kind, dtype.itemsize
    if kind == "c":
        kind, size = "f", size // 2
    if kind in "iuf" and size <= 8:
        return f"{kind}{size}"
    return {"b": "u1", "S": "u1", "V": "V1"}.get(kind)


def _members(dtype: np.dtype[Any], name: str, offset: int) -> Iterator[tuple[str, int, str, int]]:
    """The innermost fields, named as a kernel's are."""
    base, count = dtype.base, math.prod(dtype.shape)
    if base.fields is None:
        number = _number_type(base) or "V1"
        yield name, offset, number, dtype.itemsize // int(number[1:])
    elif dtype.shape:
        for index in range(min(count, _MOST_MEMBERS)):
            yield from _members(base, f"{name}[{index}]", offset + index * base.itemsize)
    else:
        for field in base.names or ():
            inner, start = base.fields[field][:2]
            yield from _members(inner, f"{name}.{field}" if name else field, offset + start)


class Slot:
    """One parameter of a kernel."""

    def __init__(self, kernel: str, index: int, parameter: Parameter, is_written: bool) -> None:
        self.name = parameter.name
        self.kind = parameter.kind
        self.is_written = is_written
        self.is_triple = parameter.components == 3
        self._parameter = parameter
        self._label = f"{kernel}, argument {index + 1} '{parameter.name}' is '{parameter.type}'"
        self._fitting: dict[np.dtype[Any], str] = {}

    def wrong_type(self, given: object, advice: str) -> TypeError:
        return TypeError(f"{self._label}, but got {type(given).__name__}; {advice}")

    def refusal(self, problem: str) -> ArgumentError:
        return ArgumentError(f"{self._label}, but {problem}")

    def number_type(self, dtype: np.dtype[Any]) -> str:
        """Refuses a dtype that no device has, and records whose fields are not the kernel's."""
        if dtype not in self._fitting:
            number = _number_type(dtype)
            if number is None or dtype.hasobject or dtype.itemsize == 0:
                raise TypeError(f"{self._label}, but got the dtype {dtype}, which no device has")
            if dtype.fields is not None and self._parameter.size > 1:
                self._check_fields(dtype)
            self._fitting[dtype] = number
        return self._fitting[dtype]

    def _check_fields(self, dtype: np.dtype[Any]) -> None:
        size = self._parameter.size
        if dtype.itemsize != size:
            raise self.refusal(
                f"its elements have {size} bytes and those of {dtype} have {dtype.itemsize}; give both the "
                "same members, and make the dtype with align=True"
            )
        if conflict := self._parameter.conflict_with(list(_members(dtype, "", 0))):
            raise self.refusal(f"{conflict}; give both the same members in the same order")

    def check_shape(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        if self.is_triple and len(shape) > 1 and shape[-1] == 3 and dtype.fields is None:
            raise self.refusal(
                f"got the shape {shape}, and a vector of three takes the room of four; make the last axis 4 "
                "long, or use vload3 in the kernel"
            )

    def value(self, given: Any) -> object:
        if isinstance(given, float):
            return given
        if isinstance(given, int):
            if -(2**63) <= given < 2**64:
                return int(given)
            if self._parameter.scalar[0] != "f" or given.bit_length() > 1023:
                raise self.refusal(f"got an integer of {given.bit_length()} bits, which it cannot hold")
            return float(given)
        if isinstance(given, tuple | list | complex) and self._parameter.components > 1:
            return self._vector([given.real, given.imag] if isinstance(given, complex) else list(given))
        if not hasattr(given, "dtype"):
            raise self.wrong_type(given, "pass a number, a tuple for a vector, or a NumPy record")
        if math.prod(given.shape) > 16:
            raise self.wrong_type(given, "pass a plain value")
        host = np.asarray(given)
        if host.ndim == 1 and self._parameter.components > 1:
            return self._vector(host.tolist())
        if host.size != 1:
            raise self.wrong_type(given, "pass a plain value")
        host = host.astype(host.dtype.newbyteorder("="), copy=False)
        return Argument.value(host.tobytes(), self.number_type(host.dtype))

    def _vector(self, numbers: list[Any]) -> Argument:
        scalar, count = np.dtype(self._parameter.scalar), self._parameter.components
        if len(numbers) != count:
            raise self.refusal(f"got {len(numbers)} numbers for its {count}")
        vector = np.zeros(self._parameter.size // scalar.itemsize, scalar)
        try:
            with np.errstate(over="raise", invalid="raise"):
                vector[:count] = numbers
            fits = scalar.kind == "f" or vector[:count].tolist() == numbers
        except (ArithmeticError, ValueError):
            fits = False
        if not fits:
            raise self.refusal(f"got {tuple(numbers)}, which that type cannot hold")
        return Argument.value(vector.tobytes(), self._parameter.scalar)

    def local_memory(self, given: object) -> Argument:
        if not isinstance(given, LocalMemory):
            raise self.wrong_type(given, "pass yoke.LocalMemory(count, dtype)")
        if given.dtype is None:
            return Argument.local_memory(given.count, "u1", 1)
        return Argument.local_memory(given.count, self.number_type(given.dtype), given.dtype.itemsize)


def _stand_in(view: Array) -> NDArray[Any]:
    """A NumPy array with a byte at each of the view's places. It must not be read."""
    first, strides = _core.places_of(view)
    layout = {"version": 3, "typestr": "|u1", "data": (1 + first, True), "shape": view.shape}
    return np.asarray(SimpleNamespace(__array_interface__=layout | {"strides": tuple(strides)}))


def _is_same_view(a: NDArray[Any], b: NDArray[Any]) -> bool:
    return (a.ctypes.data, a.shape, a.strides, a.dtype) == (b.ctypes.data, b.shape, b.strides, b.dtype)


class LaunchData:
    """The arrays of one launch. A kernel sees each in C order and the machine's byte order."""

    def __init__(self, team: Team) -> None:
        self._team = team
        self._taken: list[tuple[Slot, NDArray[Any], NDArray[Any], bool]] = []
        self._written: list[tuple[Slot, Array]] = []

    def argument(self, slot: Slot, given: Any) -> object:
        if isinstance(given, Array):
            return self._on_devices(slot, given)
        if given is None:
            return None
        return self._lent(slot, given) if _pyopencl.is_pyopencl_array(given) else self._on_host(slot, given)

    def _on_devices(self, slot: Slot, array: Array) -> tuple[Array, bool]:
        if slot.is_triple:
            slot.check_shape(array.shape, array.dtype)
        if slot.is_written:
            for other, earlier in self._written:
                if _core.may_clash(array, earlier) and np.shares_memory(_stand_in(array), _stand_in(earlier)):
                    raise slot.refusal(f"its elements overlap those of '{other.name}'; pass a copy")
            self._written.append((slot, array))
        return array, slot.is_written

    def _lent(self, slot: Slot, array: Any) -> Argument:
        slot.check_shape(array.shape, array.dtype)
        element = slot.number_type(array.dtype), array.dtype.itemsize
        if array.size == 0:
            return Argument.host_data(np.empty(0, array.dtype), *element, slot.is_written)
        buffer, first = _pyopencl.place_of(array, self._team)
        return Argument.lent_data(buffer, first, array.size, *element, slot.is_written)

    def _on_host(self, slot: Slot, given: Any) -> Argument:
        array = self._array_over(slot, given)
        slot.check_shape(array.shape, array.dtype)
        native = array.dtype.newbyteorder("=")
        number = slot.number_type(native)
        may_write = array.flags.writeable and slot.is_written
        packed = array
        if not (array.flags.c_contiguous and array.flags.aligned and array.dtype == native):
            copies = [each[2] for each in self._taken if _is_same_view(each[1], array)]
            packed = copies[0] if copies else np.array(array, dtype=native, order="C")
        for other, earlier, its_packed, its_write in self._taken:
            is_copied = packed is not array or its_packed is not earlier
            is_at_risk = is_copied and its_packed is not packed and (may_write or its_write)
            if is_at_risk and np.shares_memory(array, earlier):
                raise slot.refusal(f"its memory overlaps that of '{other.name}'; pass a copy")
        self._taken.append((slot, array, packed, may_write))
        return Argument.host_data(packed, number, native.itemsize, may_write)

    @staticmethod
    def _array_over(slot: Slot, given: Any) -> NDArray[Any]:
        if type(given) is not np.ndarray and isinstance(given, np.ma.MaskedArray):
            raise slot.wrong_type(given, "a kernel knows no mask, so pass its .data or .filled()")
        if isinstance(given, np.ndarray):
            return given
        try:
            if not isinstance(given, np.generic):
                return np.asarray(memoryview(given) if isinstance(given, bytes) else given, copy=False)
        except (ValueError, TypeError):
            pass
        raise slot.wrong_type(given, "pass a NumPy array, a yoke array or None")

    def write_back(self) -> None:
        for _, array, packed, may_write in self._taken:
            if may_write and packed is not array:
                array[...] = packed
