"""What a method says of the votes that are still to come, so that its scores can follow them."""

from typing import Protocol

from reputation.kernels.arrays import Floats, Singles


class Response(Protocol):
    """All in levels. A vote's weight is its `influence`."""

    level: Singles
    """Per vote, as the method read it."""
    rater_bias: Floats
    newcomer_bias: float
    noise: float
    """The variance of one vote about its item."""

    def scores(self, weight: Floats, level: Floats) -> Floats:
        """Rows of scores, low ends and high ends, for unbiased votes of this total weight and mean."""

    def bias(self) -> Singles:
        """Per vote: what was taken off its level."""

    def prior(self) -> Singles | float:
        """Per vote: the factor of its weight that does not depend on who cast it."""
