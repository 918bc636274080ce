"""The table of named columns that batches, the rows of files, logs and snapshots all are."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from typing import Any, Self

import numpy as np

from reputation.events.fields import Fields
from reputation.events.types import OPTIONAL_FIELDS
from reputation.kernels.arrays import Ints, pick, renumber
from reputation.kernels.packed_ids import PackedIds


class LazyIds(Sequence[str]):
    """Ids that are costly to make. None is made until one is read."""

    def __init__(self, size: int, make: Callable[[], list[str]]) -> None:
        self._size, self._ids = size, cache(make)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, place: Any) -> Any:
        return self._ids()[place]

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids())

    def __eq__(self, other: object) -> bool:
        return self._ids() == other

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self._ids(),)


@dataclass(frozen=True)
class Ids:
    """A column of ids, as numbers into a list of the distinct ones."""

    names: Sequence[str]
    number: Ints

    @classmethod
    def of(cls, ids: Sequence[str | int]) -> Self:
        places: dict[str, int] = {}
        place = {id_: places.setdefault(str(id_), len(places)) for id_ in dict.fromkeys(ids)}
        if len(places) == 1:
            return cls(list(places), np.zeros(len(ids), np.int32))
        return cls(list(places), np.fromiter(map(place.__getitem__, ids), np.int32, len(ids)))

    @classmethod
    def of_parts(cls, names: Sequence[Sequence[str]], sizes: Sequence[int], number: Ints) -> Self:
        """From parts of these sizes, each with numbers into its own names."""
        if len(names) == 1:
            return cls(names[0], number)
        listed, first = cls.of(list(chain.from_iterable(names))), np.cumsum([0, *map(len, names[:-1])])
        return cls(listed.names, listed.number[first.repeat(sizes) + number])

    def __len__(self) -> int:
        return len(self.number)

    def __getitem__(self, row: int) -> str:
        return self.names[self.number.item(row)]

    def take(self, rows: Ints) -> Self:
        """Some rows, with only the names that they use."""
        used, number = renumber(self.number[rows])
        return type(self)(pick(self.names, used), number)


@dataclass(frozen=True, kw_only=True)
class Table:
    """Columns of one length, each an array, `Ids` or `PackedIds`, and each an attribute of the table.

    An optional field need have no column while every row has its default, so unused it costs nothing.

    >>> Table(columns={"value": np.array([4, 5, 3])}).take(np.array([2, 0])).value
    array([3, 4])
    """

    columns: dict[str, Any]
    fields: Fields = field(default_factory=lambda: OPTIONAL_FIELDS, repr=False)
    """The optional fields: by default, those of events."""

    def __post_init__(self) -> None:
        vars(self).update(self.columns)

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("fields", ()):  # It has none while it is being unpickled.
            return self.fields[name].defaults(len(self))
        raise AttributeError(f"{type(self).__name__} has no column or attribute {name!r}")

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    @property
    def optional(self) -> dict[str, Any]:
        """The columns that it has of its optional fields."""
        return {name: self.columns[name] for name in self.fields if name in self.columns}

    def take(self, rows: Ints) -> Self:
        return replace(self, columns={name: column.take(rows) for name, column in self.columns.items()})

    def with_columns(self, **columns: Any) -> Self:
        return replace(self, columns=self.columns | columns)


def joined(columns: Sequence[Any]) -> Any:
    """Columns of one kind, end to end."""
    if len(columns) == 1:
        return columns[0]
    if isinstance(columns[0], PackedIds):
        return PackedIds(np.concatenate([each.text for each in columns]))
    if not isinstance(columns[0], Ids):
        return np.concatenate(columns)
    number = np.concatenate([each.number for each in columns])
    return Ids.of_parts([each.names for each in columns], list(map(len, columns)), number)
