"""The evidence that comes of what the platform knows: weights, ages, trusted raters and known values."""

from typing import Any

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Records
from reputation.methods.fit import Fit
from reputation.methods.weights import Weights
from reputation.model.snapshot import Rankings, Ratings
from reputation.scoring.explanation.evidence import INFORMED, PRIOR


def with_knowledge(
    snapshot: Ratings | Rankings,
    rater: Ints,
    item: Ints,
    level: Floats,
    fit: Fit,
    items: Records,
    witnesses: Records,
    vote: Ints,
) -> tuple[Records, Records]:
    """The items and the witnesses with further fields. `vote` is per witness, and the others per rating."""
    weighted, faded = (each.means(item, level) for each in (Weights(fit.prior.given), fit.prior))
    items = _widened(items, INFORMED)
    items["weighting"], items["fading"] = weighted - items["level"], faded - weighted
    items["worth"], items["trusted"] = (
        np.bincount(item, fit.prior.both),
        np.bincount(item, snapshot.raters.trusted[rater]),
    )
    if snapshot.scale and fit.correction is not None:
        items["correction"] = fit.correction / snapshot.scale.width
    witnesses = _widened(witnesses, PRIOR)
    prior = fit.prior if snapshot.by_criterion is None else fit.prior.heaviest(snapshot.by_criterion.vote)
    witnesses["given"], witnesses["recency"] = (1 if each is None else each for each in prior.take(vote))
    return items, witnesses


def _widened(records: Records, fields: list[Any]) -> Records:
    wider = np.zeros(len(records), records.dtype.descr + fields)
    wider[list(records.dtype.names or ())] = records
    return wider
