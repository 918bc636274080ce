import random

import polars as pl
import pytest

from reputation.engine import roster
from reputation.files import read_logs
from reputation.files.cells.ids import Numbering
from reputation.model.table import Ids


def test_ids_with_the_same_hash_stay_apart(monkeypatch):
    real = roster._hash

    def colliding(seed, board, text, hashes, starts):
        real(seed, board, text, hashes, starts)
        hashes[:] = 7

    monkeypatch.setattr(roster, "_hash", colliding)
    (log,) = read_logs(
        pl.DataFrame({"rater": ["a", "b c", "a", "é"], "item": "x", "value": 1}), repeats="latest"
    )
    assert (log.raters, log.rater.tolist()) == (["a", "b c", "é"], [0, 1, 0, 2])


def test_ids_that_differ_only_in_case_stay_apart_and_are_pointed_out(read):
    notes = []
    [log] = read("rater,item,value\nAda,a,4\nBo,a,3\nada,a,5\n", notify=notes.append)
    assert len(log.raters) == 3
    assert notes[0].endswith("took 'Ada', 'ada' for different rater ids, as their case differs")


@pytest.mark.parametrize(
    "odd", ["7", "007", "00", "+7", "-0", "-7", " 7", "7 ", "7.0", "1e1", "٧", "4294967303", "9999", "", None]
)
def test_integers_are_numbered_as_their_text_is_wherever_another_cell_comes(odd):
    draw = random.Random(0)
    for place in 0, 150, 299:
        cells = [str(draw.choice([0, 7, 9, 10, 99, 100, draw.randrange(200)])) for _ in range(300)]
        cells[place], numbering = odd, Numbering(len(cells))
        for start in range(0, len(cells), 100):
            numbering.add(pl.Series(cells[start : start + 100]))
        found, expected = numbering.finish(), Ids.of([cell or "" for cell in cells])
        assert (found.names, found.number.tolist()) == (expected.names, expected.number.tolist())
        assert numbering.all_integers == (odd == "7")


@pytest.mark.parametrize("last", [0, -1, 2**32 + 1])
def test_a_column_of_integers_gives_their_digits(last):
    (log,) = read_logs(pl.DataFrame({"rater": [3, 1, 3, last], "item": [1, 1, 2, 2], "value": 1}))
    assert (log.raters, log.rater.tolist()) == (["3", "1", str(last)], [0, 1, 0, 2])
