"""How the calibrated score follows further votes: as the crowd's reading does."""

import numpy as np

from reputation.kernels.arrays import Floats, Singles
from reputation.methods.ratings.calibrated.model import Model
from reputation.methods.votes import Poll
from reputation.methods.weights import product


class CrowdResponse:
    """A `Response`. It keeps only what it needs of the model, which is large."""

    def __init__(self, model: Model, poll: Poll, *priors: Singles | None) -> None:
        self._board, self._shrinkage = model.crowd.board, model.shrinkage
        self._bias, self._vote, self._priors = model.crowd.cavities.bias, poll.vote, priors
        self.level, self.rater_bias, self.noise = poll.level, model.crowd.bias, 1 / self._board.precision
        self.newcomer_bias = self._board.biases.mean - self._board.mean_bias

    def scores(self, weight: Floats, level: Floats) -> Floats:
        beliefs = self._board.precision * np.column_stack([weight, weight * level])
        return self._shrinkage.scores(beliefs, self._shrinkage.odd(beliefs))

    def bias(self) -> Singles:
        return self._bias.take(self._vote) - np.float32(self._board.mean_bias)

    def prior(self) -> Singles | float:
        return 1.0 if (prior := product(*self._priors)) is None else prior.take(self._vote)
