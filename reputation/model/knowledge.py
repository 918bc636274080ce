"""What the platform knows of a board apart from its events: whom it trusts, and some items' true values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reputation.errors import InputError
from reputation.model.definition import Definition


@dataclass(frozen=True)
class Knowledge:
    trusted: frozenset[str] = frozenset()
    known: Mapping[str, float] = field(default_factory=dict)
    """By item."""

    def attributes(self, item_ids: Sequence[str], rater_ids: Sequence[str]) -> dict[str, Any]:
        """The fields of a snapshot with these ids."""
        fields: dict[str, Any] = {}
        if self.trusted:
            fields["rater_attributes"] = {
                "trusted": np.array([id_ in self.trusted for id_ in rater_ids], bool)
            }
        if self.known:
            fields["item_attributes"] = {
                "known": np.array([self.known.get(id_, math.nan) for id_ in item_ids])
            }
        return fields


def check_known(board: str, definition: Definition, known: Mapping[str, float | None]) -> None:
    """A true value may lie between the steps of the scale, but not beyond its ends. None stands for none."""
    if not (scale := definition.scale):
        raise InputError(f"board {board!r} holds {definition.kind}, and only ratings have known values")
    if off := [
        item for item, value in known.items() if value is not None and not scale.low <= value <= scale.high
    ]:
        others = f" (and {len(off) - 1:,} more like it)" * (len(off) > 1)
        raise InputError(
            f"the known value {known[off[0]]:.15g} of item {off[0]!r} is outside the scale {scale} "
            f"of board {board!r}{others}"
        )
