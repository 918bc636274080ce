"""The arithmetic average (Medo and Wakeling 2010, equation 1)."""

from reputation.methods.fit import Fit
from reputation.model.definition import Definition
from reputation.model.snapshot import Ratings


def fit(ratings: Ratings, definition: Definition) -> Fit:
    return Fit(ratings.item_mean)
