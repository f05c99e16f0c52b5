"""When lazy values are computed: the kernels that a trace counts, and the memory that a worker holds."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import yoke

SIZE = 2**18
HOST = np.linspace(0, 1, SIZE, dtype=np.float32)


def kernels(trace):
    return [
        event["name"] for event in json.loads(trace.json())["traceEvents"] if event.get("cat") == "kernel"
    ]


@pytest.fixture
def x(one):
    return yoke.asarray(HOST, device=one)


def test_an_expression_is_one_kernel_and_keeps_its_value_when_an_operand_changes(x):
    with yoke.Trace() as trace:
        y = 2 * x + yoke.sin(x) * yoke.exp(-x)
        y.wait()
    later = 2 * x
    x[1:] = 0
    assert kernels(trace) == ["assign"]
    np.testing.assert_allclose(y, 2 * HOST + np.sin(HOST) * np.exp(-HOST), 1e-6)
    np.testing.assert_array_equal(later, 2 * HOST)


@pytest.mark.parametrize("sum_of", ["yoke.sum({})", "{}.sum()", "{}.mean() * x.size"])
def test_a_reduction_stores_a_costly_operand_only_if_that_has_a_name(x, sum_of):
    names = {"yoke": yoke, "x": x}  # with eval, since a function of its own would hold the operand
    with yoke.Trace() as passing:
        total = eval(sum_of.format("yoke.sin(x)"), names)
    with yoke.Trace() as named:
        names["sines"] = yoke.sin(x)
        totals = [eval(sum_of.format("sines"), names) for _ in range(2)]
    assert (kernels(passing).count("assign"), kernels(named).count("assign")) == (0, 1)
    np.testing.assert_allclose([float(each) for each in (total, *totals)], np.sin(HOST).sum(), 1e-5)


def test_a_costly_part_of_two_values_is_computed_once(x):
    def both():
        sines = yoke.sin(x)
        return sines * 2, sines * 3

    a, b = both()
    with yoke.Trace() as first:
        a.wait()
    with yoke.Trace() as second:
        (b * 2).wait()  # which would store b first, if b still held the sines' steps
    assert (len(kernels(first)), len(kernels(second))) == (2, 1)
    np.testing.assert_allclose(b, 3 * np.sin(HOST), 1e-6)


def test_a_write_does_not_copy_an_array_for_the_sake_of_a_small_value(one, x):
    small = x[:4] * 2
    x.wait()
    with yoke.Trace() as trace:
        x[:4] = 0
        x.wait()
    assert kernels(trace) == ["assign"]
    assert small.tolist() == (HOST[:4] * 2).tolist()


def test_long_loops_hold_bounded_memory(one, x):
    [worker] = one.workers
    before, most = worker.memory_in_use, 0
    heads, total = [], yoke.zeros_like(x)
    for _ in range(60):
        heads.append(yoke.asarray(HOST, device=one)[:4] * 2)
        most = max(most, worker.memory_in_use - before)
    for _ in range(5000):
        total = total + 1
    assert most <= 16 * x.nbytes
    assert (heads[0].tolist(), total[-1].item()) == ((HOST[:4] * 2).tolist(), 5000)


def test_a_great_many_lazy_values_keep_their_own(one):
    x = yoke.asarray(HOST[:8], device=one)
    scaled = []
    for k in range(400):
        scaled.append(x * k)
        x[k % 8] = 1
    assert [each.tolist() for each in scaled[8:]] == [[k] * 8 for k in range(8, 400)]
    assert scaled[1].tolist() == [1, *HOST[1:8]]


def test_threads_may_write_their_own_rows_of_one_array(one):
    rows = yoke.zeros((4, 64), dtype=int, device=one)

    def count(k):
        for _ in range(200):
            rows[k] += 1

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(4)))
    assert np.all(np.asarray(rows) == 200)
