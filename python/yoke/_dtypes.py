"""Types of elements. They are NumPy's own, and so are the rules for mixing them."""

from typing import Any, NamedTuple

import numpy

from ._core import Array, Team, checked_dtype

DType = numpy.dtype[Any]
DTypeLike = DType | type | str
Kind = DTypeLike | tuple[DTypeLike, ...]

NAMES = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float32", "float64", "complex64", "complex128"),
)


class FloatInfo(NamedTuple):
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType


class IntegerInfo(NamedTuple):
    bits: int
    max: int
    min: int
    dtype: DType


def _dtype_of(given: Array | DTypeLike) -> DType:
    return given.dtype if isinstance(given, Array) else checked_dtype(given)


def can_cast(from_: Array | DTypeLike, to: DTypeLike, /) -> bool:
    """Whether promotion can turn `from_` into `to`."""
    return numpy.can_cast(_dtype_of(from_), _dtype_of(to))


def finfo(type: Array | DTypeLike, /) -> FloatInfo:
    """The limits of a floating type, or of the parts of a complex one."""
    known = numpy.finfo(_dtype_of(type))
    limits = (known.eps, known.max, known.min, known.smallest_normal)
    eps, greatest, least, smallest = map(float, limits)
    return FloatInfo(known.bits, eps, greatest, least, smallest, known.dtype)


def iinfo(type: Array | DTypeLike, /) -> IntegerInfo:
    """The limits of an integer type."""
    known = numpy.iinfo(_dtype_of(type))
    return IntegerInfo(known.bits, known.max, known.min, known.dtype)


def isdtype(dtype: DType | type, kind: Kind) -> bool:
    """Whether `dtype` is of a kind such as 'integral' or 'real floating', or of one of several."""
    return numpy.isdtype(dtype, kind)


def result_type(*arrays_and_dtypes: Array | DTypeLike | complex) -> DType:
    """The type in which these meet. Python's numbers take the type of an array of their kind."""
    return numpy.result_type(*(each.dtype if isinstance(each, Array) else each for each in arrays_and_dtypes))


class NamespaceInfo:
    """What the Array API lets a program ask. A device is a `Team`."""

    def capabilities(self) -> dict[str, bool | int]:
        """What arrays can do."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> Team:
        """`Team.current()`."""
        return Team.current()

    def devices(self) -> tuple[Team, ...]:
        """The current team, that of all devices, and one for each device."""
        every = Team()
        return tuple(dict.fromkeys([Team.current(), every, *(Team([each]) for each in every.workers)]))

    def default_dtypes(self, *, device: Team | None = None) -> dict[str, DType]:
        """NumPy's, on any team."""
        names = {"real floating": float, "complex floating": complex, "integral": int, "indexing": int}
        return {kind: numpy.dtype(type) for kind, type in names.items()}

    def dtypes(self, *, device: Team | None = None, kind: Kind | None = None) -> dict[str, DType]:
        """The types of that kind which the team can compute with."""
        has_fp64 = any(worker.fp64 for worker in (device or Team.current()).workers)
        types = {
            name: numpy.dtype(name) for name in NAMES if has_fp64 or name not in ("float64", "complex128")
        }
        return {name: type for name, type in types.items() if kind is None or isdtype(type, kind)}


def __array_namespace_info__() -> NamespaceInfo:
    """The namespace's capabilities, devices and types."""
    return NamespaceInfo()
