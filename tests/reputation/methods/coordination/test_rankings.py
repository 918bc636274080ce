import numpy as np
import pytest

from reputation.events.types import Ranking
from reputation.model.ranking_log import RankingLog
from reputation.simulation.crowds import DAY
from reputation.simulation.rankings import ranking_crowd
from tests.reputation.ranking_boards import column, scored


def plus(log, orders, times=None):
    times = [None] * len(orders) if times is None else times.tolist()
    added = [Ranking(f"fake{k}", list(order), time=times[k]) for k, order in enumerate(orders)]
    return RankingLog.of(log.board, [*log.events, *added])


def moved(honest, attacked, item):
    """How far the item's score moved, as a share of how far Borda's did."""
    shifts = [
        column(scored(attacked, method).items, "score")[item]
        - column(scored(honest, method).items, "score")[item]
        for method in ("thurstone", "borda")
    ]
    return shifts[0] / shifts[1]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("raters", [25, 300])
def test_copies_of_a_rigged_list_are_a_case_and_no_experts(seed, raters):
    honest = ranking_crowd(10, raters, noise=0.7, seed=seed).log
    *rest, worst = scored(honest, "borda").items["item"]
    log = plus(honest, [[worst, *rest]] * 8)
    scores = scored(log, "thurstone")
    case = scores.cases.row(0, named=True)
    assert case["accounts"] == [f"fake{k}" for k in range(8)] and worst in case["items"]
    fakes = scores.raters.filter(scores.raters["rater"].str.starts_with("fake"))
    assert fakes["flags"].str.contains("coordinated").all() and fakes["reputation"].max() < 0.25
    assert moved(honest, log, worst) < 0.5
    most = scores.items.filter(item=case["items"][0]).row(0, named=True)
    assert max(most["high"] - most["score"], most["score"] - most["low"]) >= case["effect"] - 1e-9


def test_copies_of_a_slightly_rigged_list_move_it_no_further_than_borda():
    shares = []
    for seed in range(5):
        honest = ranking_crowd(25, 40, seed=seed).log
        order = scored(honest, "borda").items["item"].to_list()
        shares.append(moved(honest, plus(honest, [[order[3], *order[:3], *order[4:]]] * 8), order[3]))
    assert np.mean(shares) < 1.1


def test_a_burst_of_votes_for_one_item_is_held_back():
    crowd, random = ranking_crowd(20, 200, lists=1000, length=2), np.random.default_rng(0)
    honest = crowd.log.with_time(np.sort(random.uniform(0, 100 * DAY, 1000)))
    worst, *others = sorted(crowd.truth, key=crowd.truth.get)
    log = plus(honest, [[worst, each] for each in others * 3], np.linspace(0, 3600, 57) + 101 * DAY)
    case = scored(log, "thurstone").cases.row(0, named=True)
    assert (case["kind"], case["items"], case["raters"]) == ("burst", [worst], 57)
    assert moved(honest, log, worst) < 0.2


@pytest.mark.parametrize("method", ["thurstone", "weighted_borda"])
def test_a_rater_who_shuffles_is_flagged(method):
    crowd, random = ranking_crowd(30, 40, noise=0.4), np.random.default_rng(0)
    shuffles = [random.permutation(list(crowd.truth)).tolist() for _ in range(5)]
    flags = column(scored(plus(crowd.log, shuffles), method).raters, "flags")
    assert [flags[f"fake{k}"] for k in range(5)].count("random") >= 4
    assert sum(bool(flags[f"r{k + 1}"]) for k in np.flatnonzero(crowd.noise < 1.5)) == 0


@pytest.mark.parametrize(
    "shape",
    [
        {"items": 5, "raters": 500},
        {"items": 6, "raters": 200, "noise": 0.5},
        {"items": 8, "raters": 300, "length": 1, "top": True},
        {"items": 12, "raters": 1000, "length": 3, "top": True},
        {"items": 40, "raters": 100, "lists": 3000, "length": 2},
    ],
)
def test_honest_voters_who_coincide_are_not_called_coordinated(shape):
    for seed in range(3):
        assert scored(ranking_crowd(**shape, seed=seed).log, "thurstone").raters["group"].is_null().all()
