"""What `explain` says, from the ratings to the words."""

from dataclasses import replace

import numpy as np
import pytest

from reputation.methods import METHODS
from reputation.model.definition import Definition
from reputation.model.knowledge import Knowledge
from reputation.model.scale import Scale
from reputation.simulation.crowds import long_tailed_crowd
from reputation.simulation.rankings import ranking_crowd
from state.scoreboard.queries import explanation
from state.scoreboard.read import read
from tests.support.scoreboards import log_of, publish

STARS = Scale(1, 5, 1)
QUALITY = {f"i{item}": 2 + item % 3 for item in range(30)}
HONEST = [(f"r{rater}", item, value) for rater in range(20) for item, value in QUALITY.items()]


@pytest.fixture
def explained(store):
    async def explain(log, definition, *items):
        await publish(store, log, definition)
        return [await read(store, log.board, lambda at, item=item: explanation(at, item)) for item in items]

    return explain


@pytest.mark.parametrize("scale", [STARS, Scale(0, 1, 1), Scale(-10, 10), Scale(0, 100, 1)], ids=str)
@pytest.mark.parametrize("method", METHODS["ratings"])
async def test_the_reasons_lead_from_the_mean_to_the_score(explained, scale, method):
    log = long_tailed_crowd(600, 80, 20, scale=scale).log
    for found in await explained(log, Definition(scale, method), *log.items):
        effects = {reason.cause: reason.effect for reason in found.reasons}
        assert found.mean + sum(effects.values()) == pytest.approx(found.item.score, abs=0.005 * scale.width)
        assert sum(bar.count for bar in found.spread) == found.item.count
        assert sum(bar.weight for bar in found.spread) == pytest.approx(found.item.count, rel=1e-4)
        if method in ("mean", "yzlm", "dkvd"):  # Weighted means, and nothing more
            assert set(effects) <= {"trust"}


