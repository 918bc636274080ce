"""Updates as server-sent events. One listener to Redis serves every client, and waits for none of them."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import TypeAlias

import msgspec
from aiohttp import web
from redis.exceptions import RedisError

from reputation.events.updates import removal
from state import activity
from state.store import Store
from stream_app.web.parameters import UpdatesQuery

log = logging.getLogger(__name__)

MOST_CLIENTS = 500
BACKLOG_BYTES = 2 << 20
"""A client that falls further behind is disconnected."""
HEARTBEAT_SECONDS = 15

Entry: TypeAlias = tuple[tuple[str, str], bytes]
"""A subject and an id, and their update."""

_decode_keys = msgspec.json.Decoder(list[tuple[str, str, str]]).decode


class _Client:
    def __init__(self, request: web.Request) -> None:
        self._transport = request.transport
        self._backlog: list[bytes] = []
        self._bytes = 0
        self._woken = asyncio.Event()

    def offer(self, events: bytes) -> None:
        if self._bytes > BACKLOG_BYTES:
            self.disconnect()
        elif events:
            self._backlog.append(events)
            self._bytes += len(events)
            self._woken.set()

    async def take(self) -> bytes:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._woken.wait(), HEARTBEAT_SECONDS)
        self._woken.clear()
        backlog, self._backlog, self._bytes = self._backlog, [], 0
        return b"".join(backlog) or b":\n\n"

    def disconnect(self) -> None:
        """That cancels the client's handler, even in the middle of a write."""
        if self._transport:
            self._transport.abort()


class _Audience:
    """The clients that asked for the same updates, and so can share the bytes."""

    def __init__(self, query: UpdatesQuery) -> None:
        self.board, self.clients = query.board, set[_Client]()
        self._topic = query.topic
        self._wanted = {("item", each) for each in query.item} | {("rater", each) for each in query.rater}

    def offer(self, topic: str, entries: Iterable[Entry]) -> None:
        if self._topic in (None, topic):
            form = b"event: " + topic.encode() + b"\ndata: %b\n\n"
            events = b"".join(
                form % update for who, update in entries if who in self._wanted or not self._wanted
            )
            for client in self.clients:
                client.offer(events)


class Feed:
    """It listens to Redis only while it has clients."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._audiences: dict[UpdatesQuery, _Audience] = {}
        self._listener: asyncio.Task[None] | None = None
        self._listening = asyncio.Event()

    async def updates(self, request: web.Request, query: UpdatesQuery) -> web.StreamResponse:
        """A board's updates from now on, as events named `live` and `scores`.

        Give `item` or `rater` to follow only those. Updates can be missed: the Kafka topics miss none.
        """
        if sum(len(audience.clients) for audience in self._audiences.values()) >= MOST_CLIENTS:
            raise web.HTTPServiceUnavailable(text=f"This server streams to {MOST_CLIENTS} clients at most.")
        client, audience = _Client(request), self._audiences.setdefault(query, _Audience(query))
        audience.clients.add(client)
        try:
            if self._listener is None:
                self._listening = asyncio.Event()
                self._listener = asyncio.create_task(self._listen())
            await self._listening.wait()
            response = web.StreamResponse(
                headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"}
            )
            with suppress(ConnectionError):
                await response.prepare(request)
                await response.write(b"retry: 1000\n\n")
                while True:
                    await response.write(await client.take())
            return response
        finally:
            self._leave(query, client)

    def disconnect_all(self) -> None:
        for audience in self._audiences.values():
            for client in audience.clients:
                client.disconnect()

    def _leave(self, query: UpdatesQuery, client: _Client) -> None:
        self._audiences[query].clients.remove(client)
        if not self._audiences[query].clients:
            del self._audiences[query]
        if not self._audiences and self._listener:
            self._listener.cancel()
            self._listener = None

    async def _listen(self) -> None:
        try:
            async with activity.listen(self._store) as feed:
                self._listening.set()
                async for updates in feed:
                    self._deal(updates)
                    await asyncio.sleep(0)  # Lets the clients write, however much Redis has ready.
        except RedisError as error:
            log.warning("lost the feed of updates: %s", error)
        self._listener = None
        self.disconnect_all()

    def _deal(self, updates: activity.Updates) -> None:
        by_board: defaultdict[str, list[Entry]] = defaultdict(list)
        keys = _decode_keys(b"[%b]" % b",".join(updates.keys))
        for (board, subject, id_), value in zip(keys, updates.values, strict=True):
            if value is None:
                value = msgspec.json.encode(removal(board, subject, id_, updates.version))
            by_board[board].append(((subject, id_), value))
        for audience in self._audiences.values():
            if audience.board in by_board:
                audience.offer(updates.topic, by_board[audience.board])
