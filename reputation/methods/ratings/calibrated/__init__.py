"""The default score. It learns each rater's bias, noise and attention, and counts a group as one voice.

docs/calibrated.md explains the model. A fit takes a fixed number of sweeps and keeps no memory, so the
stream and a file always agree, and nothing is left of a banned rater.
"""

import numpy as np

from reputation.arrays import Ints
from reputation.definition import Definition
from reputation.methods.fit import Fit, Flag
from reputation.methods.ratings.calibrated.groups import find_groups
from reputation.methods.ratings.calibrated.model import fit_model
from reputation.methods.ratings.calibrated.votes import Table, unit_step
from reputation.snapshot import Ratings


def fit(ratings: Ratings, definition: Definition) -> Fit:
    scale, step = ratings.scale, unit_step(ratings.scale)
    table = Table.of(ratings.rater, ratings.item, (ratings.value - scale.low) / scale.width, ratings.time)
    voices, group, suspicion = find_groups(table, step)
    model = fit_model(voices.table.votes, voices.say, step, suspicion)
    voice, traits = voices.of_rater, model.traits
    # Scores are good to single precision. Cutting them to it lets equal evidence give equal scores.
    unit = model.scores.astype(np.float32).astype(float)
    score, low, high = (scale.low + scale.width * unit).clip(scale.low, scale.high)
    return Fit(
        score,
        low=np.minimum(low, score),
        high=np.maximum(high, score),
        reputation=(traits.reputation * voices.say / np.bincount(voice)).take(voice),
        bias=scale.width * traits.bias.take(voice),
        noise=scale.width * traits.noise.take(voice),
        flags=traits.flags.take(voice) | np.uint8(Flag.COORDINATED) * (group > 0),
        group=group,
        influence=voices.share_out(model.trust, table.rater),
        notes=_notes(group),
    )


def _notes(group: Ints) -> list[str]:
    if not (groups := group.max()):
        return []
    where = (
        "one coordinated group, which counts"
        if groups == 1
        else f"{groups:,} coordinated groups, each of which counts"
    )
    return [f"{np.count_nonzero(group):,} raters act in {where} as one voice"]
