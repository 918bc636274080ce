"""Run by `test_added_field.py`, where rankings have a number `effort` and both kinds an id `occasion`."""

import msgspec
import numpy as np
import pytest

from reputation.engine import Engine
from reputation.files import read_logs
from reputation.model.admission import decode_batch
from reputation.model.definition import Definition
from reputation.scoring.shortcut import final_ratings
from state import packing
from state.position import Fingerprint
from stream_app.ledger.history import _History
from stream_app.ledger.records import Ban, Delete, Events, Round
from stream_app.ledger.replica import Replica
from tests.stream_app.ledger.test_replica import STARS, through_the_ledger


def rating(rater, **fields):
    return {"rater": rater, "item": "a", "value": 3} | fields


def ranking(rater, **fields):
    return {"type": "ranking", "rater": rater, "order": ["a", "b"]} | fields


class Stream:
    """Takes JSON through the ledger and the engine, and saves a journal entry after each record."""

    def __init__(self):
        self.replica, self.history, self.journal, self.offset = Replica(), _History("default"), [], 0

    def send(self, *events):
        """Returns the places of those that were malformed."""
        messages = list(map(msgspec.json.encode, events))
        batch, rows, rejections = decode_batch(messages, np.zeros(len(messages)), now=0)
        batch = batch.with_columns(source=np.zeros(len(rows), int), offset=self.offset + rows)
        self.offset += len(messages)
        for record in through_the_ledger(Events(batch, Round(0, {0: Fingerprint(self.offset, 0)}, STARS, 0))):
            self.replica.apply_events(record)
            self._save(record)
        return [each.row for each in rejections]

    def give(self, command):
        assert self.replica.apply_command(self.offset, command)
        self._save(command)

    def _save(self, record):
        self.history.add(self.offset, record)
        self.journal.append(packing.compress(packing.take_unsaved(self.replica.engine)))

    def restart(self):
        self.replica.engine = Engine()
        for entry in self.journal:
            packing.restore(self.replica.engine, entry)
        self.replica.engine.reindex()

    def field(self, name):
        """By rater. The engine, its journal and the ledger's history must agree."""
        live = by_rater(self.replica.engine, name)
        self.restart()
        assert (
            by_rater(self.replica.engine, name) == live == by_rater(Engine.of(*self.history.finish()), name)
        )
        return live


def by_rater(engine, name):
    snapshot = engine.snapshot("default")
    table, (_, raters) = snapshot.lists if snapshot.kind == "rankings" else snapshot, engine.ids(snapshot)
    return {
        raters[each]: value for each, value in zip(table.rater, getattr(table, name).tolist(), strict=True)
    }


either_kind = pytest.mark.parametrize("event", [rating, ranking])


def test_a_ranking_carries_a_number():
    stream = Stream()
    stream.send(ranking("ann"))
    assert stream.field("effort") == {"ann": 3}
    assert stream.send(ranking("bo", effort=0), ranking("cy", effort=-1), ranking("di", effort=7)) == [1]
    assert stream.field("effort") == {"ann": 3, "bo": 0, "di": 7}


def test_a_number_too_large_for_its_column_costs_its_neighbours_nothing():
    stream = Stream()
    assert stream.send(ranking("ann", effort=2**31), ranking("bo", effort=2**31 - 1)) == [0]
    assert stream.field("effort") == {"bo": 2**31 - 1}


@either_kind
def test_an_event_carries_an_id(event):
    stream = Stream()
    stream.send(event("ann"))
    assert stream.field("occasion") == {"ann": None}
    given = {"bo": "日本語", "cy": 7, "di": "007", "ed": None, "flo": "", "gus": 1.5, "hal": "x" * 1000}
    assert stream.send(*(event(rater, occasion=each) for rater, each in given.items())) == [4, 5, 6]
    assert stream.field("occasion") == {"ann": None, "bo": "日本語", "cy": "7", "di": "007", "ed": None}


@either_kind
def test_the_field_is_that_of_the_latest_event(event):
    stream = Stream()
    stream.send(*(event(rater, occasion="first", time=-5) for rater in ("ann", "bo", "cy")))
    stream.restart()
    stream.send(event("ann"))
    stream.send(event("bo", occasion="older", time=-9), event("cy", occasion="x"), event("cy", occasion="y"))
    assert stream.field("occasion") == {"ann": None, "bo": "first", "cy": "y"}


@either_kind
def test_the_field_keeps_to_its_row_through_retractions_bans_and_deletions(event):
    stream = Stream()
    stream.send(*(event(rater, occasion=rater.upper()) for rater in ("ann", "bo", "cy")))
    stream.send({"type": "retraction", "rater": "ann", "item": event("ann").get("item")})
    stream.give(Ban("default", "bo"))
    assert stream.field("occasion") == {"cy": "CY"}
    stream.give(Ban("default", "bo", banned=False))
    assert stream.field("occasion") == {"bo": "BO", "cy": "CY"}
    stream.give(Delete("default", "a"))
    assert stream.field("occasion") == ({} if event is rating else {"bo": "BO", "cy": "CY"})
    stream.give(Delete("default"))
    stream.send(event("bo"))
    assert stream.field("occasion") == {"bo": None}


def test_one_batch_carries_the_fields_of_both_kinds():
    stream = Stream()
    stream.send(ranking("ann", board="other", effort=5, occasion="x"), rating("bo", stake=2, occasion="y"))
    assert (stream.field("occasion"), stream.field("stake")) == ({"bo": "y"}, {"bo": 2})
    lists = stream.replica.engine.snapshot("other").lists
    assert (lists.effort.tolist(), lists.occasion.tolist()) == ([5], ["x"])


def test_a_file_of_ratings_carries_an_id(tmp_path):
    (path := tmp_path / "ratings.csv").write_text("rater,item,value,occasion\nann,a,5,007\nbo,a,4,\n")
    (log,), stream = read_logs(path), Stream()
    stream.send(*log.as_events())
    assert final_ratings(log, STARS)[0].occasion.tolist() == ["007", None]
    assert stream.field("occasion") == {"ann": "007", "bo": None}


def test_a_file_of_rankings_carries_a_number_and_an_id(tmp_path):
    text = "rater,item,rank,effort,occasion\nann,a,1,5,x\nann,b,2,5,x\nbo,b,1,,\nbo,a,2,,\n"
    (path := tmp_path / "rankings.csv").write_text(text)
    engine = Engine.of(*read_logs(path), Definition(kind="rankings"))
    assert by_rater(engine, "effort") == {"ann": 5, "bo": 3}
    assert by_rater(engine, "occasion") == {"ann": "x", "bo": None}


def test_a_number_in_a_file_may_have_a_decimal_comma(tmp_path):
    (path := tmp_path / "ratings.csv").write_text("rater;item;value;bet\nann;a;5;2,5\nbo;a;4;\n")
    (log,) = read_logs(path)
    assert log.stake.tolist() == [2.5, 1]
