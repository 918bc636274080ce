import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import chisquare

from reputation.errors import InputError
from reputation.methods.rankings.components import components
from reputation.model.snapshot import Rankings
from reputation.sampling.chain import Chain, index_lists
from reputation.sampling.diagnostics import diagnose
from reputation.sampling.posterior import Posterior
from reputation.sampling.sampler import Settings
from reputation.simulation.crowds import paper_crowd
from reputation.simulation.rankings import ranking_crowd
from tests.reputation.ranking_boards import column, log_of, scored

WHOLE, TOP_TWO, TIED = [0, 1, 2, 3, 4], [0, 1, 2, 2, 2], [0, 0, 1, 1, 2]
DESIGNS = {
    "complete": [(rater, range(5), WHOLE) for rater in range(3)],
    "ties and top-k": [
        (0, range(5), TOP_TWO),
        (1, range(5), TIED),
        (2, range(5), WHOLE),
        (0, range(5), TIED),
    ],
    "subsets in two groups": [(k % 3, [0, 1, 2], [0, 1, 2]) for k in range(4)] + [(0, [3, 4], [0, 1])] * 2,
}
"""Each list's rater, items and ranks."""


def from_the_prior(design, random):
    position, precision = random.normal(size=5), random.exponential(size=3) / random.exponential()
    item = []
    for rater, seen, _ in design:
        impression = position[seen] + random.normal(size=len(seen)) / np.sqrt(precision[rater])
        item += np.array(seen)[np.argsort(-impression)].tolist()
    raters, _, ranks = zip(*design, strict=True)
    start, below = np.cumsum([0, *map(len, ranks)]), np.zeros(len(design), bool)
    lists = np.array(raters), below, np.zeros(len(design)), start, np.array(item), np.concatenate(ranks)
    return Rankings(np.arange(3), np.arange(5), *lists), position, precision


@pytest.mark.parametrize("design", DESIGNS)
def test_the_sampler_is_calibrated(design):
    """A truth drawn from the prior is equally likely to take any rank among the draws (Talts et al. 2018)."""

    def quantities(position, precision):
        gap, clarity = position[..., 0] - position[..., 1], precision[..., 0] * position.var(axis=-1)
        ratio = precision[..., 1] / precision[..., 2]
        return np.stack([position[..., 4], abs(gap), gap, clarity, ratio, precision[..., 1]], axis=-1)

    random, ranks = np.random.default_rng(0), []
    for _ in range(2000):
        rankings, *truth = from_the_prior(DESIGNS[design], random)
        draws = np.empty((12, 5), np.float32), np.empty((12, 3), np.float32)
        Chain(index_lists(rankings, components(rankings)), 3, random).run(*draws, 60)
        ranks.append((quantities(*draws)[3:] < quantities(*truth)).sum(axis=0))
    assert min(chisquare(np.bincount(each, minlength=10)).pvalue for each in np.transpose(ranks)) > 0.001


@pytest.mark.parametrize(
    "shape",
    [
        {"items": 10, "raters": 78},
        {"items": 44, "raters": 26},
        {"items": 30, "raters": 20, "lists": 200, "length": (2, 6)},
        {"items": 15, "raters": 40, "length": 6, "top": True},
        {"items": 20, "raters": 40, "ties": 0.6},
    ],
)
def test_the_fast_pass_agrees_with_the_sampler(shape):
    log = ranking_crowd(**shape).log
    full, fast = Posterior.of([log], Settings()), scored(log, "thurstone", paper=True)
    assert full.converged
    for name, tolerance in {"score": 0.15, "low": 0.2, "high": 0.2}.items():
        assert column(fast.items, name) == pytest.approx(column(full.items, name), abs=tolerance)
    assert column(fast.raters, "reputation") == pytest.approx(column(full.raters, "reputation"), abs=0.1)


def test_the_tables_agree_with_each_other():
    posterior = Posterior.of([ranking_crowd(6, 8, noise=2).log], Settings())
    for by in ("item", "rank"):
        assert posterior.ranks.select(by, "chance").group_by(by).sum()["chance"].to_list() == pytest.approx(
            [1] * 6
        )
    assert len(posterior.pairs) == 15
    for _, item, other, chance in posterior.pairs.iter_rows():
        assert chance == posterior.beats(item, other) == pytest.approx(1 - posterior.beats(other, item))
    for item in posterior.items.iter_rows(named=True):
        chances = posterior.ranks.filter(item=item["item"])
        within = chances.filter(chances["rank"].is_between(item["best_rank"], item["worst_rank"]))
        assert (
            within["chance"].sum() >= 0.9 and chances.filter(rank=1)["chance"].sum() == item["chance_first"]
        )
    raters = posterior.raters
    assert ((raters["low"] < raters["reputation"]) & (raters["reputation"] < raters["high"])).all()


def test_a_seed_fixes_the_result():
    first, again, other = (Posterior.of([log_of("abc", "acb")], Settings(seed=seed)) for seed in (1, 1, 2))
    assert first.items.equals(again.items) and not first.items.equals(other.items)


def test_two_camps_do_not_converge_and_are_named():
    posterior = Posterior.of([log_of(*["abcdefgh", "hgfedcba"] * 20)], Settings(chains=8, most_sweeps=2000))
    assert not posterior.converged
    assert posterior.notes[0].startswith("NOT CONVERGED") and "two answers" in posterior.notes[1]


def test_unconnected_groups_stay_uncertain_of_each_other():
    posterior = Posterior.of([log_of(*["ab", "xy"] * 10, "ba", "yx")], Settings())
    assert posterior.beats("a", "b") > 0.97 and 0.4 < posterior.beats("a", "x") < 0.6
    assert "2 groups" in posterior.notes[1]


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (log_of([["a", "b"]], "c"), "nothing to sample"),
        (log_of(range(2001)), "2,000 items"),
        (log_of(*[[k] for k in range(1500)], unlisted="below"), "places"),
        (paper_crowd(ratings=4, raters=2, items=2).log, "holds ratings"),
    ],
)
def test_what_cannot_be_sampled_is_refused(log, message):
    with pytest.raises(InputError, match=message):
        Posterior.of([log], Settings())


def test_diagnostics_match_theory_and_see_chains_that_differ():
    draws = lfilter([1], [1, -0.8], np.random.default_rng(0).normal(size=(4, 20_000, 3)), axis=1)
    draws[0, :, 1] += 2
    draws[:, 10_000:, 2] += 2
    r_hat, effective = diagnose(draws)
    assert effective[0] == pytest.approx(80_000 * (1 - 0.8) / (1 + 0.8), rel=0.1)
    assert r_hat[0] < 1.002 and (r_hat[1:] > 1.1).all() and (effective[1:] < 100).all()
