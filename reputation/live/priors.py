"""What a fresh rating counts for by its given weight and its age, in the units of the last pass.

Age counts from the latest time that the pass saw, so a later rating weighs more than 1. The board's sums are
faded by as much when they are read, which spares going back to the older votes.
"""

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Mask, Records
from reputation.live.rows import MOST_HALVINGS, Source
from reputation.methods.constants import LEAST_WEIGHT
from reputation.methods.weights import Weights
from reputation.model.snapshot import UNDATED, Ratings


def set_units(board: Records, ratings: Ratings, prior: Weights) -> None:
    """From a pass's ratings, and what it made of them."""
    heaviest = ratings.weight.argmax() if "weight" in ratings.columns else 0
    board["unit"] = ratings.weight[heaviest] / (1 if prior.given is None else prior.given[heaviest])
    if prior.recency is not None:
        board["dated"], board["since"] = True, ratings.time.max()


def weigh(boards: Records, on: Ints, counts: Mask, time: Floats, given: Floats | float) -> Floats:
    """For ratings on these boards, whose clocks each moves on if it `counts`."""
    half_life, unit = boards["half_life"][on], boards["unit"][on]
    dated = (half_life > 0) & (time > UNDATED) & np.isfinite(time) & counts
    first = dated & ~boards["dated"][on]
    boards["dated"][on[first]], boards["since"][on[first]] = True, time[first]
    ageing, doublings = (half_life > 0) & boards["dated"][on], np.zeros(len(on))
    doublings[ageing] = ((time - boards["since"][on])[ageing] / half_life[ageing]).clip(max=MOST_HALVINGS)
    np.maximum.at(boards["halvings"], on[dated], doublings[dated])
    weight = (given / np.where(unit > 0, unit, 1) * np.exp2(doublings)).clip(
        LEAST_WEIGHT, 2.0**MOST_HALVINGS / LEAST_WEIGHT
    )
    return np.where(np.isin(boards["source"][on], [Source.AVERAGE, Source.PASS]), weight, 1)
