"""The values of elementwise functions, against NumPy's. Several share a kernel, as builds are dear."""

import itertools
import os

import numpy as np
import pytest
import yoke

LARGE = "YOKE_TEST_LARGE" in os.environ
SPECIAL = [0.0, -0.0, 1.0, -1.0, 0.1, -0.7, 2.5, -3.0, 1e-9, 30.0, -1e30, np.inf, -np.inf, np.nan]


def results(names, *operands):
    """Each function's name, and its values by yoke and by NumPy. One choice among them all is computed."""
    row = yoke.asarray(np.repeat(np.arange(len(names), dtype=np.int32), len(operands[0])))
    tiled = [yoke.asarray(np.tile(each, len(names))) for each in operands]
    chosen = tiled[0]
    for k, name in enumerate(names):
        chosen = yoke.where(row == k, getattr(yoke, name)(*tiled), chosen)
    with np.errstate(all="ignore"):
        expected = [getattr(np, name)(*operands) for name in names]
    return zip(names, np.asarray(chosen).reshape(len(names), -1), expected, strict=True)


def all_pairs(values, dtype):
    return np.array(list(itertools.product(values, values)), dtype).T


def assert_close(name, ours, expected):
    """Real numbers, with the same infinities, NaNs and signs of zeros."""
    np.testing.assert_allclose(ours, expected, 8 * np.finfo(ours.dtype).eps, err_msg=name)
    zeros = expected == 0
    np.testing.assert_array_equal(np.signbit(ours[zeros]), np.signbit(expected[zeros]), name)


@pytest.mark.parametrize(
    "dtype", ["int8", "uint8", "int16", "uint32", "int64", "uint64"] if LARGE else ["int8"]
)
def test_integers_wrap_round_and_divide_as_in_numpy(dtype):
    limits = np.iinfo(dtype)
    a, b = all_pairs(
        [n for n in (0, 1, -1, 2, 7, -7, 63, 64, limits.min, limits.max) if n >= limits.min], dtype
    )
    names = ["floor_divide", "remainder", "multiply", "subtract", "bitwise_left_shift", "bitwise_right_shift"]
    for name, ours, expected in [
        *results(names, a, b),
        *results(["abs", "sign", "negative", "bitwise_invert"], a),
    ]:
        np.testing.assert_array_equal(ours, expected, name, strict=True)
    np.testing.assert_array_equal(yoke.asarray(a[b >= 0]) ** b[b >= 0], a[b >= 0] ** b[b >= 0])


def test_integers_are_compared_exactly():
    signed, unsigned = np.array([-1, 2**63 - 1]), np.array([2**64 - 1, 2**63], np.uint64)
    x = yoke.asarray(signed)
    assert (x < unsigned).tolist() == (x < 2**63).tolist() == (x > -(2**70)).tolist() == [True, True]


@pytest.mark.parametrize("dtype", ["float32", "float64"] if LARGE else ["float64"])
def test_floating_values_have_numpys_special_cases(dtype):
    a, b = all_pairs(SPECIAL, dtype)
    for each in results(["floor_divide", "remainder", "logaddexp", "copysign"], a, b):
        assert_close(*each)
    for name, ours, expected in results(["maximum", "minimum"], a, b):
        np.testing.assert_array_equal(ours, expected, name)
    for name, ours, expected in results(["sign", "round", "signbit", "isfinite"], a):
        assert_close(name, ours, expected.astype(dtype))


def test_a_product_is_rounded_before_it_is_added():
    a, b = np.random.default_rng(0).normal(size=(2, 1000)).astype(np.float32)
    x, y, same = map(yoke.asarray, (a, b, a))
    np.testing.assert_array_equal(x * y - same * y + -(x * x) + y, b - a * a)


COMPLEX = """sqrt exp log tanh acos sinh asinh atanh
    expm1 log2 log10 cosh sin cos tan acosh asin atan conj round"""


@pytest.mark.parametrize("dtype", ["complex64", "complex128"] if LARGE else ["complex64"])
def test_complex_functions_have_numpys_values_and_branch_cuts(dtype):
    z = np.empty(len(SPECIAL) ** 2, dtype)
    z.real, z.imag = all_pairs(SPECIAL, z.real.dtype)
    tolerance = 16 * np.finfo(dtype).eps
    finite = np.isfinite(z)
    for name, ours, expected in results(COMPLEX.split()[: None if LARGE else 5], z):
        is_plain = finite & np.isfinite(expected)
        np.testing.assert_allclose(ours[is_plain], expected[is_plain], tolerance, 1e-37, err_msg=name)
        if name != "expm1":  # for which NumPy does not follow the standard
            for part in (np.real, np.imag):
                np.testing.assert_allclose(
                    abs(part(ours[~is_plain])), abs(part(expected[~is_plain])), tolerance, err_msg=name
                )
    a, b = np.random.default_rng(0).normal(size=(2, 50, 2)).astype(z.real.dtype).view(dtype)[..., 0]
    b[:7] = range(-3, 4)
    for name, ours, expected in results(["multiply", "divide", "pow"], a, b):
        np.testing.assert_allclose(ours, expected, tolerance, err_msg=name)


def test_the_parts_of_complex_numbers_are_views():
    z = yoke.asarray([1 + 2j, 3 + 4j])
    imaginary = z.imag
    z.real[1:] = 9
    imaginary *= 2
    assert (z.tolist(), imaginary.tolist()) == ([1 + 4j, 9 + 8j], [4, 8])
