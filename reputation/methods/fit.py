"""What a method returns."""

import enum
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, TypeAlias

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Singles
from reputation.methods.odds import Odds
from reputation.methods.response import Response
from reputation.methods.weights import Weights
from reputation.model.snapshot import Ratings

CaseKind: TypeAlias = Literal["burst", "ring", "crew", "panel"]

RATER_COLUMNS = ("reputation", "flags", "bias", "noise", "group")


class Flag(enum.IntFlag):
    """What a moderator may want to know of a rater. Users see the names, in lower case."""

    RANDOM = 1
    CONSTANT = 2
    CONTRARY = 4
    COORDINATED = 8
    REVERSED = 16


@cache
def flag_names(bits: int) -> tuple[str, ...]:
    return tuple(str(flag.name).lower() for flag in Flag(bits))


@dataclass(frozen=True)
class Case:
    """One finding of coordination."""

    kind: CaseKind
    raters: Ints
    """The earliest first, but those who are only slightly involved last."""
    items: Ints
    """The most affected first."""
    upwards: bool
    """Whether it raises its most affected item."""
    first: float | None
    last: float | None
    """Unix seconds, if its judgements have times."""
    effect: float
    """The furthest that a score would move if the case were cleared."""
    evidence: str
    """A sentence for the user."""
    group: int
    """The `group` of its flagged raters, or 0."""


@dataclass
class Fit:
    """A method's verdict on a snapshot. Only `estimate` is required, and higher is better throughout."""

    # Per item
    estimate: Floats
    """The method's own column."""
    score: Floats | None = None
    """The estimate on the board's scale (standardised, for rankings), if it is not so already."""
    low: Floats | None = None
    high: Floats | None = None
    """A 90% interval for the score."""
    component: Ints | None = None
    """From 1, largest first. Items in different components cannot be compared."""
    odds: Odds | None = None
    """How often each would beat another."""
    correction: Floats | None = None
    """What trusted raters and known values have added to the score."""

    # Per rater
    weight: Floats | None = None
    """The method's own column: how much it makes of each rater."""
    reputation: Floats | None = None
    """From 0 to 1."""
    bias: Floats | None = None
    noise: Floats | None = None
    flags: Ints | None = None
    """`Flag` bits."""
    group: Ints | None = None
    """From 1: the coordinated group that the rater is in. 0 for none."""

    # Per rating
    influence: Floats | Singles | None = None
    """Each rating's weight in its item's score, relative to the item's other ratings."""
    prior: Weights = field(default_factory=Weights)
    """What its given weight and its age make of it beforehand. On criteria, each rating has its own."""

    response: Response | None = None
    """How its scores would follow further votes."""
    cases: list[Case] | None = None
    """Largest effect first, if the method looks for coordination."""
    notes: list[str] = field(default_factory=list)
    """Sentences for the user, such as that the method did not converge."""

    def weights(self, rater: Ints) -> Floats:
        """Of the judgements that these raters gave. If all of an item's weigh nothing, they weigh alike."""
        if self.influence is not None:
            weight = self.influence
        else:
            per_rater = self.reputation if self.weight is None else self.weight
            weight = np.ones(len(rater)) if per_rater is None else per_rater.take(rater)
        return np.maximum(weight, 1e-30, dtype=float)

    def unmerged_weights(self, votes: Ratings) -> Floats:
        """The same for the ratings behind votes on several criteria."""
        vote = votes.unmerged.vote
        weight: Floats = self.weights(votes.rater)[vote]
        for own, heaviest in zip(self.prior, self.prior.heaviest(vote), strict=True):
            if own is not None and heaviest is not None:
                weight *= own / heaviest[vote]
        return weight

    def check_lengths(self, n_items: int, n_raters: int) -> None:
        """A column of the wrong length would spoil the tables that all the methods share."""
        lengths = dict.fromkeys(("estimate", "score", "low", "high", "component"), n_items)
        for name, length in (lengths | dict.fromkeys(("weight", *RATER_COLUMNS), n_raters)).items():
            if (column := getattr(self, name)) is not None and len(column) != length:
                raise ValueError(f"its {name} has {len(column):,} rows, not {length:,}")
