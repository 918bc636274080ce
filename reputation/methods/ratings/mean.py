"""The arithmetic average (Medo and Wakeling 2010, equation 1)."""

from reputation.definition import Definition
from reputation.methods.fit import Fit
from reputation.snapshot import Ratings


def fit(ratings: Ratings, definition: Definition) -> Fit:
    return Fit(ratings.item_mean)
