"""The client itself."""

from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, aclosing, asynccontextmanager
from typing import TYPE_CHECKING, Any, cast
from weakref import WeakSet

from redis.exceptions import RedisError

from reputation.errors import InputError, ReputationError
from reputation.events.rejection import Cause
from reputation.events.types import Event, Id, Ranking, Rating, Retraction, Time, Unlisted
from reputation.model.admission import encode_event, event_misfit, implied_definition
from reputation.model.batch import action_of
from reputation.model.definition import Definition
from reputation.model.half_life import HalfLife, parse_half_life
from reputation.model.kinds import KIND_OF
from reputation.model.scale import Scale
from state.errors import RebuildingError
from state.scoreboard.read import find_summary
from state.store import Store
from stream_app.client.clock import Clock
from stream_app.client.outbox import Outbox
from stream_app.client.subscription import OutputTopic, Update, read_updates
from stream_app.kafka.topics import ensure_topics
from stream_app.ledger.records import Define
from stream_app.redis_client import open_store
from stream_app.settings import Settings

if TYPE_CHECKING:
    from reputation.files.knowledge import KnownValues
    from stream_app.admin.control import Control


class Client:
    """Get one from `connect`.

    Sending returns once the event is checked and queued. `flush`, and leaving `connect`, wait for Kafka.
    """

    def __init__(self, settings: Settings, store: Store | None) -> None:
        self._settings, self._outbox, self._store = settings, Outbox(settings), store
        self._clock = Clock()
        self._definitions: dict[str, Definition | None] = {}
        self._subscriptions: WeakSet[Any] = WeakSet()

    async def declare(
        self,
        board: Id,
        scale: Scale | str | None = None,
        *,
        method: str | None = None,
        paper: bool | None = None,
        beta: float | None = None,
        half_life: HalfLife | None = None,
    ) -> Definition:
        """Make or change a board, and wait until that has taken effect. With no scale, it holds rankings."""
        given = Scale.parse(scale) if isinstance(scale, str) else scale
        seconds = None if half_life is None else parse_half_life(half_life)
        command = Define(
            str(board), "ratings" if given else "rankings", given, method, paper, beta, half_life=seconds
        )
        async with self._control() as control:
            summary = await control.give(command)
        if summary is None:
            raise InputError(f"board {board!r} was deleted meanwhile")
        self._definitions[summary.board] = summary.definition
        return summary.definition

    async def trust(self, board: Id, *raters: Id | Iterable[Id]) -> list[str]:
        """Vouch for raters, and wait until that has taken effect. Returns those with nothing there so far."""
        return await self._trust(board, raters, trusted=True)

    async def untrust(self, board: Id, *raters: Id | Iterable[Id]) -> list[str]:
        return await self._trust(board, raters, trusted=False)

    async def known(
        self, board: Id, values: "KnownValues | Iterable[Id]", *, forget: bool = False
    ) -> list[str]:
        """Give items their true values, or `forget` them, and wait. Returns those with no rating so far."""
        from reputation.files.knowledge import known_changes
        from reputation.files.reading import ignore
        from stream_app.admin.knowledge import know

        changes = known_changes(str(board), values, forget, ignore)
        async with self._control() as control:
            return await know(control, str(board), changes)

    async def rate(
        self,
        board: Id,
        rater: Id,
        item: Id,
        value: float,
        *,
        criterion: Id | None = None,
        weight: float = 1.0,
        time: Time = None,
    ) -> None:
        """It replaces the rater's earlier rating of the item on that criterion."""
        await self.send([Rating(rater, item, value, criterion, weight, board=board, time=time)])

    async def rank(
        self,
        board: Id,
        rater: Id,
        order: Sequence[Id | list[Id]],
        *,
        list: Id | None = None,
        unlisted: Unlisted = "unseen",
        time: Time = None,
    ) -> None:
        """`order` is best first, and an inner list is a tie. A rater has one ranking per `list`."""
        if isinstance(order, str):
            raise InputError("`order` is a list of items, not a string")
        await self.send([Ranking(rater, [*order], list, unlisted, board=board, time=time)])

    async def retract(
        self,
        board: Id,
        rater: Id,
        item: Id | None = None,
        *,
        list: Id | None = None,
        criterion: Id | None = None,
        time: Time = None,
    ) -> None:
        """Withdraw a rating or, with no item, a ranking."""
        await self.send([Retraction(rater, item, list, criterion, board=board, time=time)])

    async def send(self, events: Iterable[Event]) -> None:
        """Send events in order. A bad one raises `InputError`, and those before it still go."""
        for event in events:
            message, read = encode_event(self._clock.stamp(event))
            board = str(read.board)
            if self._store and (board not in self._definitions or self._misfit(board, read)):
                await self._check_afresh(self._store, board, read)
            if not self._outbox.has_room:
                await self._outbox.make_room()
            self._outbox.add(board, message)

    async def flush(self) -> None:
        """Wait until Kafka has every event sent so far."""
        await self._outbox.flush()

    async def settle(self) -> None:
        """Wait until the scores include every event sent so far."""
        await self.flush()
        sent = dict(self._outbox.sent)
        async with self._control() as control:
            await control.settle(sent)
        self._outbox.sent = {board: at for board, at in self._outbox.sent.items() if at != sent.get(board)}

    def subscribe(
        self, board: Id | None = None, topic: OutputTopic = "scores", *, current: bool = True
    ) -> AsyncGenerator[Update]:
        """A board's updates, or every board's: first one for each item and rater, and then each change."""
        if topic not in ("live", "scores"):
            raise InputError(f"the topic is 'live' or 'scores', not {topic!r}")

        async def updates() -> AsyncGenerator[Update]:
            name = None if board is None else str(board)
            topics = await ensure_topics(self._settings, topic)
            async with aclosing(read_updates(self._settings, topics, topic, name, current)) as polls:
                async for poll in polls:
                    for update in poll:
                        yield update

        self._subscriptions.add(subscription := updates())
        return subscription

    def _control(self) -> "AbstractAsyncContextManager[Control]":
        from stream_app.admin.control import open_control  # It brings the engine, which producers do without.

        return open_control(self._settings)

    async def _trust(self, board: Id, raters: Iterable[Id | Iterable[Id]], trusted: bool) -> list[str]:
        from reputation.files.knowledge import ids_of
        from stream_app.admin.knowledge import trust

        ids = ids_of("rater", *raters)
        async with self._control() as control:
            return await trust(control, str(board), ids, trusted)

    async def _check_afresh(self, store: Store, board: str, event: Event) -> None:
        """The board may have been made or changed since it was last looked up."""
        try:
            summary = await find_summary(store, board)
        except RebuildingError:
            return  # The board may well exist, so the worker decides.
        except RedisError as error:
            raise ReputationError(
                f"cannot look up board {board!r} in Redis (REPUTATION_REDIS): {error} "
                "To send with Kafka alone, use connect(check_boards=False)."
            ) from None
        self._definitions[board] = summary.definition if summary else None
        if reason := self._misfit(board, event):
            raise InputError(reason)

    def _misfit(self, board: str, event: Event) -> str | None:
        if not (definition := self._definitions[board]):
            action = action_of(event)
            if KIND_OF[action] == "rankings":  # A ranking that is still on its way may declare the board.
                return None
            definition = implied_definition(action, self._settings.default_scale)
        why = event_misfit(board, definition, event)
        if definition and why and why.cause == Cause.OFF_SCALE:
            value = cast(Rating, event).value
            return f"board {board!r} has the scale {definition.scale}, which {value:.15g} is not on"
        return why and why.reason + ", or with `declare`" * (definition is None)

    async def _close(self) -> None:
        try:
            await self.flush()
        finally:
            await self._outbox.close()
            for subscription in list(self._subscriptions):
                if not subscription.ag_running:
                    await subscription.aclose()


@asynccontextmanager
async def connect(settings: Settings | None = None, *, check_boards: bool = True) -> AsyncIterator[Client]:
    """Settings come from the environment unless they are given.

    Each event is checked against its board's definition, which is in Redis. Without `check_boards`, sending
    and subscribing need only Kafka, and an event that does not fit its board goes to the rejected topic.
    """
    settings = settings or Settings()
    await ensure_topics(settings)
    # `aclosing`, so that the caller's own Redis and Kafka errors pass through without being taken for ours.
    async with aclosing(AsyncExitStack()) as resources:
        store = await resources.enter_async_context(open_store(settings))
        client = Client(settings, store if check_boards else None)
        try:
            yield client
        finally:
            await client._close()
