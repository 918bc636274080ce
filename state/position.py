"""How far one ledger partition has been applied. It is committed together with the state it describes."""

from typing import TypeAlias

import msgspec


class Fingerprint(msgspec.Struct, array_like=True, frozen=True, order=True):
    """Identifies a Kafka record, so that a recreated topic is not taken for the old one."""

    offset: int
    checksum: int


Source: TypeAlias = tuple[int, int]
"""A partition of the events topic: the topic's generation, and the partition's number."""


class Position(msgspec.Struct):
    last: Fingerprint | None = None
    """The last ledger record applied."""
    watermarks: dict[Source, int] = {}
    """The highest offset applied from each source. Rows at or below it are repeats."""
    last_read: dict[Source, Fingerprint] = {}
    """The last record that intake is known to have read from each source."""
    refusals: dict[int, str] = {}
    """Why recent commands were refused, by their ledger offset."""

    @property
    def offset(self) -> int:
        """The next ledger offset to apply."""
        return self.last.offset + 1 if self.last else 0
