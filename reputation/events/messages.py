"""Many messages in one run of bytes, as Kafka delivers them. None is an object until it is asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from reputation.kernels.arrays import Bytes, Ints


@dataclass(frozen=True)
class Messages(Sequence[bytes]):
    """Message `k` is `data[start[k]:stop[k]]`. They are in order, and other bytes may lie between them.

    >>> list(Messages.join([Messages.of([b"a", b"", b"bc"])[1:], Messages.of([b"d"])]))
    [b'', b'bc', b'd']
    """

    data: bytes
    start: Ints
    stop: Ints

    @classmethod
    def of(cls, messages: Sequence[bytes]) -> "Messages":
        if isinstance(messages, Messages):
            return messages
        length = np.fromiter(map(len, messages), np.int64, len(messages))
        return cls(b"".join(messages), (stop := length.cumsum()) - length, stop)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """One part or more, none of them empty."""
        if len(parts) == 1:
            return parts[0]
        pieces, starts, stops, size = [], [], [], 0
        for part in parts:
            first, last = part.start.item(0), part.stop.item(-1)
            pieces.append(memoryview(part.data)[first:last])
            starts.append(part.start + (size - first))
            stops.append(part.stop + (size - first))
            size += last - first
        return cls(b"".join(pieces), np.concatenate(starts), np.concatenate(stops))

    @property
    def array(self) -> Bytes:
        return np.frombuffer(self.data, np.uint8)

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice | np.ndarray):
            return type(self)(self.data, self.start[place], self.stop[place])
        return self.data[self.start[place] : self.stop[place]]

    def __iter__(self) -> Iterator[bytes]:
        return map(self.data.__getitem__, map(slice, self.start.tolist(), self.stop.tolist()))
