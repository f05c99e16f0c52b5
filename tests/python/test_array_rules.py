"""Types, shapes, errors, printing and the way in and out. Results are lazy, so few of these need a kernel."""

import copy
import itertools
import operator
import os
import warnings

import numpy as np
import pytest
import yoke

DTYPES = list(yoke.__array_namespace_info__().dtypes().values())
UNARY = """abs acos acosh asin asinh atan atanh bitwise_invert ceil conj cos cosh exp expm1 floor isfinite
    isinf isnan log log10 log1p log2 logical_not negative positive reciprocal sign signbit sin sinh sqrt
    square tan tanh trunc"""
BINARY = """add bitwise_and bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor divide equal
    floor_divide logical_and logical_or logical_xor multiply not_equal pow remainder subtract"""


def outcome(function, *operands):
    """The type of the result, or the kind of error. NumPy's float16 is float32 here."""
    try:
        with warnings.catch_warnings(action="ignore"):
            dtype = function(*operands).dtype
    except (TypeError, OverflowError, ValueError, IndexError) as error:
        return next(
            kind for kind in (TypeError, OverflowError, IndexError, ValueError) if isinstance(error, kind)
        )
    return "float32" if dtype == np.float16 else str(dtype)


@pytest.mark.parametrize("name", UNARY.split() + BINARY.split())
def test_a_function_gives_numpys_type_or_error(name):
    pairs = [(np.ones(2, dtype), yoke.ones(2, dtype=dtype)) for dtype in DTYPES]
    numbers = [(each, each) for each in (True, 3, 300, 0.5, 1j)] + [(np.float32(2), np.float32(2))]
    cases = itertools.product(pairs, pairs + numbers) if name in BINARY.split() else zip(pairs)
    for case in cases:
        host, device = zip(*case, strict=True)
        assert outcome(getattr(yoke, name), *device) == outcome(getattr(np, name), *host), host


@pytest.mark.parametrize("update", [operator.iadd, operator.itruediv, operator.iand])
def test_an_update_keeps_the_type_or_is_refused_as_in_numpy(update):
    for own, other in itertools.product(DTYPES, DTYPES):
        expected = outcome(update, np.ones(2, own), np.ones(2, other))
        assert outcome(update, yoke.ones(2, dtype=own), yoke.ones(2, dtype=other)) == expected, (own, other)


def test_host_arrays_of_any_layout_and_byte_order_go_in_and_are_copied():
    base = np.arange(24).reshape(2, 3, 4)
    unaligned = np.frombuffer(b"\0" + base.tobytes(), base.dtype, offset=1)
    layouts = [
        base.T,
        base[::-1, 1:, ::2],
        np.broadcast_to(base[0, 0], (3, 4)),
        base[:0],
        base[1, 1, 1],
        unaligned,
    ]
    for dtype, layout in itertools.product(DTYPES, layouts):
        for host in (layout, np.asarray(layout).astype(dtype.newbyteorder(), order="K")):
            expected = np.asarray(host).astype(host.dtype.newbyteorder("="))
            np.testing.assert_array_equal(np.asarray(yoke.asarray(host)), expected, strict=True)
    x = yoke.asarray(base)
    base[...] = 0
    np.asarray(x)[...] = 0
    assert x[1, 2, 3].item() == 23
    assert np.asarray(yoke.asarray(np.array([0, 255], np.uint8).view(bool))).view(np.uint8).tolist() == [0, 1]


def test_a_key_gives_numpys_shape_or_error():
    host, device = np.zeros((2, 3, 4)), yoke.zeros((2, 3, 4))
    items = [0, -4, slice(None), slice(5, None, -2), None, ..., [[0], [1]], [0, 1, 1], [3], [], 0.5, True]
    keys = list(itertools.product(items, repeat=3))[:: 1 if "YOKE_TEST_LARGE" in os.environ else 17]
    for key in [*keys, (0, 0, 0, 0), np.ones((2, 3), bool), [True]]:
        try:
            with warnings.catch_warnings(action="error"):
                expected = host[key]
        except (IndexError, DeprecationWarning):
            with pytest.raises(IndexError):
                device[key]
        else:
            if expected.size != 0 or not any(
                item is items[8] for item in key
            ):  # NumPy then checks no integers
                assert device[key].shape == expected.shape, key


