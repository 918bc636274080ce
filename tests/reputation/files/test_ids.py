import polars as pl

from reputation.engine import roster
from reputation.files import read_logs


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
