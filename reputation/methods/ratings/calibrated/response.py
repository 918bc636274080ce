"""How the calibrated score follows further votes: as the crowd's reading does."""

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Singles
from reputation.methods.ratings.calibrated.model import Model


class CrowdResponse:
    """A `Response`. It keeps only what it needs of the model, which is large."""

    def __init__(self, model: Model, vote: Ints) -> None:
        self._board, self._shrinkage = model.crowd.board, model.shrinkage
        self._bias, self._vote = model.crowd.cavities.bias, vote
        self.newcomer_bias = self._board.biases.mean - self._board.mean_bias
        self.noise = 1 / self._board.precision

    def scores(self, weight: Floats, level: Floats) -> Floats:
        beliefs = self._board.precision * np.column_stack([weight, weight * level])
        return self._shrinkage.scores(beliefs, self._shrinkage.odd(beliefs))

    def bias(self) -> Singles:
        return self._bias.take(self._vote) - np.float32(self._board.mean_bias)
