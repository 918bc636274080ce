"""The live score, held against the pass that follows it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from reputation import Board
from reputation.events.types import Rating, Retraction
from reputation.live.basis import basis_of
from reputation.live.scores import LiveScores
from reputation.model.batch import Batch
from reputation.model.definition import Definition
from reputation.model.scale import Scale
from reputation.scoring.passes import run_pass
from tests.support.boards import STARS, engine_with, rating_events, verdict_by_id

BOARD, DAY = "default", 86400
NOW = 400 * DAY
CLOSE = 0.01 * STARS.width


class Followed:
    """A board just after a pass."""

    def __init__(self, events, definition=None):
        self.engine = engine_with(events, definition)
        self.live = LiveScores(self.engine)
        self.live.start()
        self.live.renew(BOARD)

    def apply(self, events):
        assert self.engine.apply(Batch.of(events, arrival=NOW)) == []

    def read(self, item):
        return self.live.read(np.array([self.engine.items.find(1, item)]))[:, 0]

    def everything(self):
        return self.live.read(self.engine.items.on_board(1))

    def exact(self, item):
        items, _ = verdict_by_id(self.engine)
        return np.array([items[name][item] for name in ("score", "low", "high")])


def crowd(criteria=(None,), ease=(0,), seed=0):
    """Over a year, each of 200 raters rates 8 of 40 items. Those named `r0` to `r19` are harsh."""
    random = np.random.default_rng(seed)
    quality, events = np.linspace(2, 4.2, 40), []
    for rater in range(200):
        for item in random.choice(40, 8, replace=False).tolist():
            view, time = quality[item] - (rater < 20) + random.normal(0, 0.6), random.uniform(0, 365 * DAY)
            values = np.rint(view + np.array(ease) + random.normal(0, 0.3, len(ease))).clip(1, 5).tolist()
            events += [
                Rating(f"r{rater}", f"i{item}", *each, time=time)
                for each in zip(values, criteria, strict=True)
            ]
    return events


def raid(size, value=1, item="i39", start=0):
    return [Rating(f"fake{each}", item, value, time=NOW + each) for each in range(start, start + size)]


CROWD = crowd()
FIRST = CROWD[0]


@pytest.mark.parametrize(
    "events",
    [
        [Rating("new", "i39", 1)],
        [Rating("r3", "fresh", 3)],
        [Rating("new", "fresh", 5), Rating("newer", "fresh", 4)],
        [Rating(FIRST.rater, FIRST.item, 5)],
        [Retraction(FIRST.rater, FIRST.item)],
    ],
    ids=["a new rater", "a new item and a harsh rater", "both new", "a change of mind", "a retraction"],
)
def test_it_is_close_to_the_next_pass(events):
    board, item = Followed(CROWD), events[0].item
    before = None if item == "fresh" else board.read(item)
    board.apply(events)
    gap = np.abs(board.read(item) - board.exact(item)).max()
    assert gap < (2 * CLOSE if before is None else np.abs(before - board.exact(item)).max() / 2)


def test_it_allows_for_how_hard_a_criterion_is_and_for_how_few_a_vote_has():
    board = Followed(crowd(("easy", "hard"), (0.8, -0.8)))
    for criterion, value in (("hard", 2), ("easy", 4)):
        board.apply([Rating(rater, "fresh", value, criterion) for rater in ("r50", "r51")])
        assert board.read("fresh") == pytest.approx(board.exact("fresh"), abs=2 * CLOSE)
    board.apply([Retraction(rater, "fresh", criterion="hard") for rater in ("r50", "r51")])
    assert board.read("fresh") == pytest.approx(board.exact("fresh"), abs=2 * CLOSE)


@pytest.mark.parametrize("criterion", [None, "plot"])
@pytest.mark.parametrize("usual", [1, 0.1])
def test_it_follows_a_given_weight_and_a_change_of_that_alone(usual, criterion):
    board, scores = Followed([replace(each, weight=usual, criterion=criterion) for each in CROWD]), []
    for weight in (0.01, 4, 1):
        board.apply([Rating("r50", "i30", 2, criterion, weight * usual)])
        assert board.read("i30") == pytest.approx(board.exact("i30"), abs=CLOSE)
        scores.append(board.read("i30")[0])
    assert scores[1] + CLOSE < scores[2] < scores[0]


@pytest.mark.parametrize("criterion", [None, "plot"])
@pytest.mark.parametrize("days", [-300, 0, 30])
def test_it_follows_a_ratings_age_and_the_others_fading(days, criterion):
    events = [replace(each, criterion=criterion) for each in CROWD]
    board = Followed(events, Definition(STARS, half_life=60 * DAY))
    board.apply([Rating("r50", "i30", 2, criterion, time=(365 + days) * DAY)])
    assert board.read("i30") == pytest.approx(board.exact("i30"), abs=CLOSE)
    assert board.live.is_stale(BOARD) == (days > 0)


def test_a_known_item_keeps_its_value_and_the_others_their_correction():
    board = Followed(CROWD)
    truth = {f"i{item}": 2.6 + item * 2.2 / 39 for item in range(0, 40, 3)}
    board.engine.know(BOARD, truth | {"unrated": 3.6})
    board.live.renew(BOARD)
    board.apply([Rating("r50", item, 3) for item in ("i3", "unrated", "i31", "fresh")])
    assert board.read("i3").tolist() == [truth["i3"]] * 3 and board.read("unrated").tolist() == [3.6] * 3
    assert board.read("i31") == pytest.approx(board.exact("i31"), abs=CLOSE)
    assert board.read("fresh")[0] == pytest.approx(board.exact("fresh")[0], abs=CLOSE)


@pytest.mark.parametrize("method", ["mean", "mizzaro", "yzlm"])
def test_another_method_gives_its_own_score_or_none(method):
    board = Followed(CROWD, Definition(STARS, method))
    board.apply(raid(10))
    expected = [np.nan] * 3 if method == "yzlm" else board.exact("i39")
    np.testing.assert_allclose(board.read("i39"), expected)


@pytest.mark.parametrize(("value", "item"), [(1, "i39"), (5, "i0"), (5, "i25"), (1, "fresh")])
def test_a_raid_moves_it_no_further_than_three_ratings_would_and_calls_for_a_pass(value, item):
    board = Followed(CROWD)
    board.apply(raid(3, value, item))
    moved = np.sign(value - 3) * board.read(item)[0]
    for start in range(3, 100, 8):
        board.apply(raid(8, value, item, start))
        assert np.sign(value - 3) * board.read(item)[0] < moved + 3 * CLOSE
    assert board.live.is_suspect(BOARD)


def test_a_raid_that_a_pass_has_found_is_held_back_from_its_next_rating():
    board = Followed(CROWD + raid(30))
    before = board.read("i39")[0]
    board.apply(raid(2, start=30))
    assert board.read("i39")[0] == pytest.approx(before)


def test_a_rush_of_honest_ratings_counts_and_raises_no_suspicion():
    board = Followed(CROWD)
    own = [each.value for each in CROWD if each.item == "i20"]
    board.apply([Rating(f"new{number}", "i20", value) for number, value in enumerate(own)])
    assert board.read("i20") == pytest.approx(board.exact("i20"), abs=CLOSE)
    assert not board.live.is_suspect(BOARD)


def test_a_new_board_has_scores_before_its_first_pass_but_a_loaded_one_waits_for_it():
    new, loaded = Followed([]), Followed(CROWD)
    new.apply(CROWD)
    assert new.read("i39") == pytest.approx(new.exact("i39"), abs=5 * CLOSE)
    loaded.live.start()
    assert np.isnan(loaded.everything()).all()


def test_a_pass_over_the_old_definition_is_not_adopted():
    board = Followed(CROWD)
    board.live.freeze(BOARD)
    snapshot = board.engine.snapshot(BOARD)
    board.engine.define(BOARD, Definition(Scale(0, 10, 1)))
    board.live.redefine(BOARD)
    board.live.adopt(BOARD, basis_of(snapshot, run_pass(snapshot, Definition(STARS))))
    assert np.isnan(board.everything()).all()


EVENTS = st.one_of(rating_events(), rating_events(["p", "q"]))


@given(EVENTS, EVENTS, st.sampled_from([None, 3, 0.001]), st.sampled_from([1, 0.001, 100]))
def test_it_is_on_the_scale_and_after_a_pass_is_that_pass(before, after, half_life, weight):
    board = Followed(before, Definition(STARS, half_life=half_life))
    board.apply([replace(each, weight=weight) if isinstance(each, Rating) else each for each in after])
    rated = board.engine.items.rows["count"][board.engine.items.on_board(1)] > 0
    score, low, high = board.everything()
    assert np.isnan(score[~rated]).all()
    assert ((STARS.low <= low) & (low <= score) & (score <= high) & (high <= STARS.high))[rated].all()
    board.live.renew(BOARD)
    assert board.everything()[0, rated].tolist() == list(verdict_by_id(board.engine)[0]["score"].values())


@given(EVENTS, EVENTS)
def test_what_arrives_during_a_pass_counts_as_if_it_had_come_after(before, during):
    late, board = Followed(before), Followed(before)
    late.apply(during)
    board.live.freeze(BOARD)
    snapshot = board.engine.snapshot(BOARD)
    for event in during:
        board.apply([event])
        board.everything()
    board.live.adopt(BOARD, basis_of(snapshot, run_pass(snapshot, Definition(STARS))))
    np.testing.assert_allclose(board.everything(), late.everything(), atol=1e-4)


@pytest.mark.parametrize(
    "events", [CROWD, crowd(("easy", "hard"), (0.8, -0.8))[1:]], ids=["plain", "criteria"]
)
def test_sending_events_again_changes_nothing(events):
    board = Followed(events)
    before = board.everything()
    board.apply(events)
    assert (board.everything() == before).all() and not board.live.is_stale(BOARD)


def test_a_board_in_memory_has_it_too():
    board = Board(STARS)
    board.apply(CROWD)
    before = board.live("i39")
    board.rate("new", "i39", 1)
    ratings, *_, steadiness = after = board.live("i39")
    assert (ratings, steadiness) == (before.ratings + 1, after.steadiness) and after.score < before.score
    exact = board.scores().items.filter(item="i39").select("score", "low", "high").row(0)
    assert (after.score, after.low, after.high) == pytest.approx(exact, abs=CLOSE)
    assert board.live("i39").score == exact[0]


def test_a_raid_that_was_caught_does_not_silence_other_newcomers():
    board = Followed(crowd() + [Rating(f"fake{number}", "i39", 1, time=100 * DAY) for number in range(40)])
    board.apply([Rating("newcomer", "new", 5)])
    assert board.read("new")[0] == pytest.approx(board.exact("new")[0], abs=4 * CLOSE)


def test_the_most_extreme_weights_leave_a_score():
    board = Followed([replace(each, weight=1e-40) for each in crowd()])
    board.apply([Rating("newcomer", "i0", 5, weight=100)])
    assert np.isfinite(board.everything()).all()
