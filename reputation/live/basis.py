"""What a pass hands over to the live score. It is worked out from the deciding method's `Fit` alone."""

from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Records
from reputation.kernels.compiled import in_place
from reputation.live import rows
from reputation.live.criteria import CriterionBasis
from reputation.live.rows import KNEE, LEVELS, SCORE, VARIANCE, WEIGHTS, Source
from reputation.live.sums import unbiased
from reputation.methods.constants import BURST_WIDTHS, IMAGINED_VARIANCE
from reputation.methods.fit import Case
from reputation.methods.response import Response
from reputation.methods.statistics import Z_90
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
    levelled = verdict.levelled if fit.response else None
    votes["level"] = ((snapshot if levelled is None else levelled).value - scale.low) / scale.width
    votes["prior"] = 1 if levelled is None else levelled.completeness
    votes["trust"] = fit.weights(snapshot.rater) / votes["prior"]
    for name in ("score", "low", "high"):
        items[name] = verdict.items[name]
    if fit.response:
        assert fit.bias is not None
        board["source"] = Source.PASS
        board["noise"], board["newcomer_bias"] = fit.response.noise, fit.response.newcomer_bias
        votes["bias"], raters["bias"] = fit.response.bias(), fit.bias / scale.width
        _mark_raided(items, fit.cases or [], snapshot.time)
    _sum_up(snapshot.rater, snapshot.item, snapshot.rater_count, votes, raters, items, board)
    if fit.response:
        board["table"] = _table(fit.response, items, (items["score"] - scale.low) / scale.width)
    return Basis(
        snapshot, board, items, raters, votes, None if levelled is None else CriterionBasis.of(levelled)
    )


def _table(response: Response, items: Records, scores: Floats) -> Floats:
    """The response is put through the line that best turns it into the items' own scores."""
    weight, level = np.append(_WEIGHT, items["weight"]), np.append(_LEVEL, items["total"] / items["weight"])
    (score, low, high), (own, _, _) = np.split(response.scores(weight, level), [len(_WEIGHT)], axis=1)
    spread, gap = own - own.mean(), scores - own
    stretch = 1 + np.sum(spread * gap) / (np.sum(spread**2) + IMAGINED_VARIANCE)
    table = np.empty((len(_WEIGHT), 2))
    table[:, SCORE] = scores.mean() + stretch * (score - own.mean())
    table[:, VARIANCE] = (stretch * (high - low) / (2 * Z_90)) ** 2
    return table.reshape(WEIGHTS, LEVELS, 2)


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
    """A rater's next vote is trusted as their others are, and a newcomer's as the least known raters' are."""
    board, fewest, newcomers = boards[0], len(votes), 0
    for each in count:
        fewest = min(fewest, each)
    for row, vote in enumerate(votes):
        weight = np.float64(vote.prior) * vote.trust
        items[item[row]].weight += weight
        items[item[row]].total += weight * unbiased(vote)
        raters[rater[row]].trust += vote.trust / count[rater[row]]
        if count[rater[row]] == fewest:
            newcomers += 1
            board.newcomer_trust += (vote.trust - board.newcomer_trust) / newcomers
    board.newcomer_trust = min(board.newcomer_trust, 1.0)
    for own in items:
        own.pass_weight, own.pass_total = own.weight, own.total
        board.weight += own.weight
        board.total += own.total
