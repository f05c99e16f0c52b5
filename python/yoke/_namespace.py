"""The names that arrays bring to the package: the Array API standard's, and a few more."""

# ruff: noqa: I001, RUF022
# fmt: off
from math import e, inf, nan, pi

from numpy import bool, complex64, complex128, float32, float64, int8, int16, int32, int64
from numpy import uint8, uint16, uint32, uint64

from . import fft, random, sparse
from ._core import (
    Array, abs, acos, acosh, add, asin, asinh, atan, atan2, atanh, bitwise_and, bitwise_invert,
    bitwise_left_shift, bitwise_or, bitwise_right_shift, bitwise_xor, ceil, conj, copysign, cos, cosh, divide,
    equal, exp, expm1, floor, floor_divide, greater, greater_equal, hypot, isfinite, isinf, isnan, less,
    less_equal, log, log10, log1p, log2, logaddexp, logical_and, logical_not, logical_or, logical_xor,
    maximum, minimum, multiply, negative, nextafter, not_equal, positive, pow, reciprocal, remainder, round,
    sign, signbit, sin, sinh, sqrt, square, subtract, tan, tanh, trunc, where,
)
from ._counting import add_at, bincount, histogram, reduce_by_key, scan_by_key, sort_by_key
from ._creation import (
    arange, asarray, astype, empty, empty_like, eye, full, full_like, linspace, ones, ones_like, tril, triu,
    zeros, zeros_like,
)
from ._dtypes import __array_namespace_info__, can_cast, finfo, iinfo, isdtype, result_type
from ._elementwise import clip, imag, real
from ._linear import matmul, tensordot, vecdot
from ._manipulation import (
    broadcast_arrays, broadcast_shapes, broadcast_to, concat, expand_dims, flip, matrix_transpose, meshgrid,
    moveaxis, permute_dims, repeat, reshape, roll, squeeze, stack, take, take_along_axis, tile, unstack,
)
from ._searching import (
    argsort, isin, nonzero, searchsorted, sort, unique_all, unique_counts, unique_inverse, unique_values,
)
from ._statistics import (
    all, any, argmax, argmin, count_nonzero, cumsum, cumulative_prod, cumulative_sum, diff, max, mean, min,
    prod, std, sum, var,
)
from ._methods import API_VERSIONS

__array_api_version__ = API_VERSIONS[-1]
newaxis = None

__all__ = [
    "Array", "__array_api_version__", "__array_namespace_info__", "abs", "acos", "acosh", "add", "add_at",
    "all", "any", "arange", "argmax", "argmin", "argsort", "asarray", "asin", "asinh", "astype", "atan",
    "atan2", "atanh", "bincount", "bitwise_and", "bitwise_invert", "bitwise_left_shift", "bitwise_or",
    "bitwise_right_shift", "bitwise_xor", "bool", "broadcast_arrays", "broadcast_shapes", "broadcast_to",
    "can_cast", "ceil", "clip", "complex128", "complex64", "concat", "conj", "copysign", "cos", "cosh",
    "count_nonzero", "cumsum", "cumulative_prod", "cumulative_sum", "diff", "divide", "e", "empty",
    "empty_like", "equal", "exp", "expand_dims", "expm1", "eye", "fft", "finfo", "flip", "float32", "float64",
    "floor", "floor_divide", "full", "full_like", "greater", "greater_equal", "histogram", "hypot", "iinfo",
    "imag", "inf", "int16", "int32", "int64", "int8", "isdtype", "isfinite", "isin", "isinf", "isnan", "less",
    "less_equal", "linspace", "log", "log10", "log1p", "log2", "logaddexp", "logical_and", "logical_not",
    "logical_or", "logical_xor", "matmul", "matrix_transpose", "max", "maximum", "mean", "meshgrid", "min",
    "minimum", "moveaxis", "multiply", "nan", "negative", "newaxis", "nextafter", "nonzero", "not_equal",
    "ones", "ones_like", "permute_dims", "pi", "positive", "pow", "prod", "random", "real", "reciprocal",
    "reduce_by_key", "remainder", "repeat", "reshape", "result_type", "roll", "round", "scan_by_key",
    "searchsorted", "sign", "signbit", "sin", "sinh", "sort", "sort_by_key", "sparse", "sqrt", "square",
    "squeeze", "stack", "std", "subtract", "sum", "take", "take_along_axis", "tan", "tanh", "tensordot",
    "tile", "tril", "triu", "trunc", "uint16", "uint32", "uint64", "uint8", "unique_all", "unique_counts",
    "unique_inverse", "unique_values", "unstack", "var", "vecdot", "where", "zeros", "zeros_like",
]
