"""The namespace's other functions against NumPy's, each as one line that both libraries run."""

import os

import numpy as np
import pytest
import scipy.sparse
import yoke

LARGE = "YOKE_TEST_LARGE" in os.environ
RANDOM = np.random.default_rng(0)
DATA = {
    "i": RANDOM.integers(0, 9, 24),
    "m": RANDOM.integers(-9, 9, (4, 6)),
    "f": np.array([[0.5, np.nan, -2, 7], [3, -0.0, 0, -1], [-5, -4, np.nan, -np.inf]]),
    "r": RANDOM.normal(size=(6, 8)),
    "z": RANDOM.integers(-2, 2, (3, 4)) + 1j * RANDOM.integers(-2, 2, (3, 4)),
}

QUICK = """
xp.max(f, axis=1), xp.argmax(f[1:2]), xp.min(f[1]), xp.sum(m, axis=0), xp.sum(m[:0], axis=0), xp.any(i > 7)
xp.cumulative_sum(i), xp.sort(i), xp.unique_counts(i)
xp.arange(2, 30, 7), xp.linspace(0, 1, 5), xp.roll(m, 2, axis=1), xp.stack([i, i]), m @ m.T
xp.bincount(i), xp.histogram(i, [0, 2, 3, 8]), xp.fft.rfft(r, norm="ortho")
"""
SLOW = """
xp.min(f, axis=0), xp.argmin(f, axis=1), xp.argmax(f), xp.max(f), xp.max(m, axis=(0, 1), keepdims=True)
xp.prod(z, axis=0), xp.prod(z), xp.sum(z), xp.mean(z, axis=1), xp.prod(m, axis=1, dtype=xp.int8)
xp.var(r, axis=0, correction=1), xp.std(z), xp.mean(m), xp.all(m, axis=1), xp.count_nonzero(m, axis=0)
xp.cumulative_prod(z, axis=0), xp.cumulative_sum(m > 0, axis=1, include_initial=True), xp.cumsum(m)
xp.sort(f, axis=0), xp.argsort(m, stable=True), xp.unique_all(m), xp.unique_inverse(z), xp.nonzero(m)
xp.searchsorted(xp.sort(f.reshape(-1)), f), xp.isin(m, i), xp.isin(z, z[0], invert=True), xp.isin(3, i)
xp.searchsorted(xp.sort(i), i, side="right"), xp.searchsorted(xp.sort(i), 4), xp.unique_values(r)
xp.arange(1, 0, -0.1), xp.arange(9, 2, -3, dtype=xp.uint8), xp.linspace(1j, 2, 4, endpoint=False)
xp.eye(3, 4, k=1), xp.tril(m, k=-1), xp.triu(m > 0), xp.meshgrid(i[:2], i[:3], i[:4]), xp.full((2, 6), m[0])
xp.tile(m, (2, 1, 3)), xp.repeat(m, 2, axis=0), xp.repeat(m, i), xp.roll(m, (1, -8), axis=(0, 1))
xp.take(m, i[:3] % 4, axis=0), xp.take_along_axis(m, xp.argsort(m, stable=True), axis=1), xp.flip(m)
xp.concat([m, r.T[:4]], axis=1), xp.moveaxis(m.reshape(2, 3, 4), 0, -1), xp.diff(m, n=2, prepend=1)
xp.clip(m, -2, i[:6]), xp.clip(m, 0.5, 2), xp.where(m > 0, m, 0.5), xp.log1p(z), xp.sign(z), abs(z)
xp.tensordot(m.reshape(2, 2, 6), m.reshape(6, 2, 2), axes=([2, 0], [0, 1])), xp.vecdot(z, z)
(m > 0) @ (m < 0).T, xp.matmul(z, z[0]), xp.asarray(m, dtype=xp.int8) @ xp.asarray(m.T, dtype=xp.uint8)
m.reshape(2, 3, 4)[[1, 0], :, [[3], [-1]]], m.reshape(2, 3, 4)[:, m[:3, :4] > 0], m.T[::-1][m[0] > 0, 1:]
xp.histogram(r, 7), xp.histogram(r, 4, (-1, 1), weights=r * r, density=True), xp.bincount(i, weights=i * 0.5)
xp.fft.fftn(z), xp.fft.ifft(z, n=5, axis=0), xp.fft.irfftn(z, s=(3, 7), axes=(0, 1)), xp.fft.hfft(z)
xp.fft.ihfft(r, norm="forward"), xp.fft.fftfreq(5, d=0.1), xp.fft.rfftfreq(6), xp.fft.ifftshift(z)
"""


