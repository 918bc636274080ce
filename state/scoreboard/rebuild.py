"""Whether Redis has every board's scores. Until it does, a board that it lacks may well exist.

One hash names the ledger partitions whose boards all have a scoreboard, each with the server on which that
was so. It is lost together with the scoreboards, and an owner that finds another server there starts over.
"""

from state.errors import FencedError, RebuildingError
from state.journal import journal_key
from state.store import Store

_FINISH = """
if redis.call('HGET', KEYS[1], 'epoch') ~= ARGV[1] then return 0 end
redis.call('HSET', KEYS[2], 'partitions', ARGV[2], ARGV[3], ARGV[4])
return 1
"""


async def begin(store: Store, partition: int, server: str) -> bool:
    """Returns whether the partition may lack scoreboards, which readers then know too."""
    if await store.redis.hget(store.key("rebuilt"), partition) == server.encode():
        return False
    await store.redis.hdel(store.key("rebuilt"), partition)
    return True


async def finish(store: Store, partition: int, partitions: int, epoch: int, server: str) -> None:
    keys = journal_key(store, partition), store.key("rebuilt")
    if not await store.redis.eval(_FINISH, len(keys), *keys, epoch, partitions, partition, server):
        raise FencedError("Redis has a newer owner, or was flushed")


async def check_finished(store: Store, problem: str) -> None:
    """A server that has restarted or been promoted since may hold an older copy."""
    rebuilt, info = await store.redis.hgetall(store.key("rebuilt")), await store.redis.info()
    partitions, server = int(rebuilt.pop(b"partitions", -1)), str(info.get("run_id")).encode()
    if partitions != sum(each == server or info.get("role") == "slave" for each in rebuilt.values()):
        raise RebuildingError(f"{problem}: Redis is still to be filled by the workers")
