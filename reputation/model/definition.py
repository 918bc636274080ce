"""What a board holds and how it is scored."""

from typing import Literal, TypeAlias

import msgspec

from reputation.errors import InputError
from reputation.model.scale import Scale

Kind: TypeAlias = Literal["ratings", "rankings"]

LARGEST_BETA = 10


class Definition(msgspec.Struct, frozen=True):
    """A board's scale, its deciding method and the methods' parameters.

    A board with no scale holds rankings. With no `method`, the default for its kind decides.
    `paper` runs the methods of Medo and Wakeling (2010) as printed, in place of the safe defaults.
    """

    scale: Scale | None = None
    method: str | None = None
    paper: bool = False
    beta: float = 1.0

    def __post_init__(self) -> None:
        if not 0 <= self.beta <= LARGEST_BETA:
            raise InputError(f"beta must be from 0 to {LARGEST_BETA}, not {self.beta:g}")

    @property
    def kind(self) -> Kind:
        return "rankings" if self.scale is None else "ratings"
