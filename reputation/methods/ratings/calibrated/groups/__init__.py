"""Raters who act together, and so count as one voice."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reputation.arrays import Ints
from reputation.methods.links import numbered, settle
from reputation.methods.ratings.calibrated.average import bayesian_average
from reputation.methods.ratings.calibrated.groups.brigades import find_brigades
from reputation.methods.ratings.calibrated.groups.collusion import ledger_for
from reputation.methods.ratings.calibrated.groups.panels import find_panels
from reputation.methods.ratings.calibrated.groups.rings import find_rings
from reputation.methods.ratings.calibrated.groups.voices import Voices
from reputation.methods.ratings.calibrated.votes import Table


class Findings(NamedTuple):
    voices: Voices
    group: Ints
    """Per rater: from 1 and largest first, or 0 for none."""
    suspicion: float
    """From 0 to 1: that some raters share an error, though it cannot be proved."""


def find_groups(table: Table, step: float) -> Findings:
    plain = bayesian_average(table.votes, np.ones(len(table.value), np.float32))
    ledger, leader = ledger_for(plain, step), np.arange(len(table.votes.per_rater))
    find_rings(table.votes, plain, ledger, leader)
    suspicion = find_panels(table.votes, ledger, leader)
    settle(leader)
    voices = Voices.of(table, leader)

    # A brigade's accounts have too few items in common to merge, so they share a say instead.
    leader = np.arange(len(voices.say))
    say = voices.say * find_brigades(voices.table, leader)
    settle(leader)
    return Findings(replace(voices, say=say), numbered(leader.take(voices.of_rater)), suspicion)
