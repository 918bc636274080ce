"""A client's connections to the brokers, such that one silent broker holds up nothing else.

aiokafka opens connections one at a time, asks one broker at a time about the cluster, and gives each
40 seconds. A broker that is frozen or cut off therefore stops a client long after it has been replaced.
"""

import asyncio
import logging
import random
from collections import defaultdict
from collections.abc import AsyncIterator, Container, Iterable
from contextlib import asynccontextmanager
from typing import Any, Self, TypeAlias

from aiokafka.client import AIOKafkaClient, ConnectionGroup
from aiokafka.cluster import ClusterMetadata
from aiokafka.conn import CloseReason, create_conn
from aiokafka.errors import AuthenticationFailedError, KafkaConnectionError, KafkaError
from aiokafka.protocol.metadata import MetadataRequest

log = logging.getLogger("aiokafka")

Node: TypeAlias = int | str
"""A broker's id, or the name that aiokafka gives to an address from the settings."""

HEAD_START_SECONDS = 0.25
"""How long one broker has to answer before the next is asked as well."""
SILENCE_SECONDS = 1


class Connections(AIOKafkaClient):  # type: ignore[misc]
    _options: dict[str, Any]
    _opening: defaultdict[tuple[Node, int], asyncio.Lock]
    _failure: str
    _sync_task: asyncio.Task[None] | None

    @classmethod
    def adopt(cls, client: Any, options: dict[str, Any]) -> Self:
        """aiokafka's clients each make their own, and take no other. `options` are for a new connection."""
        seeds = ClusterMetadata(bootstrap_servers=client._bootstrap_servers)
        client.__class__, client.cluster._bootstrap_brokers = cls, seeds._bootstrap_brokers
        client._options, client._opening, client._failure = options, defaultdict(asyncio.Lock), ""
        adopted: Self = client
        return adopted

    async def bootstrap(self) -> None:
        metadata = await self.ask_any(MetadataRequest([]))
        if not metadata.brokers and self._sasl_mechanism == "OAUTHBEARER":
            # aiokafka overlooks a refused token, and the broker then gives this to the first request.
            raise AuthenticationFailedError("the broker has refused the token")
        self.cluster.update_metadata(metadata)
        self._sync_task = asyncio.create_task(self._md_synchronizer())

    async def close(self) -> None:
        self._drop({node for node, _ in self._conns})
        await super().close()

    async def ask_any(self, request: Any) -> Any:
        """The first answer to a request that any broker can take, and that does no harm twice."""
        seeds = self.cluster._bootstrap_brokers
        try:
            return await self._first_answer(self.cluster._brokers, request)
        except KafkaError:
            return await self._first_answer(seeds, request)
        finally:
            self._drop(seeds)

    async def send(self, node_id: Node, request: Any, *, group: int = ConnectionGroup.DEFAULT) -> Any:
        async with self._while_in_cluster(node_id):
            if not await self.ready(node_id, group=group):
                raise KafkaConnectionError(self._failure)
            return await super().send(node_id, request, group=group)

    async def _first_answer(self, nodes: Iterable[Node], request: Any) -> Any:
        unasked, asking = list(nodes), set[asyncio.Task[Any]]()
        random.shuffle(unasked)
        failure: BaseException = KafkaConnectionError("no broker is known")
        try:
            while unasked or asking:
                if unasked:
                    asking.add(asyncio.create_task(self.send(unasked.pop(), request)))
                head_start = HEAD_START_SECONDS if unasked else None
                done, asking = await asyncio.wait(asking, timeout=head_start, return_when="FIRST_COMPLETED")
                if answers := [each.result() for each in done if not each.exception()]:
                    return answers[0]
                failure = next(filter(None, (each.exception() for each in done)), failure)
            raise failure
        finally:
            for each in asking:
                each.cancel()

    async def _metadata_update(self, cluster: ClusterMetadata, topics: set[str] | None) -> bool:
        """A broker must not make a topic that is asked about, since it would get the broker's settings."""
        request = MetadataRequest(None if topics is None else list(topics), allow_auto_topic_creation=False)
        try:
            cluster.update_metadata(await self.ask_any(request))
        except KafkaError as error:
            log.error("no broker answers: %s", error)
            await asyncio.sleep(self._retry_backoff)
            return False
        return True

    async def _get_conn(self, node_id: Node, *, group: int = ConnectionGroup.DEFAULT) -> Any:
        key = node_id, group
        try:
            async with self._opening[key]:
                if key not in self._conns or not self._conns[key].connected():
                    self._conns[key] = await self._open(node_id)
        except (OSError, KafkaError) as error:
            self._failure = str(error) or "no answer"
            log.error("cannot connect to broker %s: %s", node_id, self._failure)
            self.force_metadata_update()
            return None
        return self._conns[key]

    async def _open(self, node: Node) -> Any:
        if (broker := self.cluster.broker_metadata(node)) is None:
            raise _left(node)
        upkeep = {"on_close": self._on_connection_closed, "max_idle_ms": self._connections_max_idle_ms}
        async with self._while_in_cluster(node):
            return await create_conn(broker.host, broker.port, **upkeep, **self._options)

    @asynccontextmanager
    async def _while_in_cluster(self, node: Node) -> AsyncIterator[None]:
        """Wait for a silent broker only for as long as the others still count it as one of them."""
        timer: asyncio.TimerHandle

        def ask_the_others() -> None:
            nonlocal timer
            if self.cluster.broker_metadata(node) is None:
                patience.reschedule(0)
            else:
                self.force_metadata_update()
                timer = self._loop.call_later(SILENCE_SECONDS, ask_the_others)

        timer = self._loop.call_later(SILENCE_SECONDS, ask_the_others)
        try:
            async with asyncio.timeout(None) as patience:
                yield
        except TimeoutError:
            if not patience.expired():
                raise
            self._drop([node])
            raise _left(node) from None
        finally:
            timer.cancel()

    def _drop(self, nodes: Container[Node]) -> None:
        """Closing in good order would wait for the broker."""
        for (node, _), connection in self._conns.items():
            if node in nodes and connection._writer:
                connection._writer.transport.abort()
                connection.close(CloseReason.SHUTDOWN)


def _left(node: Node) -> Exception:
    error: Exception = KafkaConnectionError(f"broker {node} has left the cluster")
    return error
