"""The compiled sweep, against the definitions written out."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reputation.events.types import Ranking
from reputation.model.definition import Definition
from reputation.model.ranking_log import RankingLog
from reputation.model.scale import Scale
from reputation.scoring.explanation.evidence import WITNESSES
from reputation.scoring.explanation.gather import gather_evidence, judgements_of
from reputation.scoring.passes import run_pass
from reputation.simulation.crowds import long_tailed_crowd
from tests.support.scoreboards import snapshot_of


@given(st.integers(0, 10**6), st.integers(1, 300), st.booleans())
def test_evidence_is_what_the_ratings_say(seed, size, many_ties):
    definition, random = Definition(Scale(1, 5, 1), method="mean"), np.random.default_rng(seed)
    ratings, _, _ = snapshot_of(long_tailed_crowd(size, 60, 12, seed=seed).log, definition)
    influence = random.integers(1, 4, size).astype(float) if many_ties else random.exponential(size=size)
    verdict = run_pass(ratings, definition, ["mean"])
    verdict.fits["mean"] = replace(verdict.fits["mean"], influence=influence)
    evidence = gather_evidence(ratings, judgements_of(ratings), verdict)
    for item, record in enumerate(evidence.items):
        own = ratings.item == item
        value, weight, raters = ratings.value[own], influence[own] / influence[own].mean(), ratings.rater[own]
        assert 4 * record["trust"] == pytest.approx(
            np.average(value, weights=weight) - value.mean(), abs=1e-5
        )
        assert record["discounted"] == np.sum(weight < 0.5 - 1e-9)

        bars = evidence.bars[record["first_bar"] :][: record["bars"]]
        assert (bars["place"] + 1).repeat(bars["count"]).tolist() == sorted(value)
        assert bars["weight"] == pytest.approx(
            [weight[value == each + 1].sum() for each in bars["place"]], 1e-4
        )

        witnesses = evidence.witnesses[record["first_witness"] :][: min(len(value), WITNESSES)]
        heaviest = sorted(weight, reverse=True)
        del heaviest[WITNESSES // 2 : max(len(value), WITNESSES) - WITNESSES // 2]
        assert witnesses["weight"] == pytest.approx(heaviest, 1e-5)
        assert len(set(witnesses["rater"])) == len(witnesses)
        for rater, level, share in witnesses.tolist():
            assert (1 + 4 * level, share) == pytest.approx(
                (*value[raters == rater], *weight[raters == rater])
            )


@pytest.mark.parametrize("applied", [0, 0.4, 1])
def test_leanings_are_credited_only_as_far_as_the_method_took_them_out(applied):
    definition = Definition(Scale(1, 5, 1))
    ratings, _, _ = snapshot_of(long_tailed_crowd(300, 60, 30).log, definition)
    verdict, bias = run_pass(ratings, definition, ["mean"]), np.random.default_rng(0).normal(size=60)
    leaning = np.bincount(ratings.item, bias[ratings.rater]) / ratings.item_count - bias[ratings.rater].mean()
    verdict.fits["mean"].bias, verdict.items["score"] = bias, ratings.item_mean - applied * leaning
    evidence = gather_evidence(ratings, judgements_of(ratings), verdict)
    assert 4 * evidence.items["leaning"] == pytest.approx(-applied * leaning, abs=1e-4)


def test_a_place_in_a_ranking_is_the_share_of_items_beaten():
    events = [
        Ranking("ann", ["a", ["b", "c"], "d", "e"]),
        Ranking("bo", ["b", "a"], unlisted="below"),
        Ranking("cy", ["e"]),
    ]
    rankings, _, _ = snapshot_of(RankingLog.of("jury", events), Definition())
    assert judgements_of(rankings).level.tolist() == [1, 0.625, 0.625, 0.25, 0, 1, 0.75, 0.5]
