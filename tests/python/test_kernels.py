import array
import pickle

import numpy as np
import pytest
import yoke

BLUR = """
kernel void blur(global const float* image, global float* blurred, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (y > 0 && y < height - 1)
        blurred[y * width + x] = image[(y - 1) * width + x] + image[(y + 1) * width + x];
}"""

RECORDS = """
typedef struct { float x, y; } point;
typedef struct { char tag; int count; point corners[2]; } shape;
kernel void grow(global shape* shapes, shape by, float3 move, long step, global float3* moved,
                 local int* scratch, global const int* maybe) {
    int i = get_global_id(0);
    scratch[get_local_id(0)] = by.count;
    barrier(CLK_LOCAL_MEM_FENCE);
    shapes[i].count += scratch[get_local_size(0) - 1] + step + (maybe ? maybe[i] : 0);
    shapes[i].corners[1].y += by.corners[0].x;
    moved[i] = move;
}"""

POINT = np.dtype([("x", "f4"), ("y", "f4")])
SHAPE = np.dtype([("tag", "i1"), ("count", "i4"), ("corners", POINT, 2)], align=True)

blur = yoke.Kernel(BLUR, "blur")
grow = yoke.Kernel(RECORDS, "grow")


def picture(height=48, width=16):
    return np.arange(height * width, dtype=np.float32).reshape(height, width)


def blurred_on_host(image):
    expected = np.full(image.shape, -1, np.float32)
    expected[1:-1] = image[:-2] + image[2:]
    return expected


@pytest.mark.parametrize("height", [48, 48_000])  # on copies, and in place
def test_a_kernel_on_numpy_arrays_is_split_with_no_declarations(several, height):
    image = picture(height)
    blurred = np.full_like(image, -1)
    with several:
        blur(picture(), picture(), 16, 48, grid=(16, 48), local=(16, 1))  # which shows it to be brief
        report = blur(image, blurred, 16, height, grid=(16, height), local=(16, 1))
    np.testing.assert_array_equal(blurred, blurred_on_host(image))
    assert report.not_split_because is None
    assert all(share.items > 0 for share in report.workers)
    assert sum(share.items for share in report.workers) == image.size
    assert report.workers[0].device in str(report)


def unaligned(values):
    moved = np.zeros(values.nbytes + 1, np.uint8)[1:].view(values.dtype).reshape(values.shape)
    moved[...] = values
    return moved


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        lambda values: values.astype(">f4"),
        lambda values: np.repeat(values, 2, axis=1)[:, ::2],
        lambda values: values[::-1].copy()[::-1],
        unaligned,
    ],
)
def test_arrays_of_any_strides_and_byte_order_are_read_and_written(one, form):
    blurred = form(np.full((48, 16), -1, np.float32))
    with one:
        blur(form(picture()), blurred, 16, 48, grid=(16, 48), local=(16, 1))
    np.testing.assert_array_equal(blurred, blurred_on_host(picture()))


def test_arguments_go_by_name_and_any_buffer_is_data(one):
    blurred = array.array("f", [-1] * 768)
    with one:
        blur(picture(), height=np.int64(48), blurred=blurred, width=16.0, grid=[16, 48], local=(16, 1))
    assert blurred.tolist() == blurred_on_host(picture()).ravel().tolist()


def test_explain_tells_of_footprints_and_runs_nothing(several):
    blurred = np.zeros((48, 16), np.float32)
    with several:
        found = blur.explain(picture(), blurred, 16, 48, grid=(16, 48), local=(16, 1))
    uses = [(each.name, each.is_read, each.is_written, each.is_sliced) for each in found.arguments]
    assert uses == [("image", True, False, True), ("blurred", False, True, True)]
    assert (found.dimension, found.not_split_because) == (1, None)
    assert "blurred" in str(found)
    assert not blurred.any()


