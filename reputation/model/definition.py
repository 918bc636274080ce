"""What a board holds and how it is scored."""

from typing import cast

import msgspec

from reputation.errors import InputError
from reputation.model.kinds import KINDS, Kind
from reputation.model.scale import Scale

LARGEST_BETA = 10


class Definition(msgspec.Struct, frozen=True):
    """A board's kind and scale, its deciding method and the methods' parameters.

    With no `method`, the default for its kind decides.
    `paper` runs the methods of Medo and Wakeling (2010) as printed, in place of the safe defaults.
    """

    scale: Scale | None = None
    method: str | None = None
    paper: bool = False
    beta: float = 1.0
    kind: Kind = cast(Kind, None)
    """If it is left out, a board with a scale holds ratings, and one with none holds rankings."""
    half_life: float | None = None
    """The seconds in which a judgement loses half its weight."""

    def __post_init__(self) -> None:
        if not self.kind:
            msgspec.structs.force_setattr(self, "kind", "ratings" if self.scale else "rankings")
        if KINDS[self.kind].has_scale != bool(self.scale):
            raise InputError(f"a board of {self.kind} has {'no' if self.scale else 'a'} scale")
        if not 0 <= self.beta <= LARGEST_BETA:
            raise InputError(f"beta must be from 0 to {LARGEST_BETA}, not {self.beta:g}")
