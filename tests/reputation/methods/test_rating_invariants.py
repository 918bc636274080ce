"""What must hold for every registered method of rating, with the safe defaults and as printed."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reputation.events.types import Rating
from reputation.methods import METHODS
from reputation.model.definition import Definition
from reputation.model.scale import Scale
from tests.support.boards import engine_with, random_ratings, verdict_by_id

SCALES = ["0:1:1", "1:5:1", "0.5:5:0.5", "-10:10:1", "0:100:1", "0:1", "0:1e-6", "-1e9:1e9", "1000:1001"]

pytestmark = [
    pytest.mark.parametrize("method", METHODS["ratings"]),
    pytest.mark.parametrize("paper", [False, True]),
]


@st.composite
def boards(draw):
    scale = Scale.parse(draw(st.sampled_from(SCALES)))
    steps = round(scale.width / scale.step) if scale.step else 997
    value = st.integers(0, steps).map(lambda step: min(scale.low + scale.width * step / steps, scale.high))
    values = draw(st.dictionaries(st.tuples(st.integers(0, 7), st.integers(0, 5)), value, min_size=1))
    return [(*pair, each) for pair, each in values.items()], scale


def run(ratings, scale, method, paper):
    engine = engine_with([Rating(*each) for each in ratings], Definition(scale, paper=paper))
    return verdict_by_id(engine, methods=[method])


def values(column):
    return np.array(list(column.values()))


@given(boards())
def test_results_are_finite_and_within_their_ranges(method, paper, board):
    ratings, scale = board
    items, raters = run(ratings, scale, method, paper)
    score, low, high = (values(items[name]) for name in ("score", "low", "high"))
    assert np.isfinite(values(items[method])).all()
    assert ((scale.low <= score) & (score <= scale.high)).all()
    assert (
        np.isnan(low).all()
        or ((scale.low <= low) & (low <= score) & (score <= high) & (high <= scale.high)).all()
    )
    reputation = values(raters["reputation"])
    assert np.isnan(reputation).all() or ((reputation >= 0) & (reputation <= 1)).all()
    assert all(np.isfinite(values(column)).all() for name, column in raters.items() if name != "reputation")


@given(boards())
def test_renaming_ids_changes_nothing(method, paper, board):
    ratings, scale = board
    renamed = [(f"rater {9 - rater}", f"item {9 - item}", value) for rater, item, value in ratings]
    before, after = (run(each, scale, method, paper)[0]["score"] for each in (ratings, renamed))
    assert {f"item {9 - int(item)}": score for item, score in before.items()} == after


@pytest.mark.parametrize("raters", [1, 30])
@pytest.mark.parametrize(("scale", "value"), [("1:5:1", 5), ("1:5:1", 2), ("0:1:1", 0), ("0:1", 0.3)])
def test_total_agreement_is_not_contradicted(method, paper, raters, scale, value):
    scale = Scale.parse(scale)
    ratings = [(rater, item, value) for rater in range(raters) for item in range(min(raters, 3))]
    items, judged = run(ratings, scale, method, paper)
    assert set(items["rank"].values()) == {1}
    assert not any(judged["flags"].values())
    neutral = scale.low + scale.width / 2  # Borda's, since no rater prefers anything.
    assert values(items["score"]) == pytest.approx(
        neutral if method == "borda" else value, abs=scale.width / 2 / raters**0.5
    )


def test_a_better_item_scores_higher(method, paper):
    ratings = [(rater, item, 1 + item + (rater + item) % 2) for rater in range(20) for item in range(4)]
    score = run(ratings, Scale(1, 5, 1), method, paper)[0]["score"]
    assert score["0"] < score["1"] < score["2"] < score["3"]


def test_only_mizzaro_depends_on_the_order_of_arrival(method, paper):
    ratings = random_ratings(0)
    forward, backward = (
        run(each, Scale(1, 5, 1), method, paper)[0]["score"] for each in (ratings, ratings[::-1])
    )
    assert (forward == pytest.approx(backward, abs=4e-3)) == (method != "mizzaro")
