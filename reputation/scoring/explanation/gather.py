"""Gathers the evidence for every item of a pass, in one sweep over the ratings."""

from typing import Any, NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Records
from reputation.kernels.compiled import in_place
from reputation.methods.fit import Fit
from reputation.methods.rankings.tiers import levels
from reputation.model.snapshot import Rankings, Ratings
from reputation.scoring.explanation import evidence
from reputation.scoring.explanation.evidence import DISCOUNTED_BELOW, WITNESSES, Evidence
from reputation.scoring.explanation.informed import with_knowledge
from reputation.scoring.passes import Verdict

INTERVAL_DEVIATIONS = 3.29
"""The width of a normal's 90% interval."""
LEAST_PUSH = 0.2
"""Of a group's hardest push on any item. Anything weaker is more likely cover than a target."""

_RATER = np.dtype([("bias", "<f4"), ("flagged", "<u2"), ("grouped", "<u2")])
_SUMS = np.dtype(
    [
        *((name, "<f8") for name in ("per_weight", "level", "trust", "leaning")),
        *((name, "<f4") for name in ("least_trusted", "least_discounted")),
        *((name, "<u4") for name in ("seen", "discounted", "flagged", "grouped", "first_witness")),
    ]
)


class Judgements(NamedTuple):
    """Ratings, or the entries of rankings."""

    rater: Ints
    item: Ints
    level: Floats


def judgements_of(snapshot: Ratings | Rankings) -> Judgements:
    if snapshot.kind == "ratings":
        rater, level = snapshot.rater, (snapshot.value - snapshot.scale.low) / snapshot.scale.width
    else:
        rater, level = snapshot.rater.repeat(np.diff(snapshot.start)), levels(snapshot)
    return Judgements(np.asarray(rater, np.int32), np.asarray(snapshot.item, np.int32), level)


def gather_evidence(snapshot: Ratings | Rankings, votes: Judgements, verdict: Verdict) -> Evidence:
    fit, scale = verdict.fits[verdict.method], snapshot.scale
    weight = fit.weights(votes.rater)
    items, bars, witnesses = _sum_up(snapshot, votes, weight, verdict)
    merged = None
    if snapshot.kind == "ratings" and snapshot.by_criterion is not None:
        merged = np.zeros(len(items), evidence.MERGED)
        merged["raters"], by_vote, ratings = snapshot.item_count, items, snapshot.by_criterion
        items, bars, _ = _sum_up(ratings, judgements_of(ratings), fit.unmerged_weights(snapshot), verdict)
        items["first_witness"] = by_vote["first_witness"]
        if verdict.method != "mean":
            items["leaning"] = by_vote["leaning"]
            ease = np.bincount(votes.item, weight * verdict.ease) / np.bincount(votes.item, weight)
            merged["merging"] = _weighted_level(by_vote) - _weighted_level(items) - ease
    uncorrected = verdict.items["score"] - (0 if fit.correction is None else fit.correction)
    items["doubt"], centre = _doubt(uncorrected, fit)
    if scale and fit.bias is not None and len(items):
        score = (uncorrected - scale.low) / scale.width
        items["leaning"] *= _leaning_applied(items, score - (0 if merged is None else merged["merging"]))
    vote = witnesses["rater"].copy()
    witnesses["rater"] = votes.rater.take(vote)
    if fit.correction is not None or fit.prior.both is not None or "trusted" in verdict.raters:
        rows = votes if snapshot.kind == "rankings" else judgements_of(snapshot.unmerged)
        items, witnesses = with_knowledge(snapshot, *rows, fit, items, witnesses, vote)
    return Evidence(items, bars, witnesses, centre, merged)


def group_targets(snapshot: Ratings | Rankings, votes: Judgements, group: Ints, items: Records) -> Records:
    """For each group in turn, the few items on which its members depart most from the other raters."""
    theirs = np.flatnonzero(group.take(votes.rater))
    pair = group.take(votes.rater[theirs]).astype(np.int64) * snapshot.n_items + votes.item[theirs]
    pairs, place, count = np.unique(pair, return_inverse=True, return_counts=True)
    found = np.empty(len(pairs), evidence.TARGET)
    found["group"], found["item"] = np.divmod(pairs, snapshot.n_items)
    found["count"], found["level"] = count, np.bincount(place, votes.level[theirs]) / count
    trusted = _weighted_level(items[found["item"]])
    push = count * np.abs(found["level"] - trusted)
    order = np.lexsort((-push, found["group"]))
    found, push = found[order], push[order]
    hardest = np.searchsorted(found["group"], found["group"])
    kept = (np.arange(len(found)) - hardest < evidence.TARGETS) & (push >= LEAST_PUSH * push[hardest])
    return found.compress(kept)


def _weighted_level(items: Records) -> Floats:
    level: Floats = items["level"] + items["trust"]
    return level


