"""Checks that what the stream has published is what an engine computes offline."""

import numpy as np
import polars as pl
import pytest

from reputation.methods import METHODS

FITTED = {"calibrated", "thurstone", "score", "low", "high"}
FITTED_TOLERANCE, PUBLISHING_TOLERANCE = 5e-3, 1e-3


def assert_items_agree(got, want, width, slack=0.0, skip=()):
    """Two item tables agree: to rounding, or on the fitted models to 0.5% of the range."""
    got, want = got.sort("board", "item"), want.sort("board", "item")
    assert got.select("board", "item", "count").rows() == want.select("board", "item", "count").rows()
    compared = {"score", "low", "high", *METHODS["ratings"], *METHODS["rankings"]} & set(want.columns)
    for column in compared - set(skip):
        tolerance = width * (slack + (FITTED_TOLERANCE if column in FITTED else 1e-7))
        values = [table[column].cast(float).to_numpy() for table in (got, want)]
        np.testing.assert_allclose(*values, rtol=0, atol=tolerance, err_msg=column)


def published_items(compacted):
    """A compacted scores topic as an item table."""
    rows = [value | value["methods"] for (_, subject, _), value in compacted.items() if subject == "item"]
    assert rows
    return pl.DataFrame(rows, infer_schema_length=None).drop("methods", "version")


def assert_live_agrees(compacted, engine):
    """A compacted live topic holds exactly the engine's items and raters."""
    want = {}
    for subject, roster in {"item": engine.items, "rater": engine.raters}.items():
        rows = roster.rows[: roster.size]
        for board, id_, row in zip(
            engine.boards.names(rows["board"]), roster.ids(np.arange(roster.size)), rows, strict=True
        ):
            if row["count"]:
                want[board, subject, id_] = row["count"], row["score"], row["steadiness"]
    assert compacted.keys() == want.keys()
    got = np.array([[compacted[key][name] for name in ("count", "mizzaro", "steadiness")] for key in want])
    assert np.abs(got - np.array(list(want.values()))).max() == pytest.approx(0, abs=1e-5)
