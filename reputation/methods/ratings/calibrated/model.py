"""Fit the model to independent raters, and blend it with an average of those who pay attention."""

from dataclasses import dataclass

import numpy as np

from reputation.arrays import Floats
from reputation.methods.ratings.calibrated import scores
from reputation.methods.ratings.calibrated.average import bayesian_average
from reputation.methods.ratings.calibrated.classes import classes_for
from reputation.methods.ratings.calibrated.habits import habit_evidence, histogram
from reputation.methods.ratings.calibrated.propagation import propagate
from reputation.methods.ratings.calibrated.raters import Traits, traits_of
from reputation.methods.ratings.calibrated.votes import Votes

LEAST_WEIGHT = 1e-4
"""So that an item rated only by spammers still has an average."""


@dataclass(frozen=True)
class Model:
    """In shares of the scale's width."""

    scores: Floats
    """Rows of scores, low ends and high ends."""
    bias: Floats
    traits: Traits
    influence: Floats
    """Per vote: its share of its item's weight."""


def fit_model(votes: Votes, say: Floats, step: float) -> Model:
    """`say` is how much each rater counts for, up to 1."""
    classes, count = classes_for(step), np.diff(votes.start)
    vote_say = say.astype(np.float32).repeat(count)
    plain, board = bayesian_average(votes, vote_say), histogram(votes, vote_say, step)
    habits = habit_evidence(votes, vote_say, board, plain.strength)
    beliefs, population = propagate(votes, say, classes, habits, plain)
    traits = traits_of(beliefs.membership, step)
    bias, _ = population.bias.updated(beliefs.bias)
    audience = scores.audience_of(beliefs, bias, say * count, classes)

    # To always give the board's usual rating is no attack, and to drop such raters would skew the rest.
    usual = (board.share / board.share.max()).take(board.bin)
    heed = (traits.attention + LEAST_WEIGHT).repeat(count) + traits.laziness.repeat(count) * usual
    weight = vote_say * heed.astype(np.float32)
    average = bayesian_average(votes, weight)
    share = scores.model_share(votes, weight, average, beliefs, population, audience, classes)
    modelled = scores.model_scores(beliefs, population, audience, classes)
    trust = (say * (traits.precision + LEAST_WEIGHT)).repeat(count)
    influence = trust * (share / np.bincount(votes.item, trust)).take(votes.item)
    influence += weight * ((1 - share) / average.weight).take(votes.item)
    return Model(
        share * modelled + (1 - share) * scores.average_scores(average),
        bias - audience.bias,
        traits,
        influence,
    )
