"""A Redis server, and the names of the keys that one deployment keeps in it."""

from dataclasses import dataclass
from typing import Any

from redis.exceptions import ReadOnlyError

from state.errors import UnsafeError

FORMAT = 2
"""The version of everything stored, in Redis and in the ledger."""


def check_format(stored: int, where: str) -> None:
    if stored > FORMAT:
        raise UnsafeError(
            f"{where} holds stored format {stored}, and this release reads up to {FORMAT}: upgrade"
        )


@dataclass(frozen=True)
class Store:
    redis: Any
    """A `redis.asyncio.Redis` that returns bytes."""
    prefix: str

    def key(self, *parts: str | int) -> str:
        return ":".join(map(str, (self.prefix, *parts)))

    async def server_id(self) -> str:
        """An id that changes when Redis restarts or fails over. Refuses a server that an owner cannot use."""
        info = await self.redis.info()  # Before version 7, Redis takes only one section's name.
        if info.get("role") == "slave":
            # After a fail-over the same address may lead to the new primary, but only for a new connection.
            await self.redis.connection_pool.disconnect(inuse_connections=False)
            raise ReadOnlyError("it is a read-only replica, and not the primary")
        if info.get("maxmemory") and info["maxmemory_policy"] != "noeviction":
            policy = info["maxmemory_policy"]
            raise UnsafeError(f"Redis may evict keys (maxmemory-policy is {policy}): set it to noeviction")
        return str(info.get("run_id"))

    async def is_full(self) -> bool:
        info = await self.redis.info("memory")
        return bool(0 < info.get("maxmemory", 0) <= info.get("used_memory", 0))

    async def check_writable(self) -> None:
        """Raises while Redis is out of memory, or a read-only replica."""
        await self.redis.set(self.key("writable"), 1, ex=1)
