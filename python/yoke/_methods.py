"""The methods of `Array` that are written in Python. The compiled class calls them by name."""

import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy

from . import _core, _manipulation
from ._core import Array, Team
from ._creation import as_array, astype
from ._errors import ArgumentError

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")

# NumPy's functions that read no element, and those that only compare arrays or write them out.
_ABOUT_ARRAYS = {"can_cast", "iscomplexobj", "isrealobj", "ndim", "result_type", "shape", "size"}
_ON_THE_HOST = {"allclose", "array2string", "array_equal", "save", "savetxt", "savez", "savez_compressed"}
_STANDARD_NAMES = {"amax": "max", "amin": "min", "concatenate": "concat"}


def reshape(self: Array, *shape: Any) -> Array:
    return _manipulation.reshape(self, shape[0] if len(shape) == 1 else shape)


def to_device(self: Array, device: Team, /, *, stream: None = None) -> Array:
    if stream is not None:
        raise ArgumentError(f"the stream is {stream!r}, but must be None: yoke orders its own work")
    return astype(self, self.dtype, copy=False, device=device)


def __array_namespace__(self: Array, /, *, api_version: str | None = None) -> ModuleType:
    if api_version is not None and api_version not in API_VERSIONS:
        raise ArgumentError(f"the Array API version is {api_version!r}, but must be one of {API_VERSIONS}")
    return sys.modules["yoke"]


def _on_host(value: Any) -> Any:
    return numpy.asarray(value) if isinstance(value, Array) else value


def __array_function__(self: Array, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
    """NumPy would else copy the array to the host in silence, and writes to its views would be lost."""
    module, name = function.__module__, function.__name__
    if module == "numpy" and name in _ABOUT_ARRAYS:
        return function._implementation(*args, **kwargs)
    if module == "numpy" and name in _ON_THE_HOST:
        return function(*map(_on_host, args), **{key: _on_host(each) for key, each in kwargs.items()})
    own = getattr(
        sys.modules.get("yoke" + module.removeprefix("numpy")), _STANDARD_NAMES.get(name, name), None
    )
    if own is None:
        raise TypeError(
            f"yoke has nothing like {module}.{name}, and never computes on the host instead; "
            "copy the array there with numpy.asarray(x)"
        )
    return own(*args, **kwargs)


def __reduce__(self: Array) -> tuple[Any, ...]:
    """A pickle holds a NumPy array, and is loaded onto the current team."""
    return sys.modules["yoke"].asarray, (numpy.asarray(self),)


def __iter__(self: Array) -> Iterator[Array]:
    return map(self.__getitem__, range(len(self)))


def _shown(x: Array) -> tuple[Any, dict[str, Any]]:
    """The elements that NumPy would print, and the options under which it prints them as it would `x`."""
    options = numpy.get_printoptions()
    edge = max(options["edgeitems"], 1)
    if x.size <= options["threshold"] or x.ndim == 0:
        return numpy.asarray(x), {}
    kept = [numpy.r_[: edge + 1, n - edge : n] if n > 2 * edge else numpy.arange(n) for n in x.shape]
    places = numpy.ravel_multi_index(numpy.ix_(*kept), x.shape)
    return numpy.asarray(_core.taken(x, as_array(places, x))), {"threshold": 0}


def __str__(self: Array) -> str:
    host, options = _shown(self)
    with numpy.printoptions(**options):
        return str(host)


def __repr__(self: Array) -> str:
    host, options = _shown(self)
    with numpy.printoptions(**options):
        text = repr(host)
    return "Array" + text.removeprefix("array").replace(f"shape={host.shape}", f"shape={self.shape}")


def __format__(self: Array, format_spec: str, /) -> str:
    return format(numpy.asarray(self), format_spec) if format_spec else str(self)
