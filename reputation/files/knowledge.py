"""Trusted raters and known values as users give them: in a file, in a table, or as Python's own values."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from os import PathLike
from typing import Any, TypeAlias, TypeGuard

from reputation.errors import InputError
from reputation.events.limits import check_id
from reputation.events.types import Id
from reputation.files.reading import Readable, read_ids, read_truth
from reputation.files.sheet import Notify
from reputation.files.truth import ANY_BOARD

KnownValues: TypeAlias = Readable | Mapping[Id, float]
"""A file or table with the columns `item` and `value`, or a mapping from one to the other."""
Raters: TypeAlias = Readable | Iterable[Id]
"""A file or table that lists them, or their ids."""


def read_known(
    source: KnownValues, notify: Notify, encoding: str | None = None
) -> dict[str, dict[str, float]]:
    """By board and item. Those that name no board are under `ANY_BOARD`."""
    if _is_mapping(source):
        return {ANY_BOARD: {_checked("item", item): _number(item, value) for item, value in source.items()}}
    truths = read_truth(source, notify, encoding)
    if any(truth.ranked for truth in truths.values()):
        raise InputError("known values are on the ratings' scale, not ranks: give the columns item,value")
    return {board: truth.merit for board, truth in truths.items()}


def known_changes(
    board: str, source: KnownValues | Iterable[Id], forget: bool, notify: Notify, encoding: str | None = None
) -> Mapping[str, float | None]:
    """For a command to one board: each item's value, or None to forget it."""
    if forget:
        return dict.fromkeys(given_ids(source, "item", notify, encoding))
    known = read_known(source, notify, encoding)
    if not known.keys() & {board, ANY_BOARD}:
        raise InputError(f"the known values are all for other boards than {board!r}")
    if others := sum(len(values) for name, values in known.items() if name not in (board, ANY_BOARD)):
        notify(f"known values for other boards, left out: {others:,}")
    return known.get(ANY_BOARD, {}) | known.get(board, {})


def given_ids(source: Raters, role: str, notify: Notify, encoding: str | None = None) -> list[str]:
    """Text is a path, as it is for a log."""
    if isinstance(source, str | PathLike) or hasattr(source, "columns"):
        return read_ids(source, role, notify, encoding)
    return ids_of(role, list(source.keys()) if role == "item" and _is_mapping(source) else source)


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
