"""A column of ids as one run of bytes, which compiled code can read and the ledger can store as it is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from reputation.errors import InputError
from reputation.kernels.arrays import Bytes, Ints
from reputation.kernels.compiled import in_place

END = 0xFF
"""Follows each id. UTF-8 never uses this byte."""
_END_AS_TEXT = bytes([END]).decode(errors="surrogateescape")


@dataclass(frozen=True)
class PackedIds:
    """
    >>> PackedIds.of(["ann", "", "日本語"]).take(np.array([2, 0])).tolist()
    ['日本語', 'ann']
    """

    text: Bytes

    @classmethod
    def of(cls, ids: Sequence[Any]) -> Self:
        """Ids are text or integers."""
        try:
            joined = _END_AS_TEXT.join([*ids, ""])
        except TypeError:
            joined = _END_AS_TEXT.join([*map(str, ids), ""])
        text = joined.encode(errors="surrogateescape")
        if text.count(END) != len(ids):
            raise InputError("an id must be Unicode text, with no lone surrogate")
        return cls.from_bytes(text)

    @classmethod
    def from_bytes(cls, text: bytes) -> Self:
        return cls(np.frombuffer(bytearray(text), np.uint8))

    @classmethod
    def gather(cls, text: Bytes, starts: Ints) -> Self:
        """The ids that begin at these places in a longer text."""
        starts = starts.astype(np.int64)
        gathered = np.empty(_copy(text, starts, np.empty(0, np.uint8)), np.uint8)
        _copy(text, starts, gathered)
        return cls(gathered)

    @cached_property
    def _bounds(self) -> Ints:
        return np.concatenate([[0], (self.text == END).nonzero()[0] + 1])

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __getitem__(self, row: int) -> str:
        return self.text[self._bounds[row] : self._bounds[row + 1] - 1].tobytes().decode()

    def __iter__(self) -> Iterator[str]:
        return iter(self.tolist())

    def take(self, rows: Ints) -> Self:
        return self.gather(self.text, self._bounds[rows])

    def tolist(self) -> list[str]:
        return str(self.text.data, errors="surrogateescape").split(_END_AS_TEXT)[:-1]


@in_place
def _copy(text: Bytes, starts: Ints, to: Bytes) -> int:
    """Copy as much as fits, and return the size of the whole."""
    size = 0
    for start in starts:
        for place in range(start, len(text)):
            if size < len(to):
                to[size] = text[place]
            size += 1
            if text[place] == END:
                break
    return size
