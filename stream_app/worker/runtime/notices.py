"""Writes to Redis that only inform: the feed of updates, and the counts of rejections."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from mode import Service
from redis.exceptions import RedisError

from state.store import Store

QUEUE_LENGTH = 200


class Notices(Service):
    """Nothing waits for them. While Redis is slow or away they are dropped."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._queue: asyncio.Queue[Callable[[], Awaitable[None]]] = asyncio.Queue(QUEUE_LENGTH)

    def post(self, write: Callable[..., Awaitable[None]], *arguments: Any) -> None:
        with suppress(asyncio.QueueFull):
            self._queue.put_nowait(partial(write, self._store, *arguments))

    @Service.task
    async def _write(self) -> None:
        while not self.should_stop:
            write = await self._queue.get()
            with suppress(RedisError):
                await write()
