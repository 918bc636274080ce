"""De Kerchove and Van Dooren: a rater weighs `c - variance` (Medo and Wakeling 2010, equation 10)."""

from reputation.kernels.arrays import Floats
from reputation.methods.fit import Fit
from reputation.methods.ratings.filtering import filter_iteratively
from reputation.model.definition import Definition
from reputation.model.snapshot import Ratings

HEADROOM = 1.05
"""As printed, `c` is the largest variance, which leaves the worst rater's items with no weight at all."""


def fit(ratings: Ratings, definition: Definition) -> Fit:
    def weigh(variance: Floats, least: float) -> Floats:
        largest = float(variance.max())
        return (largest if definition.paper else HEADROOM * max(largest, least)) - variance

    return filter_iteratively(ratings, definition.paper, weigh)
