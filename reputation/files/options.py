"""What a user can say about how a source is to be read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self, TypeAlias, TypedDict, Unpack, get_args

from reputation.errors import InputError
from reputation.events import limits
from reputation.events.types import DEFAULT_BOARD, Id, Unlisted
from reputation.files.cells.values import Meanings
from reputation.files.roles import Columns

Repeats: TypeAlias = Literal["latest", "all"]


class Reading(TypedDict, total=False):
    """As on the command line. `columns` and `values` may be dicts, such as {"rater": "judge"}."""

    board: str | None
    columns: Columns
    values: Meanings
    grid: bool
    rankings: bool | None
    unlisted: Unlisted
    repeats: Repeats | None
    exclude: Id | Sequence[Id]
    encoding: str | None


@dataclass(frozen=True)
class Options:
    """The same, checked and with the defaults."""

    board: str = DEFAULT_BOARD
    """That of the rows that name none."""
    columns: Columns = None
    values: Meanings = None
    grid: bool = False
    rankings: bool | None = None
    """Whether the numbers are ranks. With None they are ratings, unless a grid of them looks like ranks."""
    unlisted: Unlisted = "unseen"
    repeats: Repeats | None = None
    """With None the latest counts, unless that would drop many."""
    exclude: Id | Sequence[Id] = ()
    encoding: str | None = None

    @classmethod
    def of(cls, **reading: Unpack[Reading]) -> Self:
        return cls(**{name: given for name, given in reading.items() if given is not None})  # type: ignore[arg-type]

    def __post_init__(self) -> None:
        if not 0 < len(self.board) <= limits.ID_LENGTH:
            raise InputError(f"a board's name has 1 to {limits.ID_LENGTH} characters")
        if self.unlisted not in get_args(Unlisted):
            raise InputError(f"unlisted items are unseen or below, not {self.unlisted!r}")
        if self.repeats not in (None, *get_args(Repeats)):
            raise InputError(f"repeats are latest or all, not {self.repeats!r}")
