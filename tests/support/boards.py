"""Small boards for tests."""

import numpy as np
from hypothesis import strategies as st

from reputation.engine import Engine
from reputation.events.types import Ranking, Rating, Retraction
from reputation.model.batch import Batch
from reputation.model.definition import Definition
from reputation.model.scale import Scale
from reputation.scoring.passes import run_pass

STARS = Scale(1, 5, 1)


def engine_with(events, definition=None):
    engine = Engine()
    engine.define("default", definition or Definition(STARS))
    assert engine.apply(Batch.of(events, arrival=0)) == []
    return engine


def verdict_by_id(engine, board="default", methods=()):
    """The item columns and the rater columns, each as `{column: {id: value}}`."""
    snapshot = engine.snapshot(board)
    verdict = run_pass(snapshot, engine.boards.definition(board), methods)
    return [
        {name: dict(zip(ids, column.tolist(), strict=True)) for name, column in columns.items()}
        for ids, columns in zip(engine.ids(snapshot), (verdict.items, verdict.raters), strict=True)
    ]


def contents(engine):
    """Everything that an engine stores, by id and so whatever the numbering of its rows."""
    found = {("board", each.name): each.definition for each in engine.boards.declarations.rows}
    keys = {}
    for subject, roster in {"item": engine.items, "rater": engine.raters}.items():
        rows = roster.rows[: roster.size]
        keys[subject] = list(
            zip(engine.boards.names(rows["board"]), roster.ids(np.arange(roster.size)), strict=True)
        )
        found |= {(subject, *key): row[1:-1] for key, row in zip(keys[subject], rows.tolist(), strict=True)}
    votes, criteria = [], engine.ratings.criteria
    for rater, item, value, *rest in engine.ratings.rows[: engine.ratings.size].tolist():
        votes.append((keys["rater"][rater], keys["item"][item]))
        found["rating", *votes[-1]] = None if np.isnan(value) else value, *rest
    names = criteria.names.ids(np.arange(criteria.names.size))
    for vote, criterion, value, time in criteria.rows[: criteria.size].tolist():
        tally = criteria.tallies.rows[vote].tolist()
        found["rating", *votes[vote], names[criterion]] = None if np.isnan(value) else value, time, tally
    for stored in engine.rankings.rows:
        entries = np.frombuffer(stored.entries, "<i4").reshape(-1, 2).tolist()
        order = [(keys["item"][item], rank) for item, rank in entries]
        found["ranking", keys["rater"][stored.rater], stored.list_id] = stored.time, order, stored.below
    return found | {("counts", row): engine.boards.rows[row].tolist() for row in range(engine.boards.size)}


def random_ratings(seed, raters=40, items=60, count=900, stepped=True):
    """Triples with distinct pairs. A few raters give most of them, so that some become watchers."""
    random = np.random.default_rng(seed)
    chance = np.repeat(1 / np.arange(1, raters + 1), items)
    pairs = random.permutation(random.choice(raters * items, count, replace=False, p=chance / chance.sum()))
    rater, item = np.divmod(pairs, items)
    value = random.uniform(1, 5, items)[item] + random.uniform(0.2, 2, raters)[rater] * random.normal(
        size=count
    )
    value = (np.rint(value) if stepped else value).clip(1, 5)
    return [(f"r{i}", f"i{a}", r) for i, a, r in zip(rater, item, value.tolist(), strict=True)]


def _events(board, criteria):
    rater, item, time = st.sampled_from("abcd"), st.sampled_from("wxyz"), st.integers(0, 9).map(float)
    common, criterion = {"board": board, "time": time}, st.sampled_from([None, *criteria])
    ratings = st.builds(Rating, rater, item, st.integers(1, 5).map(float), criterion, **common)
    retractions = st.builds(Retraction, rater, item, criterion=criterion, **common)
    rankings = st.builds(Ranking, rater, st.lists(item, min_size=1, unique=True), **common)
    return ratings, retractions, rankings, st.builds(Retraction, rater, **common)


def rating_events(criteria=()):
    """Ratings and retractions on the default board, with many collisions of pairs and of times."""
    ratings, retractions, *_ = _events(st.just("default"), criteria)
    return st.lists(st.one_of(ratings, ratings, retractions), max_size=40)


def mixed_events():
    """Every kind of event, on boards that may not take it."""
    return st.lists(
        st.one_of(_events(st.sampled_from(["default", "other", "third"]), [None, None, "p"])), max_size=40
    )
