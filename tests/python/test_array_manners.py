"""Arrays among NumPy's functions, Python's other objects, threads and teams."""

import threading

import numpy as np
import pytest
import yoke


def test_numpys_functions_stay_on_the_device_or_are_refused():
    x = yoke.asarray(np.arange(4.0))
    np.reshape(x, (2, 2))[0] = 9
    assert np.array_equal(x, [9, 9, 2, 3])
    assert isinstance(np.concatenate([x, x]), yoke.Array)
    assert np.allclose(x, b=x)
    assert (np.shape(x), np.result_type(x, 1j), np.iscomplexobj(x)) == ((4,), "c16", False)
    for function in (np.median, np.linalg.norm, np.ravel):
        with pytest.raises(TypeError, match=r"numpy\.asarray"):
            function(x)


def test_a_list_of_arrays_is_stacked_on_their_team(one):
    x = yoke.asarray([1, 2], device=one)
    both = yoke.asarray([x, [3, 4]])
    assert (both.device, both.tolist()) == (one, [[1, 2], [3, 4]])


def test_an_update_of_a_scalar_leaves_its_aliases_alone():
    total = yoke.asarray([1.0, 2.0]).sum()
    for scalar in (yoke.random.default_rng(1).random(), total.astype("f4"), total.copy()):
        alias, before = scalar, scalar.item()
        scalar += 1
        assert (alias.item(), scalar.item()) == (before, before + 1)


def test_other_objects_count_as_in_numpy_or_are_refused():
    x = yoke.asarray([0, 1, 5])
    assert (x == range(3)).tolist() == [True, True, False]
    assert yoke.diff(x, n=0, prepend=0).shape == (3,)
    with pytest.raises(TypeError, match="mask"):
        x + np.ma.array([1, 2, 3], mask=[0, 1, 0])
    with pytest.raises(OverflowError):
        yoke.zeros(2, dtype="i1")[0] = np.int64(300)


def test_isin_tells_signed_and_unsigned_integers_apart_exactly():
    table = yoke.asarray([2**53, 2**53 + 1, 2**64 - 1], dtype="u8")
    assert yoke.isin(yoke.asarray([2**53 + 1, 2**53 + 2, -1]), table).tolist() == [True, False, False]


def test_a_value_that_was_moved_stays_on_its_team(several):
    first, second = (yoke.Team([worker]) for worker in several.workers[:2])
    source = yoke.sin(yoke.ones(2000, device=first))
    moved = source.to_device(second)
    source.wait()
    np.testing.assert_allclose(moved + yoke.asarray(np.zeros(2000), device=second), np.sin(1))


def test_masked_writes_of_two_threads_both_arrive(one):
    a = yoke.asarray(np.arange(4000, dtype="f4"), device=one)
    even = yoke.asarray(np.arange(4000) % 2 == 0, device=one)
    for _ in range(30):
        x = yoke.asarray(np.zeros(4000, "f4"), device=one)
        costly = yoke.cos(a * 1.25)
        other = threading.Thread(target=x.__setitem__, args=((costly < 2) & even, 1))
        other.start()
        x[~even] = 2
        other.join()
        assert x.tolist() == [1, 2] * 2000
