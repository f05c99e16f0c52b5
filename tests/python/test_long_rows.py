"""A CPU takes long rows of a view in runs, which a part's edge may cut anywhere."""

import numpy as np
import pytest
import yoke


@pytest.mark.parametrize("shape", [(5, 4100), (301, 259)])
def test_views_with_long_rows_are_read_and_written_whole(several, shape):
    results = []
    for xp, device in (np, "cpu"), (yoke, several):
        a = xp.asarray(np.arange(np.prod(shape), dtype=np.int32).reshape(shape), device=device)
        sums = a[1:, 2:] + a[:-1, :-2]
        a[1:, 1:-1] += sums
        results.append(np.concatenate([np.asarray(sums), np.asarray(a)], axis=None))
    np.testing.assert_array_equal(*results)
