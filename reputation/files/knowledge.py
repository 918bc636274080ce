"""Trusted raters and known values as users give them: in a file, in a table, or as Python's own values."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from os import PathLike
from typing import Any, TypeAlias, TypeGuard, TypeVar

from reputation.errors import InputError
from reputation.events.limits import check_id
from reputation.events.types import Id
from reputation.files.reading import Readable, read_ids, read_truth
from reputation.files.sheet import Notify
from reputation.files.truth import ANY_BOARD

Value = TypeVar("Value")

ByBoard: TypeAlias = dict[str, dict[str, Value]]
"""By board and id. What names no board is under `ANY_BOARD`."""
KnownValues: TypeAlias = Readable | Mapping[Id, float]
"""A file or table with the columns `item` and `value`, or a mapping from one to the other."""
Raters: TypeAlias = Readable | Iterable[Id]
"""A file or table that lists them, or their ids."""


def read_known(source: KnownValues, notify: Notify, encoding: str | None = None) -> ByBoard[float]:
    if _is_mapping(source):
        return {ANY_BOARD: {_checked("item", item): _number(item, value) for item, value in source.items()}}
    truths = read_truth(source, notify, encoding)
    if any(truth.ranked for truth in truths.values()):
        raise InputError("known values are on the ratings' scale, not ranks: give the columns item,value")
    return {board: truth.merit for board, truth in truths.items()}


def read_listed(source: Raters, role: str, notify: Notify, encoding: str | None = None) -> ByBoard[None]:
    """Raters or items, with nothing known of them. Text is a path, as it is for a log."""
    if isinstance(source, str | PathLike) or hasattr(source, "columns"):
        return {board: dict.fromkeys(ids) for board, ids in read_ids(source, role, notify, encoding).items()}
    return {
        ANY_BOARD: dict.fromkeys(
            ids_of(role, list(source.keys()) if role == "item" and _is_mapping(source) else source)
        )
    }


def on_board(board: str, given: ByBoard[Value]) -> dict[str, Value]:
    return given.get(ANY_BOARD, {}) | given.get(board, {})


def for_command(board: str, given: ByBoard[Value], notify: Notify) -> dict[str, Value]:
    """A command is to one board, so rows for the others are left out."""
    if not given.keys() & {board, ANY_BOARD}:
        raise InputError(f"all the rows are for other boards than {board!r}")
    if others := sum(len(rows) for name, rows in given.items() if name not in (board, ANY_BOARD)):
        notify(f"rows for other boards, left out: {others:,}")
    return on_board(board, given)


def known_changes(
    board: str, source: KnownValues | Iterable[Id], forget: bool, notify: Notify, encoding: str | None = None
) -> Mapping[str, float | None]:
    """Each item's value, or None to forget it."""
    if forget:
        return for_command(board, read_listed(source, "item", notify, encoding), notify)
    return for_command(board, read_known(source, notify, encoding), notify)


def ids_of(role: str, *given: Id | Iterable[Id]) -> list[str]:
    """Each once, from ids or collections of them.

    >>> ids_of("rater", "ann", [7, "ann"])
    ['ann', '7']
    """
    each = (
        some if isinstance(some, Iterable) and not isinstance(some, str | bytes) else [some] for some in given
    )
    return list(dict.fromkeys(_checked(role, id_) for some in each for id_ in some))


def _is_mapping(source: Any) -> TypeGuard[Mapping[Id, float]]:
    """A pandas series is one in all but name."""
    return isinstance(source, Mapping) or (hasattr(source, "items") and not hasattr(source, "columns"))


def _checked(role: str, id_: object) -> str:
    if not isinstance(id_, str | Integral) or isinstance(id_, bool):
        raise InputError(f"the {role}'s id must be text or a whole number, not {id_!r}")
    check_id(role, str(id_))
    return str(id_)


def _number(item: object, value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"the known value of item {item!r} must be a number, not {value!r}") from None
