"""What `explain` needs of an item whose votes have changed since the pass."""

from typing import Any

import numpy as np

from reputation.engine import Engine
from reputation.engine.lists import Lists, members
from reputation.kernels.arrays import Ints, Records
from reputation.kernels.compiled import in_place, inlined
from reputation.live.estimate import kept
from reputation.live.scores import LiveScores
from reputation.live.sums import unbiased
from reputation.model.scale import Scale
from reputation.scoring.explanation.evidence import BAR, DISCOUNTED_BELOW, bar_count

_SUMS = [("level", "<f8"), ("trust", "<f8"), ("leaning", "<f8"), ("worth", "<f8"), ("discounted", "<u4")]
"""As in the pass's evidence."""


def live_evidence(engine: Engine, live: LiveScores, scale: Scale, items: Ints) -> tuple[Records, Records]:
    """For some items of a board without criteria: their sums, and a row of bars each, empty ones too."""
    places, stepped = bar_count(scale)
    sums, bars = np.zeros(len(items), _SUMS), np.zeros((len(items), places), BAR)
    bars["place"] = np.arange(places)
    tables = engine.ratings.by_item, engine.items.rows, live.votes, live.items, live.boards
    _sweep(items.astype(np.int64), *tables, stepped, sums, bars)
    return sums, bars


@in_place
def _sweep(
    rows: Ints, by_item: Lists, engine_items: Records, votes: Records, items: Records, boards: Records,
    stepped: bool, sums: Records, bars: Records,
) -> None:  # fmt: skip
    places = bars.shape[1]
    span, shift = (places - 1, 0.5) if stepped else (places, 1e-6)
    for place, row in enumerate(rows):
        own, count, total = sums[place], engine_items[row].count, 0.0
        board = boards[engine_items[row].board]
        fresh, fade = kept(items[row], board), 0.5**board.halvings
        for each in members(by_item, row):
            total += _weight(votes[each], fresh)
        for each in members(by_item, row):
            vote = votes[each]
            if vote.prior:
                share = count * _weight(vote, fresh) / total
                own.level += vote.level / count
                own.trust += (share - 1) * vote.level / count
                own.leaning += share * (unbiased(vote) - vote.level) / count
                own.worth += fade * vote.prior
                own.discounted += share < DISCOUNTED_BELOW
                bar = bars[place, min(int(vote.level * span + shift), places - 1)]
                bar.count += 1
                bar.weight += share


@inlined
def _weight(vote: Any, fresh: float) -> float:
    """If all of an item's votes weigh nothing, they weigh alike."""
    weight: float = np.float64(vote.prior) * vote.trust * (fresh if vote.fresh else 1.0)
    return max(weight, 1e-30) if vote.prior else 0.0