def _sum_up(
    snapshot: Ratings | Rankings, votes: Judgements, weight: Floats, verdict: Verdict
) -> tuple[Records, Records, Records]:
    """The items, their bars and their witnesses. Those have their rows of `votes` in place of raters."""
    fit, count, scale = verdict.fits[verdict.method], snapshot.item_count, snapshot.scale
    kept = np.minimum(count, WITNESSES)
    raters = np.zeros(snapshot.n_raters, _RATER)
    raters["flagged"] = verdict.raters["flags"] != 0
    raters["grouped"] = verdict.raters.get("group", 0) != 0
    if scale and fit.bias is not None:  # A leaning that all raters share moves no score.
        raters["bias"] = (fit.bias - (fit.bias * snapshot.rater_count).sum() / len(weight)) / scale.width
    sums = np.zeros(snapshot.n_items, _SUMS)
    sums["first_witness"] = kept.cumsum() - kept
    sums["per_weight"] = count / np.bincount(votes.item, weight, snapshot.n_items)
    places, stepped = evidence.bar_count(scale)
    bars, witnesses = np.zeros(len(count) * places, evidence.BAR), np.empty(kept.sum(), evidence.WITNESS)
    _sweep(*votes, weight, raters, places, stepped, sums, bars, witnesses)
    items = np.empty(len(count), evidence.ITEM)
    return items, bars[: _conclude(sums, places, bars, items)], witnesses


def _doubt(score: Floats, fit: Fit) -> tuple[Floats | float, float]:
    """In a normal model, the prior's share of an estimate is the posterior's variance over the prior's."""
    centre = float(score.sum()) / max(len(score), 1)
    if fit.low is None or fit.high is None:
        return 0.0, centre
    variance = ((fit.high - fit.low) / INTERVAL_DEVIATIONS) ** 2
    prior = (np.square(score - centre).sum() + variance.sum()) / len(score)
    return np.minimum(variance / (prior or 1), 1), centre


def _leaning_applied(items: Records, score: Floats) -> float:
    """How much of the raters' biases the method took out, by least squares over the board's items.

    Where raters are little known, a method may estimate their biases and still leave them in.
    """
    weighted, doubt = _weighted_level(items), items["doubt"]
    causes = np.array(
        [(1 - doubt) * items["leaning"], doubt * (score.mean() - weighted), np.ones(len(items))]
    )
    products = np.einsum("ij,kj->ik", causes, causes) + 1e-9 * np.eye(len(causes))
    share = np.linalg.solve(products, np.einsum("ij,j->i", causes, score - weighted))[0]
    return min(max(float(share), 0), 1)


@in_place
def _sweep(
    rater: Ints,
    item: Ints,
    level: Floats,
    weight: Floats,
    raters: Records,
    places: int,
    stepped: bool,
    sums: Records,
    bars: Records,
    witnesses: Records,
) -> None:
    span, shift = (places - 1, 0.5) if stepped else (places, 1e-9)
    for vote in range(len(level)):
        own, who = sums[item[vote]], raters[rater[vote]]
        share = np.float32(weight[vote] * own.per_weight)
        own.level += level[vote]
        own.trust += (share - 1) * level[vote]
        own.leaning -= share * who.bias
        own.discounted += share < DISCOUNTED_BELOW
        own.flagged += who.flagged
        own.grouped += who.grouped
        bar = bars[item[vote] * places + min(int(level[vote] * span + shift), places - 1)]
        bar.count += 1
        bar.weight += share
        own.seen += 1
        if own.seen <= WITNESSES or not own.least_discounted <= share <= own.least_trusted:
            _admit(own, witnesses, vote, level[vote], share)


@in_place
def _admit(own: Any, witnesses: Records, vote: int, level: float, weight: np.float32) -> None:
    """Keep an item's witnesses sorted. Once they are complete, a new one displaces one from the middle."""
    first, kept = int(own.first_witness), min(int(own.seen), WITNESSES)
    middle = first + WITNESSES // 2
    free = first + kept - 1 if own.seen <= WITNESSES else middle - (weight > own.least_trusted)
    while free > first and witnesses[free - 1].weight < weight:
        witnesses[free] = witnesses[free - 1]
        free -= 1
    while free < first + kept - 1 and witnesses[free + 1].weight > weight:
        witnesses[free] = witnesses[free + 1]
        free += 1
    witnesses[free].rater, witnesses[free].level, witnesses[free].weight = vote, level, weight
    if kept == WITNESSES:
        own.least_trusted, own.least_discounted = witnesses[middle - 1].weight, witnesses[middle].weight


@in_place
def _conclude(sums: Records, places: int, bars: Records, items: Records) -> int:
    """Turn sums into means, close up the empty bars, and return how many bars are left."""
    used = 0
    for each in range(len(sums)):
        own, item = sums[each], items[each]
        item.level, item.trust = own.level / own.seen, own.trust / own.seen
        item.leaning = own.leaning / own.seen
        item.discounted, item.flagged, item.grouped = own.discounted, own.flagged, own.grouped
        item.first_witness, item.first_bar = own.first_witness, used
        for place in range(places):
            if bars[each * places + place].count:
                bars[used] = bars[each * places + place]
                bars[used].place = place
                used += 1
        item.bars = used - item.first_bar
    return used