async def test_spammers_are_named_and_discounted(explained):
    spam = [
        (f"spam{who}", item, 1 + 4 * (at // (who + 1) % 2))
        for who in range(2)
        for at, item in enumerate(QUALITY)
    ]
    hit = [("r1", "hit", 4), ("r2", "hit", 4), ("r3", "hit", 4), ("spam0", "hit", 1), ("spam1", "hit", 1)]
    (found,) = await explained(log_of("b", HONEST + spam + hit), Definition(STARS), "hit")
    assert (found.reasons[0].cause, found.reasons[0].effect > 0.5) == ("trust", True)
    assert "2 came from flagged raters" in found.reasons[0].text
    assert {(each.rater, each.value) for each in found.discounted} == {("spam0", 1), ("spam1", 1)}
    assert all("at random" in each.why for each in found.discounted)
    assert {each.rater for each in found.trusted} == {"r1", "r2", "r3"}


async def test_one_strangers_praise_is_thin_evidence(explained):
    crowd = long_tailed_crowd(3000, 300, 60).log
    ratings = zip(crowd.rater.tolist(), crowd.item.tolist(), crowd.value.tolist(), strict=True)
    log = log_of(
        "b", [*((f"r{rater}", f"i{item}", value) for rater, item, value in ratings), ("new", "new", 5)]
    )
    (found,) = await explained(log, Definition(STARS), "new")
    assert (found.reasons[0].cause, found.reasons[0].effect < -0.5) == ("thin_evidence", True)


async def test_a_harsh_raters_leaning_is_allowed_for(explained):
    harsh = [
        (f"harsh{who}", item, value - 1) for who in range(4) for item, value in (QUALITY | {"x": 4}).items()
    ]
    (found,) = await explained(log_of("b", HONEST + harsh), Definition(STARS), "x")
    assert (found.reasons[0].cause, "harsh" in found.reasons[0].text) == ("leaning", True)


@pytest.mark.parametrize("method", METHODS["rankings"])
async def test_on_rankings_it_tells_how_the_item_was_placed(explained, method):
    crowd = ranking_crowd(6, 40, noise=0.3)
    best, worst = (pick(crowd.truth, key=crowd.truth.get) for pick in (max, min))
    first, last = await explained(crowd.log, Definition(method=method), best, worst)
    assert first.mean > 0.75 > 0.25 > last.mean
    assert "deviations above" in first.summary and "deviations below" in last.summary


@pytest.mark.parametrize("method", METHODS["ratings"])
async def test_on_criteria_the_reasons_add_up_and_each_rater_is_one_witness(explained, method):
    put = {"lucky": ["easy"], "both": ["easy", "hard"], "all": ["easy", "hard", None]}
    ease = {"easy": 2, "hard": -1, None: 0}
    rows = [(f"r{k}", item, 2 + k % 2 + ease[c], c) for k in range(4) for item in put for c in put[item]]
    log = log_of("b", rows).with_columns(criterion=np.array([row[3] for row in rows], object))
    lucky, whole = await explained(log, Definition(STARS, method), "lucky", "all")
    for found in lucky, whole:
        assert found.mean + sum(each.effect for each in found.reasons) == pytest.approx(
            found.item.score, abs=0.02
        )
        assert sum(bar.count for bar in found.spread) == found.item.count
    witnesses = [each.rater for each in whole.trusted + whole.discounted]
    assert len(set(witnesses)) == len(witnesses) >= 3
    assert [(row.criterion, row.count, row.mean) for row in whole.item.criteria] == [
        (None, 4, 2.5),
        ("easy", 4, 4.5),
        ("hard", 4, 1.5),
    ]
    if method in ("calibrated", "yzlm", "dkvd"):
        assert (lucky.reasons[0].cause, lucky.reasons[0].effect < -1) == ("criteria", True)


@pytest.mark.parametrize("criteria", [False, True])
async def test_what_the_platform_knows_has_steps_of_its_own(explained, criteria):
    log, random = long_tailed_crowd(3000, 60, 80).log, np.random.default_rng(0)
    log = log.with_columns(weight=random.choice([0.05, 1], len(log)))
    if criteria:
        log = log.with_columns(criterion=random.choice(["a", "b"], len(log)).astype(object))
    knowledge = Knowledge(frozenset(log.raters[:3]), dict.fromkeys(log.items[:8], 1.5))
    found = await explained(replace(log, knowledge=knowledge), Definition(STARS, half_life=1e7), *log.items)
    for each in found:
        assert each.mean + sum(step.effect for step in each.reasons) == pytest.approx(
            each.item.score, abs=0.02
        )
        assert ([step.cause for step in each.reasons] == ["known"]) == (each.item.item in knowledge.known)
    assert {"weight", "age", "anchors"} <= {step.cause for each in found for step in each.reasons}
    said = str(found)
    assert all(
        words in said
        for words in ("a trusted rater", "given a weight of 0.05", "% with age", "ordinary ratings")
    )


async def test_the_steps_for_weight_and_age_are_the_changes_in_the_mean(explained):
    log = log_of("b", [*HONEST, ("r0", "hit", 1), ("r1", "hit", 3), ("r2", "hit", 5)])
    weight, time = np.ones(len(log)), np.full(len(log), 100.0)
    weight[-3], time[-2] = 0.5, 0
    (found,) = await explained(
        log.with_columns(weight=weight, time=time), Definition(STARS, half_life=100), "hit"
    )
    effects = {step.cause: step.effect for step in found.reasons}
    assert (effects["weight"], effects["age"]) == pytest.approx((8.5 / 2.5 - 3, 7 / 2 - 8.5 / 2.5), abs=0.025)
    assert "count as 2.0 ordinary ratings" in found.summary


async def test_faded_rankings_are_explained(explained):
    log = ranking_crowd().log
    log = log.with_time(np.linspace(0, 1000, len(log)))
    (found,) = await explained(log, Definition(half_life=100), log.items[0])
    assert "By age, its rankings count as" in found.summary and "with age" in found.discounted[0].why