def read_only(values):
    values.flags.writeable = False
    return values


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"image": picture().astype("f8")}, ValueError, "'image'.*double"),
        ({"image": picture().astype(object)}, TypeError, "dtype object"),
        ({"image": picture().tolist()}, TypeError, "'image'.*got list"),
        ({"image": np.float32(1)}, TypeError, "pass a NumPy array"),
        ({"image": np.ma.masked_less(picture(), 3)}, TypeError, "no mask"),
        ({"image": picture(10)}, ValueError, "'image' has 160 elements"),
        ({"blurred": read_only(picture())}, ValueError, "blurred"),
        ({"width": 2**31}, ValueError, "'width'.*cannot hold"),
        ({"width": 2**64}, ValueError, "65 bits"),
        ({"width": 1.5}, ValueError, "1.5"),
        ({"width": "16"}, TypeError, "got str"),
        ({"width": picture()}, TypeError, "plain value"),
        ({"depth": 1}, TypeError, "has no parameter 'depth'"),
        ({"grid": (16, -1)}, ValueError, "'grid'"),
        ({"grid": 1.0}, TypeError, "'grid'"),
        ({"grid": (1, 1, 1, 1)}, ValueError, "one to three"),
    ],
)
def test_a_wrong_call_names_its_mistake(one, change, error, message):
    call = {"image": picture(), "blurred": picture(), "width": 16, "height": 48, "grid": (16, 48)}
    with one, pytest.raises(error, match=message):
        blur(**call | change)


def test_arguments_are_counted_as_python_counts_them(one):
    with one:
        with pytest.raises(TypeError, match=r"blur\(image, blurred, width, height\) is missing 'height'"):
            blur(picture(), picture(), 16, grid=(16, 48))
        with pytest.raises(TypeError, match="got 'image' twice"):
            blur(picture(), image=picture(), grid=(16, 48))
        with pytest.raises(TypeError, match="got 5 arguments"):
            blur(picture(), picture(), 16, 48, 0, grid=(16, 48))


@pytest.mark.parametrize("step", [1, 2])
def test_an_output_that_overlaps_an_input_is_refused(one, step):
    both = picture(49, 16 * step)[:, ::step]
    with one, pytest.raises(ValueError, match="overlaps"):
        blur(both[:-1], both[1:], 16, 48, grid=(16, 48))


def grown(records, **changes):
    by = np.zeros((), SHAPE)
    by["count"], by["corners"]["x"] = 5, 0.5
    call = {
        "by": by[()],
        "move": (1, 2, 3),
        "step": True,
        "moved": np.zeros((8, 4), np.float32),
        "scratch": yoke.LocalMemory(4, np.int32),
        "maybe": None,
    } | changes
    grow(records, **call, grid=8, local=4)
    return call["moved"]


@pytest.mark.parametrize("dtype", [SHAPE, SHAPE.newbyteorder()])
def test_records_vectors_local_memory_and_null_reach_the_kernel(one, dtype):
    shapes = np.zeros(8, dtype)
    shapes["count"] = np.arange(8)
    with one:
        moved = grown(shapes)
        grown(shapes, maybe=np.full(8, 100, np.int32), scratch=yoke.LocalMemory(16))
    assert shapes["count"].tolist() == list(range(112, 120))
    assert shapes["corners"]["y"].tolist() == [[0, 1]] * 8
    assert moved[:, :3].tolist() == [[1, 2, 3]] * 8


@pytest.mark.parametrize(
    ("fields", "align", "message"),
    [
        ([("tag", "i1"), ("count", "i4"), ("corners", POINT, 2)], False, "24 bytes.*have 21.*align=True"),
        ([("tag", "i1"), ("count", "f4"), ("corners", POINT, 2)], True, "int 'count'.*float 'count'"),
        ([("tag", "i1"), ("count", "i4"), ("corners", [("y", "f4"), ("x", "f4")], 2)], True, r"\[0\]\.x"),
    ],
)
def test_a_dtype_that_is_not_the_kernels_struct_is_refused(one, fields, align, message):
    wrong = np.zeros(8, np.dtype(fields, align=align))
    with one:
        with pytest.raises(yoke.ArgumentError, match=message):
            grown(wrong)
        with pytest.raises(yoke.ArgumentError, match=message):
            grown(np.zeros(8, SHAPE), by=wrong[0])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"moved": np.zeros((32, 3), np.float32)}, "room of four"),
        ({"move": (1, 2)}, "2 numbers for its 3"),
        ({"move": (1, 2, 1e300)}, "cannot hold"),
    ],
)
def test_vectors_that_would_be_misread_are_refused(one, change, message):
    with one, pytest.raises(yoke.ArgumentError, match=message):
        grown(np.zeros(8, SHAPE), **change)


