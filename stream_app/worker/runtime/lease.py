"""A worker's hold on one ledger partition, from its claim until it loses the partition or its memory."""

from dataclasses import dataclass


@dataclass
class Lease:
    partition: int
    epoch: int
    ended: bool = False
    """Loops check this, since aiokafka and `asyncio.wait_for` now and then swallow a cancellation."""

    def __str__(self) -> str:
        return f"partition {self.partition}"
