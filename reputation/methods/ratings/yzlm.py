"""Yu, Zhang, Laureti and Moret: a rater weighs `variance ** -beta` (Medo and Wakeling 2010, equation 7)."""

import numpy as np

from reputation.kernels.arrays import Floats
from reputation.methods.fit import Fit
from reputation.methods.ratings.filtering import filter_iteratively
from reputation.model.definition import Definition
from reputation.model.snapshot import Ratings


def fit(ratings: Ratings, definition: Definition) -> Fit:
    def weigh(variance: Floats, least: float) -> Floats:
        return np.maximum(variance, least) ** -definition.beta

    return filter_iteratively(ratings, definition.paper, weigh)
