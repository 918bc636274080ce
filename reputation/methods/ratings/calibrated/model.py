"""Fit the model to independent raters, and blend it with an average of those who pay attention."""

from dataclasses import dataclass

import numpy as np

from reputation.arrays import Floats
from reputation.methods.ratings.calibrated.average import bayesian_average
from reputation.methods.ratings.calibrated.classes import classes_for
from reputation.methods.ratings.calibrated.habits import habit_evidence
from reputation.methods.ratings.calibrated.propagation import propagate
from reputation.methods.ratings.calibrated.raters import Traits, judge_raters
from reputation.methods.ratings.calibrated.scores import average_scores, model_scores, model_share
from reputation.methods.ratings.calibrated.votes import Votes

LEAST_WEIGHT = 1e-4
"""So that an item rated only by spammers still has an average."""


@dataclass(frozen=True)
class Model:
    """In shares of the scale's width."""

    scores: Floats
    """Rows of scores, low ends and high ends."""
    traits: Traits
    trust: Floats
    """Per rater: the weight of one of their ratings, about 1 for most."""


def fit_model(votes: Votes, say: Floats, step: float, suspicion: float) -> Model:
    """`say` is how much each rater counts for, up to 1.

    The model would take raters who share an error for precise, so a `suspicion` of that favours the average.
    """
    classes, vote_say = classes_for(step), say.astype(np.float32).repeat(votes.per_rater)
    plain = bayesian_average(votes, vote_say)
    habits = habit_evidence(votes, vote_say, step, plain.strength)
    beliefs, population = propagate(votes, say, classes, habits, plain)
    traits, audience = judge_raters(votes, say, beliefs, population, classes)

    heed = say * (traits.attention + LEAST_WEIGHT)
    weight = heed.astype(np.float32).repeat(votes.per_rater)
    average = bayesian_average(votes, weight)
    share = (1 - suspicion) * model_share(votes, weight, average, beliefs, population, audience, classes)
    scores = share * model_scores(beliefs, population, audience, classes) + (1 - share) * average_scores(
        average
    )
    return Model(scores, traits, share * say * traits.precision + (1 - share) * heed)
