import copy
import threading

import pytest
import yoke


def test_a_with_block_sets_the_team_of_its_thread_only(one, several):
    seen = []
    with several as entered:
        assert entered is several
        with one:
            assert yoke.Team.current() == one
        assert yoke.Team.current() == several
        other = threading.Thread(target=lambda: seen.append(yoke.Team.current()))
        other.start()
        other.join()
    assert seen == [yoke.Team()] == [yoke.Team.current()]


def test_blocks_in_generators_may_end_in_any_order(one, several):
    def holding(team):
        with team:
            yield

    outer, inner = holding(one), holding(several)
    next(outer), next(inner)
    outer.close()
    assert yoke.Team.current() == several
    inner.close()
    assert yoke.Team.current() == yoke.Team()


def test_teams_are_equal_by_workers_and_weights(one):
    assert {one: 1}[yoke.Team(one.workers)] == 1
    assert yoke.Team("best", weights=[2]).weights == [2]
    assert yoke.Team("best", weights=[2]) != one
    assert one.weights is None
    assert one != "best"
    assert copy.deepcopy(one) == one
    assert one.workers[0].name in repr(one)


def test_errors_are_of_the_types_that_a_caller_expects():
    with pytest.raises(ValueError, match="one weight for each worker") as caught:
        yoke.Team("best", weights=[1, 2])
    assert isinstance(caught.value, yoke.ArgumentError)
    with pytest.raises(RuntimeError, match="matches none") as caught:
        yoke.Team("no-such-device")
    assert isinstance(caught.value, yoke.NoDeviceError)
    assert isinstance(caught.value, yoke.Error)