def test_a_pickled_kernel_needs_none_of_its_files(one, tmp_path):
    (tmp_path / "my headers").mkdir()
    files = {
        tmp_path / "my headers" / "scale.h": "#define SCALED(x) (FACTOR * (x))\n",
        tmp_path / "ids.cl": "#include <scale.h>\n"
        "kernel void ids(global int* y) { y[get_global_id(0)] = SCALED(get_global_id(0)); }",
    }
    for path, text in files.items():
        path.write_text(text)
    ids = yoke.Kernel.from_file(
        tmp_path / "ids.cl", "ids", defines={"FACTOR": 3}, include=tmp_path / "my headers"
    )
    for path in files:
        path.unlink()
    y = np.zeros(6, np.int32)
    with one:
        pickle.loads(pickle.dumps(ids))(y, grid=3, local=2, global_offset=1, round_up=True)
    assert y.tolist() == [0, 3, 6, 9, 12, 0]
    with pytest.raises(FileNotFoundError):
        yoke.Kernel.from_file(tmp_path / "ids.cl", "ids")


def test_a_mistake_in_the_text_is_a_build_error_with_its_line(one):
    with one, pytest.raises(yoke.BuildError, match=r"<string>:2.*undeclared") as caught:
        yoke.Kernel("kernel void k() {\n nothing; }", "k")(grid=1)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


ADD = """
kernel void add(global float* to, global float* from, global float* spare, float amount) {
    int i = get_global_id(0);
    to[i] = from[i] + amount;
    if (spare) spare[i] = -1;
}"""
add = yoke.Kernel(ADD, "add")


def test_a_launch_on_yoke_arrays_goes_to_their_team_and_mixes_with_numpy(several):
    image = yoke.asarray(picture() / 2, device=several) * 2
    blurred = yoke.full((48, 16), -1, dtype=yoke.float32, device=several)
    on_host = np.full((48, 16), -1, np.float32)
    for output in blurred, on_host:
        report = blur(image, output, 16, yoke.asarray(48, device=several), grid=(16, 48), local=(16, 1))
        np.testing.assert_array_equal(output, blurred_on_host(picture()))
        assert all(share.items > 0 for share in report.workers)
    assert blur.explain(image, blurred, 16, 48, grid=(16, 48), local=(16, 1)).arguments[1].is_written


def test_a_kernel_writes_through_views_and_leaves_earlier_results_alone(one):
    u = yoke.arange(8, dtype=yoke.float32, device=one)
    doubled, copy = u * 2, u.copy()
    add(u, u, None, 10, grid=8)
    assert u.tolist() == list(range(10, 18))
    add(u[1:], u[:-1], None, 0, grid=7)  # `from` is not const, but is only read
    assert u.tolist() == [10, *range(10, 17)]
    add(u[::2], yoke.broadcast_to(copy[3:4], (4,)), u[1::2], 0.5, grid=4)
    assert u.tolist() == [3.5, -1] * 4
    assert (doubled.tolist(), copy.tolist()) == (list(range(0, 16, 2)), list(range(8)))


def test_one_strided_view_may_be_both_input_and_output(one):
    u = np.arange(8, dtype=np.float32)
    with one:
        add(u[::2], u[::2], None, 10, grid=4)
    assert u.tolist() == [10, 1, 12, 3, 14, 5, 16, 7]


def test_outputs_that_overlap_or_repeat_their_elements_are_refused(one):
    u = yoke.zeros(8, dtype=yoke.float32, device=one)
    with pytest.raises(yoke.ArgumentError, match=r"'spare'.*overlap those of 'to'"):
        add(u[:4], u[4:], u[3:7], 1, grid=4)
    with pytest.raises(yoke.ArgumentError, match="broadcast"):
        add(yoke.broadcast_to(u[:1], (4,)), u, None, 1, grid=4)
    assert u.tolist() == [0] * 8
