import json
from xml.etree import ElementTree

import numpy as np
import pytest
import yoke
from test_kernels import blur, picture


@pytest.mark.parametrize("name", [None, "job.json"])
def test_a_trace_has_the_kernels_of_its_block_and_shows_a_timeline(one, tmp_path, name):
    label = '<a & "b">'
    with one, yoke.Trace(name and tmp_path / name) as trace:
        assert trace._repr_svg_() is None
        with yoke.trace_label(label):
            blur(picture(), np.zeros(768, np.float32), 16, 48, grid=(16, 48), local=(16, 1))
    kernels = [event for event in json.loads(trace.json())["traceEvents"] if event.get("cat") == "kernel"]
    assert [(event["name"], event["args"]["labels"]) for event in kernels] == [("blur", [label])]
    timeline = ElementTree.fromstring(trace._repr_svg_())
    assert one.workers[0].name in "".join(timeline.itertext())
    assert "blur" in str(trace)
    assert [path.read_text() for path in tmp_path.iterdir()] == ([trace.json()] if name else [])


def test_a_trace_that_cannot_be_written_is_refused_at_once(tmp_path):
    with pytest.raises(yoke.ArgumentError, match="missing"), yoke.Trace(tmp_path / "missing" / "job.json"):
        pytest.fail("the block ran")
