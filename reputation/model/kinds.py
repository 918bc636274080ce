"""The kinds of board, and what events can do to each."""

import enum
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

Kind: TypeAlias = Literal["ratings", "rankings"]


class Action(enum.IntEnum):
    """The ledger stores these numbers."""

    RATE = 0
    RETRACT_RATING = 1
    RANK = 2
    RETRACT_RANKING = 3


@dataclass(frozen=True)
class BoardKind:
    code: int
    """What the journal stores for it. 0 stands for a board that is deleted or was never declared."""
    actions: tuple[Action, ...]
    has_scale: bool
    default_method: str
    baseline: str
    """The plain method that the others are compared with."""


KINDS: dict[Kind, BoardKind] = {
    "ratings": BoardKind(
        code=1,
        actions=(Action.RATE, Action.RETRACT_RATING),
        has_scale=True,
        default_method="calibrated",
        baseline="mean",
    ),
    "rankings": BoardKind(
        code=2,
        actions=(Action.RANK, Action.RETRACT_RANKING),
        has_scale=False,
        default_method="thurstone",
        baseline="borda",
    ),
}

KIND_OF = {action: name for name, kind in KINDS.items() for action in kind.actions}
CODE_OF = np.array([KINDS[KIND_OF[action]].code for action in Action])
"""By action, the code of the kind of board that takes it."""
