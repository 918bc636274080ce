import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from reputation.engine.roster import Roster
from reputation.engine.rows import RATER
from reputation.kernels.packed_ids import PackedIds

IDS = st.sampled_from(["", "a", "ab", "a\0", "ÿ", "日本語", "x" * 200]) | st.text(max_size=3)


@given(st.lists(st.lists(st.tuples(st.integers(0, 2), IDS), max_size=60), max_size=5))
def test_a_roster_numbers_ids_as_a_dictionary_would(batches):
    roster, known = Roster(RATER), {}
    for keys in batches:
        boards, ids = np.array([board for board, _ in keys], int), [id_ for _, id_ in keys]
        rows = roster.enrol(boards, PackedIds.of(ids))
        assert rows.tolist() == [known.setdefault(key, len(known)) for key in keys]
        assert roster.ids(rows) == ids
    assert [roster.find(*key) for key in [*known, (0, "absent")]] == [*known.values(), None]
    assert roster.on_board(1).tolist() == [row for (board, _), row in known.items() if board == 1]
