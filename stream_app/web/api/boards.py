"""The routes for the boards, and for how the service is keeping up with them."""

from typing import Generic, TypeVar

import msgspec

from state.scoreboard.read import Reader, read, read_summaries
from stream_app.admin import boards as admin
from stream_app.admin.boards import Board, Service, Status, describe
from stream_app.web.parameters import BoardQuery, BoardsQuery, Nothing

Row = TypeVar("Row")


class Page(msgspec.Struct, Generic[Row]):
    """Some of `total` rows, from `offset` on."""

    total: int
    offset: int
    rows: list[Row]


async def boards(service: Service, query: BoardsQuery) -> Page[Board]:
    """The boards, by name."""
    text = query.q.casefold()
    names = [name for name in await service.board_names() if text in name.casefold()]
    summaries = await read_summaries(service.store, names[query.offset : query.offset + query.limit])
    return Page(len(names), query.offset, await describe(service, summaries))


async def board(service: Service, query: BoardQuery) -> Board:
    """One board."""

    async def ask(reader: Reader) -> Board:
        return (await describe(service, [reader.summary]))[0]

    return await read(service.store, query.board, ask)


async def status(service: Service, query: Nothing) -> Status:
    """The workers, their lag, and the rejected events by cause."""
    return await admin.status(service)
