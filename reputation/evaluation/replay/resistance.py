"""How far fake accounts move each method, and whether its reputations find them."""

import math

import numpy as np

from reputation.evaluation.measures import auc, rms_error
from reputation.model.logs import RatingLog
from reputation.scoring.offline import BoardScores, score_log
from reputation.simulation import Attack
from reputation.simulation.attacks import add_attack

WELL_RATED = 10


def resist(log: RatingLog, clean: BoardScores, attack: Attack, seed: int) -> dict[str, list[float]]:
    """Two columns, with a row for each method.

    `shift` is the root-mean-square change in the scores of the targets or, for spammers, of the items with
    ten ratings or more. `auc` is the chance that a fake account has a lower reputation than an honest one.
    """
    assert clean.definition.scale is not None
    attacked = add_attack(log, clean.definition.scale, attack, seed)
    after = score_log(attacked.log, clean.definition, list(clean.verdict.fits))
    count, targets, fakes = clean.verdict.items["count"], set(attacked.targets), set(attacked.accounts)
    watched = (
        np.array([name in targets for name in clean.item_ids])
        if targets
        else count >= min(WELL_RATED, count.max())
    )
    place = {name: place for place, name in enumerate(after.item_ids)}
    moved = after.by_method()[:, [place[name] for name in clean.item_ids]]
    is_fake = np.array([name in fakes for name in after.rater_ids])
    return {
        f"{attack}_shift": list(map(rms_error, moved[:, watched], clean.by_method()[:, watched])),
        f"{attack}_auc": [
            math.nan if fit.reputation is None else auc(-fit.reputation, is_fake)
            for fit in after.verdict.fits.values()
        ],
    }
