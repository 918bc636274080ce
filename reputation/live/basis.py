"""What a pass hands over to the live score. It is worked out from the deciding method's `Fit` alone."""

from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Records, Singles
from reputation.kernels.compiled import in_place
from reputation.live import rows
from reputation.live.criteria import CriterionBasis
from reputation.live.priors import set_units
from reputation.live.rows import KNEE, LEVELS, SCORE, VARIANCE, WEIGHTS, Source
from reputation.live.sums import unbiased
from reputation.methods.constants import BURST_WIDTHS, IMAGINED_VARIANCE
from reputation.methods.fit import Case
from reputation.methods.response import Response
from reputation.methods.statistics import Z_90
from reputation.model.scale import Scale
from reputation.model.snapshot import Ratings
from reputation.scoring.passes import Verdict

SOURCES = {"calibrated": Source.AVERAGE, "mean": Source.MEAN, "mizzaro": Source.MIZZARO}
"""The methods that have a live score, and where it comes from while a board is empty."""

_SHARE = np.linspace(0, 1 - 1e-6, WEIGHTS)
_WEIGHT, _LEVEL = (KNEE * _SHARE / (1 - _SHARE)).repeat(LEVELS), np.tile(np.linspace(0, 1, LEVELS), WEIGHTS)


class Basis(NamedTuple):
    """Records in the snapshot's order."""

    snapshot: Ratings
    board: Records
    items: Records
    raters: Records
    votes: Records
    criteria: CriterionBasis | None


def basis_of(snapshot: Ratings, verdict: Verdict) -> Basis:
    fit, scale = verdict.fits[verdict.method], snapshot.scale
    board, votes = np.zeros(1, rows.BOARD), np.zeros(len(snapshot.rater), rows.VOTE)
    items, raters = np.zeros(snapshot.n_items, rows.ITEM), np.zeros(snapshot.n_raters, rows.RATER)
    board["source"], board["votes"] = SOURCES.get(verdict.method, Source.NONE), len(votes)
    for name in ("score", "low", "high"):
        items[name] = verdict.items[name]
    if response := fit.response:
        votes["level"], votes["bias"], votes["prior"] = response.level, response.bias(), response.prior()
        raters["bias"] = response.rater_bias
    else:
        votes["level"], votes["prior"] = (snapshot.value - scale.low) / scale.width, 1
    votes["trust"] = fit.weights(snapshot.rater) / votes["prior"]
    _sum_up(snapshot.rater, snapshot.item, snapshot.rater_count, votes, raters, items, board)
    board["newcomer_trust"] = _newcomer_trust(snapshot.rater_count, raters["trust"], fit.cases or [])
    if not response:
        return Basis(snapshot, board, items, raters, votes, None)
    board["source"], board["table"] = Source.PASS, _table(response, items, scale)
    board["noise"], board["newcomer_bias"] = response.noise, response.newcomer_bias
    set_units(board, snapshot.unmerged, fit.prior)
    _mark_raided(items, fit.cases or [], snapshot.time)
    criteria = None if verdict.levelled is None else CriterionBasis.of(verdict.levelled)
    return Basis(snapshot, board, items, raters, votes, criteria)


def _table(response: Response, items: Records, scale: Scale) -> Floats:
    """The response, put through the line that best gives the items' own scores, with their usual doubt."""
    weight, level = np.append(_WEIGHT, items["weight"]), np.append(_LEVEL, items["total"] / items["weight"])
    (score, low, high), own = response.scores(weight, level), slice(len(_WEIGHT), None)
    passed, centre = (items["score"] - scale.low) / scale.width, score[own].mean()
    spread, gap = score[own] - centre, passed - score[own]
    stretch = 1 + np.sum(spread * gap) / (np.sum(spread**2) + IMAGINED_VARIANCE)
    variance = (stretch * (high - low) / (2 * Z_90)) ** 2
    further = np.sort(((items["high"] - items["low"]) / (2 * Z_90 * scale.width)) ** 2 - variance[own])
    table = np.empty((len(weight), 2))
    table[:, SCORE] = passed.mean() + stretch * (score - centre)
    table[:, VARIANCE] = variance + max(further[len(further) // 2], 0)
    return table[: own.start].reshape(WEIGHTS, LEVELS, 2)


def _newcomer_trust(count: Ints, trust: Singles, cases: list[Case]) -> float:
    """That of the least known raters, apart from those in a case, as throwaway accounts may all be."""
    ordinary = np.ones(len(count), bool)
    for case in cases:
        ordinary[case.raters] = False
    if not ordinary.any():
        return 1.0
    return min(float(trust[ordinary & (count == count[ordinary].min())].mean()), 1.0)


def _mark_raided(items: Records, cases: list[Case], time: Floats) -> None:
    if bursts := [case for case in cases if case.kind == "burst"]:
        recent = time.max() - BURST_WIDTHS[-1]
        for case in bursts:
            if case.last is None or case.last >= recent:
                items["raided"][case.items[0]] = 1 if case.upwards else -1


@in_place
def _sum_up(
    rater: Ints, item: Ints, count: Ints, votes: Records, raters: Records, items: Records, boards: Records
) -> None:
    """A rater's next vote is trusted as their others are."""
    board = boards[0]
    for row, vote in enumerate(votes):
        weight = np.float64(vote.prior) * vote.trust
        items[item[row]].weight += weight
        items[item[row]].total += weight * unbiased(vote)
        raters[rater[row]].trust += vote.trust / count[rater[row]]
    for own in items:
        own.pass_weight, own.pass_total = own.weight, own.total
        board.weight += own.weight
        board.total += own.total
