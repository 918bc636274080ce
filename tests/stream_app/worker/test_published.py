import numpy as np

from stream_app.worker.publishing.published import THRESHOLD, Published


def advance(published, scores, **others):
    """Takes a pass as scores by key, on a range of 1. Returns the keys that moved, and those that went."""
    keys = np.array(list(scores), int)
    columns = {name: np.array(values) for name, values in {"score": list(scores.values()), **others}.items()}
    moved, gone = published.advance(keys, columns, {"score": 1})
    return keys[moved].tolist(), gone.tolist()


def test_a_new_owner_publishes_every_key_and_removes_those_that_may_be_left():
    assert advance(Published(np.array([1, 2, 3])), {2: 0.5, 3: 0.5, 4: 0.5}) == ([2, 3, 4], [1])


def test_small_moves_add_up_until_they_are_published():
    published = Published(np.zeros(0, int))
    passes = [advance(published, {1: 0.5, 2: 0.4 * THRESHOLD * step})[0] for step in range(7)]
    assert passes == [[1, 2], [], [], [2], [], [], [2]]


def test_any_change_of_count_is_published_and_a_change_of_rank_is_not():
    published, scores = Published(np.zeros(0, int)), {1: 0.5, 2: 0.5}
    advance(published, scores, count=[1, 1], rank=[1, 2])
    assert advance(published, scores, count=[1, 2], rank=[2, 1]) == ([2], [])


def test_a_value_that_becomes_unknown_or_a_new_column_is_published():
    published = Published(np.zeros(0, int))
    advance(published, {1: 0.5, 2: 0.5})
    assert advance(published, {1: 0.5, 2: np.nan}) == ([2], [])
    assert advance(published, {1: 0.5, 2: np.nan}) == ([], [])
    assert advance(published, {1: 0.5, 2: np.nan}, low=[0.0, 0.0]) == ([1, 2], [])
