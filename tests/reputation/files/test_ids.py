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
