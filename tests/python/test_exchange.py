import copy
import ctypes
import pickle

import numpy as np
import pytest
import yoke
from test_kernels import add


@pytest.mark.parametrize("dtype", ["bool", "int16", "float32", "complex64"])
@pytest.mark.parametrize("shape", [(), (0, 3), (2, 3)])
def test_arrays_come_back_from_dlpack_and_pickles_as_they_were(one, dtype, shape):
    values = np.arange(1, 1 + np.prod(shape)).astype(dtype).reshape(shape)
    x = yoke.from_dlpack(values, device=one)
    with one:
        loaded = pickle.loads(pickle.dumps(x))
    assert (x.device, type(loaded), loaded.device) == (one, yoke.Array, one)
    for back in np.from_dlpack(x), np.asarray(loaded), np.asarray(copy.deepcopy(x)):
        np.testing.assert_array_equal(back, values, strict=True)


def test_dlpack_takes_any_strides_and_says_that_it_copies(one):
    values = np.arange(12, dtype=np.float32).reshape(3, 4)
    x = yoke.from_dlpack(values.T[::-1], device=one)
    assert np.from_dlpack(x[1:]).tolist() == values.T[-2::-1].tolist()
    assert yoke.from_dlpack(x, copy=False) is x
    capsule = x.__dlpack__(max_version=(1, 0))
    address_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    assert ctypes.c_uint64.from_address(address_in(capsule, b"dltensor_versioned") + 24).value == 2
    for refused in (
        lambda: np.from_dlpack(x, copy=False),
        lambda: yoke.from_dlpack(values, copy=False),
        lambda: x.__dlpack__(dl_device=(2, 0)),
    ):
        with pytest.raises(BufferError):
            refused()


def test_pytorch_takes_and_gives_arrays(one):
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    tensor = torch.arange(6.0, device="cuda" if torch.cuda.is_available() else "cpu").reshape(2, 3).T
    assert torch.from_dlpack(yoke.from_dlpack(tensor, device=one)).tolist() == [[0, 3], [1, 4], [2, 5]]


@pytest.fixture(scope="module")
def cl():
    return pytest.importorskip("pyopencl.array", reason="PyOpenCL is not installed")


@pytest.fixture(scope="module")
def queue(cl, one):
    import pyopencl

    devices = (device for platform in pyopencl.get_platforms() for device in platform.get_devices())
    device = next(each for each in devices if each.name.strip() == one.workers[0].name)
    context = pyopencl.Context([device])  # on Intel's runtime a queue does not keep its context usable
    yield pyopencl.CommandQueue(context)


def test_a_kernel_works_in_a_pyopencl_array_and_in_a_part_of_one(cl, queue):
    a = cl.to_device(queue, np.arange(8, dtype=np.float32))
    b = cl.to_device(queue, np.zeros(8, np.float32))
    add(a, a, None, 10, grid=8)
    add(b[3:7], a[1:], None, 0.5, grid=4)
    assert b.get().tolist() == [0, 0, 0, 11.5, 12.5, 13.5, 14.5, 0]
    with pytest.raises(yoke.ArgumentError, match="C order"):
        add(b[::2], a, None, 0, grid=4)


def test_a_lent_array_has_the_blocks_changes_and_results_keep_their_values(cl, queue):
    a = cl.to_device(queue, np.arange(8, dtype=np.float32))
    copied = yoke.asarray(a)
    with yoke.lend(a[2:].reshape(2, 3)) as x:
        before = x + 1
        x[1] += x[0]
    assert a.get().tolist() == [0, 1, 2, 3, 4, 7, 9, 11]
    with yoke.lend(a) as unchanged:
        later = unchanged + 1
    a.set(np.zeros(8, np.float32))
    assert x.device == copied.device == yoke.adopt(queue)
    assert copied.tolist() == list(range(8))
    assert (before.tolist(), x.tolist()) == ([[3, 4, 5], [6, 7, 8]], [[2, 3, 4], [7, 9, 11]])
    assert (unchanged.tolist(), later.tolist()) == ([0, 1, 2, 3, 4, 7, 9, 11], [1, 2, 3, 4, 5, 8, 10, 12])


def test_a_queue_is_given_back_once_no_array_uses_it(queue):
    own = type(queue)(queue.context)
    before = own.reference_count
    x = yoke.asarray(np.ones(4, np.float32), device=yoke.adopt(own))
    with pytest.raises(yoke.Error, match="use"):
        yoke.remove(own)
    del x
    yoke.remove(own)
    assert own.reference_count == before
    with pytest.raises(yoke.ArgumentError, match="not adopted"):
        yoke.remove(own)
    with pytest.raises(TypeError, match="CommandQueue"):
        yoke.adopt(12345)
