from itertools import permutations
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from hypothesis import given

import reputation
from reputation.evaluation.charts import as_svg
from reputation.evaluation.rankings import figures
from reputation.evaluation.rankings.claims import check_claims
from reputation.evaluation.rankings.distances import by_chance, plane, rank_frequencies, share_wrong, votes
from reputation.evaluation.rankings.tasks import make_tasks, summarise, with_truth
from reputation.files import Truth
from reputation.sampling.loading import load_rankings
from reputation.simulation.rankings import ranking_crowd
from reputation.simulation.tables import log_table, truth_table
from tests.reputation.ranking_boards import boards, log_of

ABCD = {"default": Truth({"a": 4, "b": 3, "c": 2, "d": 1})}


def test_chance_is_the_distribution_over_every_order():
    orders = np.array(list(permutations(range(5))), float)
    distance = np.rint(10 * share_wrong(votes(orders), votes(orders[0]))).astype(int)
    assert np.bincount(distance) / len(orders) == pytest.approx(by_chance(5))


def test_distances_count_ties_as_a_half_and_scale_subsets_up():
    log = log_of("abcd", "abcd", "bacd", "dcba", ["a", ["b", "c"], "d"], "acb", "a")
    [task], _ = make_tasks([log], ABCD)
    assert task.people.tolist() == pytest.approx([0, 0, 1, 6, 0.5, 2, np.nan], nan_ok=True)
    row = summarise([task]).row(0, named=True)
    assert (row["thurstone"], row["thurstone_beats"], row["thurstone_loses"]) == (0, 4 / 6, 0)


def test_a_top_list_is_judged_on_its_unlisted_items_too():
    [task], _ = make_tasks([log_of("abcd", "b", unlisted="below")], ABCD)
    assert task.people.tolist() == [0, 1 + 3 / 2]


@given(boards())
def test_each_items_rank_frequencies_sum_to_one(log):
    shares = rank_frequencies(load_rankings(log)[0])
    assert shares.min() >= 0 and shares.sum(axis=1) == pytest.approx(1)


def test_the_map_keeps_distances_that_fit_in_a_plane():
    points = plane(votes(np.array([[4.0, 3, 2, 1], [3, 4, 2, 1], [1, 2, 3, 4]])))
    assert np.linalg.norm(points - points[0], axis=1) == pytest.approx([0, 1, 6], abs=1e-6)


def test_the_claims_hold_for_the_models_own_crowds_and_fail_against_a_false_truth():
    crowds = [ranking_crowd(25, 30, seed=seed, board=str(seed)) for seed in range(6)]
    held = []
    for sign in (1, -1):
        truths = {c.log.board: Truth({item: sign * value for item, value in c.truth.items()}) for c in crowds}
        tasks, _ = make_tasks([crowd.log for crowd in crowds], truths)
        held.append(check_claims(summarise(tasks))["held"].gather([0, 1, 2, 4, 5]).to_list())
    assert held == [[True] * 5, [False] * 5]


def test_boards_that_cannot_be_analysed_are_left_out_with_the_reason():
    assert make_tasks([log_of(range(101))], {})[1][0].startswith("left out default: these analyses take 100")
    tasks, _ = make_tasks([log_of("xy")], ABCD)
    assert len(tasks) == 1 and with_truth(tasks) == []


def test_odd_names_stay_text_in_the_smallest_figures():
    names = ["$\\frac{$", "<b>\x01"]
    [task], _ = make_tasks([log_of(names)], {"default": Truth(dict(zip(names, [1, 0], strict=True)))})
    drawn = [
        figures.ranks_and_positions(task, as_svg),
        figures.people_and_methods([task], as_svg),
        figures.beats_and_loses(summarise([task]), as_svg),
        figures.map_of_raters(task, as_svg),
    ]
    texts = [set(ElementTree.fromstring(svg).itertext()) for svg in drawn]
    assert {"$\\frac{$", "<b> "} <= texts[0]


@pytest.mark.parametrize("has_truth", [True, False])
def test_the_report_has_the_papers_figures(tmp_path, has_truth):
    crowd = ranking_crowd(6, 20)
    truth = truth_table(crowd.truth, "default") if has_truth else None
    reputation.replay(log_table(crowd.log), truth=truth).write_report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "What the model infers" in page and "Map of the raters" in page
    assert ("How many people each method beats" in page) == has_truth


def test_the_posterior_of_a_table_from_python():
    table = pl.DataFrame({"rater": np.arange(20) // 2, "item": [7, 8] * 10, "rank": [1, 2] * 9 + [2, 1]})
    assert reputation.posterior(table, seed=1).beats(7, "8") > 0.9