def assert_same(ours, expected):
    if isinstance(expected, tuple):
        for each, own in zip(ours, expected, strict=True):
            assert_same(each, own)
    else:
        np.testing.assert_allclose(np.asarray(ours), expected, 1e-12, 1e-12, strict=True)


@pytest.mark.parametrize("line", [line for line in (QUICK + SLOW * LARGE).splitlines() if line])
def test_functions_give_numpys_results(one, several, line):
    with np.errstate(all="ignore"):
        expected = eval(line, {"xp": np, **DATA})
    for team in [one, several] if LARGE else [one]:
        with team:
            assert_same(
                eval(line, {"xp": yoke} | {name: yoke.asarray(each) for name, each in DATA.items()}), expected
            )


def test_an_element_that_is_named_twice_keeps_the_last_value_or_gets_both():
    host, values = np.zeros(9, int), np.arange(24)
    x = yoke.asarray(host)
    host[DATA["i"]] = x[DATA["i"]] = values
    np.add.at(host[::-1], DATA["i"], values)
    yoke.add_at(x[::-1], DATA["i"], values)
    assert x.tolist() == host.tolist()


def test_a_result_with_no_axes_can_be_written_through_a_mask():
    total = yoke.sum(yoke.asarray([1, 2]))
    total[total > 2] = 9
    assert int(total) == 9


def test_values_are_sorted_reduced_and_scanned_by_key():
    keys, values = yoke.sort_by_key(yoke.asarray([3, 1, 3, 2, 1]), yoke.asarray([10, 20, 30, 40, 5]))
    assert (keys.tolist(), values.tolist()) == ([1, 1, 2, 3, 3], [20, 5, 40, 10, 30])
    assert [each.tolist() for each in yoke.reduce_by_key(keys, values)] == [[1, 2, 3], [25, 40, 40]]
    assert yoke.scan_by_key(keys, values, "maximum").tolist() == [20, 20, 40, 10, 30]


def test_random_numbers_depend_on_the_seed_and_the_call_but_not_on_the_team(one, several):
    first, second = (yoke.random.default_rng(7, device=team) for team in (one, several))
    draws = [np.asarray(each.random((100, 100))) for each in (first, second, first)]
    assert np.array_equal(draws[0], draws[1])
    assert abs(np.corrcoef(draws[0].ravel(), draws[2].ravel())[0, 1]) < 0.05
    assert 0 <= draws[0].min() < 0.01 and 0.99 < draws[0].max() < 1
    assert set(first.integers(-2, 2, 200).tolist()) == {-2, -1, 0, 1}
    normal = np.asarray(first.normal(5, 2, 10000, np.float32))
    assert (normal.dtype, round(normal.mean()), round(normal.std())) == (np.float32, 5, 2)
    if LARGE:
        order = first.permutation(50).tolist()
        assert order != sorted(order) == list(range(50))
        assert round(first.exponential(3, 10000).mean().item()) == 3


def test_a_sparse_matrix_of_scipys_multiplies_dense_arrays(several):
    matrix = scipy.sparse.random_array((30, 20), density=0.2, rng=0)
    ours, dense = yoke.sparse.csr_array(matrix, device=several), RANDOM.normal(size=20)
    np.testing.assert_allclose(ours @ yoke.asarray(dense, device=several), matrix @ dense, 1e-12)
    with pytest.raises(TypeError, match="dtype=complex128"):
        ours @ (dense * 1j)
    with pytest.raises(yoke.ArgumentError, match="5"):
        yoke.sparse.csr_array(([1.0], [5], [0, 1]), (1, 2))
