"""How a field is declared: once, on its struct, with its type, its default and a `Column`."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

TEXT = "O"
"""The type of a column of ids or other text."""


@dataclass(frozen=True)
class Column:
    """Annotates a field with how tables hold it, and what files call it."""

    dtype: str
    """A NumPy type, or `TEXT`."""
    aliases: str | None = ""
    """The headers that stand for it besides its name, without case, punctuation or a final `id` or `name`.
    Those after a bar yield to those before it. With None, a file has it only if `--columns` says so."""


@dataclass(frozen=True)
class Field:
    type: Any
    """What msgspec checks a value against."""
    default: Any
    column: Column

    def __post_init__(self) -> None:
        """One event with an integer too large for its column would stop its whole batch."""
        if np.dtype(self.column.dtype).kind in "iu":
            held = np.iinfo(self.column.dtype)
            for beyond in (held.min - 1, held.max + 1):
                with suppress(msgspec.ValidationError):
                    msgspec.convert(beyond, self.type)
                    raise TypeError(f"{self.type} admits {beyond}, which its column cannot hold: bound it")

    def array(self, values: Sequence[Any]) -> NDArray[Any]:
        """Values as a column. An integer id is the same id as its digits, and null is the default."""
        if self.column.dtype == TEXT:
            values = [None if value is None else str(value) for value in values]
        elif None in values:
            values = [self.default if value is None else value for value in values]
        return np.array(values, self.column.dtype)

    def defaults(self, size: int) -> NDArray[Any]:
        return np.full(size, self.default, self.column.dtype)


Fields: TypeAlias = dict[str, Field]


def fields_of(*structs: type[msgspec.Struct]) -> Fields:
    """The fields that are annotated with a `Column`, by name."""
    return {
        field.name: Field(field.type, field.default, note)
        for struct in structs
        for field in msgspec.structs.fields(struct)
        for note in getattr(field.type, "__metadata__", ())
        if isinstance(note, Column)
    }
