import msgspec
import numpy as np
import pytest

from reputation.events.types import Ranking, Rating
from reputation.model.definition import Definition
from reputation.scoring.passes import run_pass
from reputation.scoring.rows import RaterRow, item_rows, rater_rows
from reputation.scoring.tables import item_table, rater_table
from stream_app.worker.publishing.published import score_updates
from tests.support.boards import STARS, engine_with, random_ratings

BOARDS = {
    "ratings": ([Rating(*each) for each in random_ratings(0)], Definition(STARS)),
    "rankings": ([Ranking("ann", ["a", "b"]), Ranking("bo", ["b", "c", "a"])], Definition(kind="rankings")),
}


def cells(row):
    """What a table would hold for a row or an update, without the blanks."""
    fields = msgspec.json.decode(msgspec.json.encode(row))
    fields |= fields.pop("methods") | ({"flags": " ".join(row.flags)} if "flags" in fields else {})
    return without(fields, "version")


def without(fields, *names):
    return {name: value for name, value in fields.items() if name not in names and value is not None}


@pytest.mark.parametrize("kind", BOARDS)
@pytest.mark.parametrize("subject", ["item", "rater"])
def test_the_table_the_rows_and_the_updates_show_every_column_alike(kind, subject):
    engine = engine_with(*BOARDS[kind])
    snapshot = engine.snapshot("default")
    verdict, (item_ids, rater_ids) = run_pass(snapshot, BOARDS[kind][1]), engine.ids(snapshot)
    ids, columns, make_table, make_rows = {
        "item": (item_ids, verdict.items, item_table, item_rows),
        "rater": (rater_ids, verdict.raters, rater_table, rater_rows),
    }[subject]
    table = {row[subject]: row for row in make_table("default", ids, columns).to_dicts()}
    updates = score_updates("default", subject, ids, columns)
    assert list(map(cells, make_rows(ids, columns))) == [without(table[each], "board") for each in ids]
    assert list(map(cells, updates)) == [without(table[each], "rank") for each in ids]


def test_flags_are_named_and_neither_group_0_nor_nan_is_shown():
    given = {"count": [2, 1], "reputation": [0.5, np.nan], "flags": [9, 0], "group": [3, 0]}
    columns = {name: np.array(values) for name, values in given.items()}
    assert rater_rows(["ann", "bo"], columns) == [
        RaterRow("ann", 2, 0.5, ("random", "coordinated"), {}, group=3),
        RaterRow("bo", 1, None, (), {}),
    ]
    table = rater_table("default", ["ann", "bo"], columns)
    assert table.sort("rater").select("flags", "group").rows() == [("random coordinated", 3), ("", None)]
    empty = rater_table("default", [], {name: column[:0] for name, column in columns.items()})
    assert empty.schema == table.schema
