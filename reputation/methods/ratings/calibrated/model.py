"""The model of independent raters, step by step. docs/calibrated.md gives the reasons."""

from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Mask, Singles
from reputation.methods.constants import LAPSE_WEIGHT, MOST_FORGIVEN, ODD_RATINGS
from reputation.methods.ratings.calibrated.attention import judge_attention
from reputation.methods.ratings.calibrated.blend import skill_share
from reputation.methods.ratings.calibrated.crowd import Crowd
from reputation.methods.ratings.calibrated.lapses import find_lapses
from reputation.methods.ratings.calibrated.population import PRECISION, PULL
from reputation.methods.ratings.calibrated.shrinkage import Shrinkage
from reputation.methods.ratings.calibrated.skill import Skill
from reputation.methods.votes import Votes, per_item, per_rater
from reputation.methods.weights import heaviest, product, typical


class Prior(NamedTuple):
    """What is settled before the model is fitted. None stands for all 1."""

    trusted: Mask
    """Per rater. They are never doubted."""
    weight: Singles | None = None
    """Per vote: what its given weight, its age and its rater's credence leave of it."""
    recency: Singles | None = None
    """The part of that which is due to age."""
    complete: Singles | None = None
    """Its precision, for the criteria that it was cast on."""


class Model:
    """In levels. `unheld` is the share of each vote that no case holds back."""

    def __init__(self, votes: Votes, unheld: Singles, prior: Prior) -> None:
        full, count, trusted = product(prior.weight, prior.complete), votes.experience, prior.trusted
        self.full = np.broadcast_to(np.float32(1), unheld.shape) if full is None else full
        """Each vote's weight, were nothing held against it."""
        self._votes, self._kept = votes, unheld * self.full
        self.worth, typical_weight, recency = _worth(votes, prior)
        """Per item: what its votes' weights are divided by for the fit, and its belief then multiplied by."""
        kept = (
            self._kept
            if prior.weight is None
            else self._kept / self.worth.astype(np.float32).take(votes.item)
        )
        self.crowd = crowd = Crowd(votes, kept, typical_weight)
        for _ in range(2):  # Once the inattentive are out, the items stand out, and so do the rest of them.
            self.attention = judge_attention(votes, crowd, recency, trusted)
            attentive = self.attention.attentive.astype(np.float32).repeat(count)
            crowd.refit(kept * attentive)
        lapse = find_lapses(votes, crowd, kept * attentive)
        if trusted.any():
            lapse[trusted.repeat(count)] = 0
        self._in_crowd = _forgiven(votes, kept, attentive * (1 - np.float32(1 - LAPSE_WEIGHT) * lapse))
        self._in_skill = attentive * (1 - lapse).clip(1e-4)
        crowd.refit(kept * self._in_crowd)
        self.skill = Skill(votes, crowd, kept * self._in_skill)
        self.share = skill_share(votes, kept * self._in_skill, crowd, self.skill, unheld)
        """Of the score that comes from the skilled reading."""
        self._excess = excess = crowd.excess_allowance(kept * self._in_crowd)
        fitted = [_lowered(items, excess) for items in (crowd.items, self.skill.items)]
        self._items = [items * self.worth[:, None] for items in fitted]
        self.shrinkage = Shrinkage(fitted[0], crowd.board.qualities)

    def scores(self) -> Floats:
        """Rows of scores, low ends and high ends."""
        return self._blend(*self._items)

    def scores_with(self, vote: Ints, place: Ints, item: Ints) -> Floats:
        """The same for some items, if some votes counted in full. Each vote is on `item[place]`."""
        crowd, skill = (items[item] for items in self._items)
        full, kept = self.full[vote, None], self._kept[vote, None]
        np.add.at(crowd, place, (full - kept * self._in_crowd[vote, None]) * self.crowd.beliefs(vote))
        np.add.at(skill, place, (full - kept * self._in_skill[vote, None]) * self.skill.beliefs(vote))
        return self._blend(crowd, skill)

    def scores_without(self, vote: Ints) -> Floats:
        """The same for all items, if some votes that count in full were left out."""
        item, (crowd, skill) = self._votes.item[vote], (items.copy() for items in self._items)
        for items, beliefs in (crowd, self.crowd.beliefs(vote)), (skill, self.skill.beliefs(vote)):
            np.subtract.at(items, item, self.full[vote, None] * _lowered(beliefs, self._excess[item]))
            items[items[:, PRECISION] < 0] = 0
        return self._blend(crowd, skill)

    def influence(self) -> Singles:
        """Each vote's weight in its item's score, about 1 for most."""
        skilled = self._in_skill * self.skill.precision
        blended: Singles = self._in_crowd + np.float32(self.share) * (skilled - self._in_crowd)
        return self._kept * blended

    def reputation(self, credence: Singles | None) -> Floats:
        """A half for a rater whose votes tell as much as the average one, and 0 if they tell nothing."""
        told = self._in_skill * self.skill.precision
        worth = per_rater(self._votes, told if credence is None else told * credence)
        return worth / (worth + 1)

    def _blend(self, crowd: Floats, skill: Floats) -> Floats:
        odd = self.shrinkage.odd(crowd)
        return (1 - self.share) * self.shrinkage.scores(crowd, odd) + self.share * self.skill.scores(
            skill, odd
        )


def _worth(votes: Votes, prior: Prior) -> tuple[Floats, Floats | None, Singles | None]:
    """What is learned of the board and its raters must neither fade away nor rest on a few heavy votes.

    So in the fit each item's latest vote is new, and its typical one weighs at most 1. Returns the factor
    that this takes, each item's typical weight after it, and each vote's recency beside its item's latest.
    """
    if prior.weight is None:
        return np.ones(votes.n_items), None, None
    usual = typical(votes.item, prior.weight)
    if prior.recency is None:
        return usual.clip(1), usual.clip(max=1), None
    latest = heaviest(votes.item, prior.recency)
    worth = np.maximum(usual, latest)
    return worth, usual / worth, prior.recency / latest.take(votes.item)


def _lowered(items: Floats, by: Floats) -> Floats:
    return np.column_stack([items[:, PRECISION], items[:, PULL] - by * items[:, PRECISION]])


def _forgiven(votes: Votes, kept: Singles, weight: Singles) -> Singles:
    """Every honest crowd has a few odd votes. Without them, a popular item would never near its mean."""
    doubted = 1 - weight
    allowed = ODD_RATINGS * per_item(votes, kept) / (per_item(votes, kept * doubted) + 1e-9)
    return weight + doubted * allowed.clip(max=MOST_FORGIVEN).astype(np.float32).take(votes.item)