def test_numpys_reductions_call_the_arrays_own():
    total = np.sum(yoke.asarray([[1, 2], [3, 4]]))
    assert (type(total), int(total.wait())) == (yoke.Array, 10)


def test_an_element_is_a_value_and_a_slice_is_a_view():
    x = yoke.asarray([1, 2, 3])
    x[0], x[2] = x[2], x[0]
    element, alias, view, duplicate = x[1], x[1], x[1:2], copy.copy(x)
    same = element
    element += 10
    view[0] = 7
    assert (x.tolist(), int(element), int(same), int(alias)) == ([3, 7, 1], 12, 2, 2)
    assert duplicate.tolist() == [3, 2, 1]
    alias[...] = 8
    assert (int(alias), [int(each) for each in x]) == (8, [3, 7, 1])


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (TypeError, "float16", lambda x: yoke.asarray(np.ones(2, np.float16))),
        (TypeError, "<U1", lambda x: yoke.asarray(["a"])),
        (TypeError, "ufuncs", np.sin),
        (TypeError, "imaginary", lambda x: yoke.astype(x * 1j, float)),
        (TypeError, "no order", lambda x: yoke.sort(x * 1j)),
        (TypeError, "no axes", lambda x: iter(x[0, 0])),
        (TypeError, r"\(2, 3\)", float),
        (TypeError, "unhashable", hash),
        (ValueError, "any", bool),
        (ValueError, "copy=False", lambda x: np.asarray(x, copy=False)),
        (ValueError, "copy=False", lambda x: yoke.reshape(x.T, -1, copy=False)),
        (ValueError, r"\(2, 3\) and \(3, 2\)", lambda x: x + x.T),
        (ValueError, "broadcast", lambda x: operator.iadd(x[0], x[:, :1].T[:, :1] + x[:1, :2])),
        (ValueError, "in place", lambda x: operator.iadd(x[0], x)),
        (ValueError, "cannot be written", lambda x: operator.setitem(yoke.broadcast_to(x, (2, 2, 3)), 0, 1)),
        (ValueError, "negative power", lambda x: x**-1),
        (ValueError, "negative extent", lambda x: yoke.zeros(-1)),
        (ValueError, "no elements", lambda x: yoke.max(x[:0])),
        (ValueError, "yoke.Team", lambda x: x.to_device("cpu")),
        (IndexError, "axis 2", lambda x: yoke.sum(x, axis=2)),
        (IndexError, "axis -3", lambda x: x.max(-3)),
        (ValueError, "repeated", lambda x: x.sum((1, -1))),
        (TypeError, "tuple", lambda x: x.argmax((0, 1))),
        (TypeError, "'out'", lambda x: x.sum(out=x)),
        (TypeError, "'dtype'", lambda x: x.min(dtype=float)),
        (OverflowError, "int64", lambda x: operator.setitem(x, 0, 2**63)),
        (AttributeError, "no 'linalg'", lambda x: yoke.linalg),
    ],
)
def test_what_cannot_be_done_raises_and_says_why(error, words, call):
    with pytest.raises(error, match=words):
        call(yoke.asarray([[1, 2, 3], [4, 5, 6]]))


def test_arrays_on_different_teams_do_not_mix_until_one_is_moved(one, several):
    x = yoke.asarray([1, 2, 3], device=one)
    with pytest.raises(yoke.ArgumentError, match="to_device"):
        x + yoke.zeros(3, device=several)
    moved = x.to_device(several)
    assert (moved.device, moved.tolist(), (np.arange(3) + moved).device) == (several, [1, 2, 3], several)


@pytest.mark.parametrize("shape", [(), (0, 2), (3,), (2, 3), (2000,), (40, 2, 50)])
def test_an_array_prints_as_in_numpy(shape):
    host = np.random.default_rng(0).normal(size=shape).astype(np.float32)
    x = yoke.asarray(host)
    assert str(x) == str(host)
    assert repr(x).split() == repr(host).replace("array", "Array").split()
    with np.printoptions(precision=2, edgeitems=1):
        assert f"{x}" == str(host)
