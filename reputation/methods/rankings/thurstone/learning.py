"""What a component's pairs say of the board itself: its draws, its raters, and how its items are matched."""

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Records
from reputation.methods.rankings.agreement import ONE_IN_A_HUNDRED
from reputation.methods.rankings.components import Grouping
from reputation.methods.rankings.thurstone.layout import Layout

USUAL_MARGIN = 0.5
"""In standard deviations of a rater's error about a gap. Equal items then draw 38% of the time. The prior
of the margin's logarithm is normal about this, with a variance of 1."""
ALIKE = 30.0
"""The shape of the gamma prior on precision for raters who seem alike. Their noises then vary by a tenth."""


def first_margin(layout: Layout) -> Floats:
    """A guess from the share of draws. A component with none has no margin."""
    pairs, raters = layout.pairs, layout.raters
    draws = raters.total(np.bincount(pairs.rater, pairs.drawn, len(raters.component)))
    # Between equal items, a small margin m gives a share of m √(2 / π).
    margin: Floats = np.sqrt(np.pi / 2) * draws / (raters.total(layout.pair_count) + 1)
    return margin


def margin_step(judges: Records, raters: Grouping, margin: Floats) -> Floats:
    """Newton's step for the logarithm of each margin."""
    pull = np.log(USUAL_MARGIN / np.where(margin > 0, margin, USUAL_MARGIN))
    return ((raters.total(judges["widen"]) + pull) / (raters.total(judges["stiffness"]) + 1)).clip(-1, 1)


def precision_shape(judges: Records, raters: Grouping, pair_count: Ints) -> Floats:
    """From 1, which is the printed model, to `ALIKE`.

    A pair says little, so noises fitted to a few are mostly luck, and weighting by them loses accuracy.
    Raters differ as far as one of a rater's pairs predicts how surprising their others are. That gives the
    variance of log noise by the method of moments, and only what is beyond chance counts.
    """
    slope, squares = (judges["up"] - judges["down"]) / 2, judges["squares"]
    common = raters.total(slope) / raters.total(squares).clip(1e-12)
    products = (slope - squares * common[raters.component]) ** 2 - squares
    several = pair_count > 1
    information = raters.total(squares**2 * (1 - 1 / pair_count.clip(1))).clip(1e-12)
    variance = raters.total(products * several) / information - ONE_IN_A_HUNDRED * np.sqrt(2 / information)
    shape: Floats = 1 / variance.clip(1 / ALIKE, 1)
    return shape


def expected_from_opponents(position: Floats, opponents: Floats, items: Grouping, spread: Floats) -> Floats:
    """Where each item would be expected from the mean position of its `opponents` alone.

    Ladders, leagues and adaptive judging match like with like, so that every item wins about half of its
    pairs. A prior about the mean of all would flatten their order. Under random matching the slope is 0.
    """
    opponents = items.centred(opponents)
    slope = items.total(opponents * position) / (items.total(opponents**2) + spread)
    expected: Floats = slope.clip(0, 1)[items.component] * opponents
    return expected
