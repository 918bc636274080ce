"""A whole board as CSV."""

import asyncio
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO
from urllib.parse import quote

from aiohttp import web

from state.scoreboard.layout import Subject
from state.scoreboard.read import Rows, read
from state.store import Store
from stream_app.web.parameters import ExportQuery

MOST_DOWNLOADS = 32
CHUNK_BYTES = 1 << 16
STALL_SECONDS = 30


class Exporter:
    """One table is in memory at a time, and only until it is in a file. Slow readers hold just the file."""

    def __init__(self, store: Store) -> None:
        self._store, self._turn, self._downloads = store, asyncio.Lock(), 0

    async def export(self, request: web.Request, query: ExportQuery) -> web.StreamResponse:
        """Every item or rater, best first, as `reputation export --format csv` prints them."""
        if self._downloads >= MOST_DOWNLOADS:
            raise web.HTTPServiceUnavailable(text=f"This server sends {MOST_DOWNLOADS} exports at a time.")
        self._downloads += 1
        try:
            with TemporaryFile() as file:
                await asyncio.shield(self._fill(file, query))  # A thread cannot stop when its client leaves.
                return await _send(request, file, f"{query.board[:100]}-{query.subject}s.csv")
        finally:
            self._downloads -= 1

    async def _fill(self, file: IO[bytes], query: ExportQuery) -> None:
        async with self._turn:
            if not file.closed:
                rows = await read(self._store, query.board, lambda reader: reader.everything(query.subject))
                await asyncio.to_thread(_write, file, query.board, query.subject, rows)


def _write(file: IO[bytes], board: str, subject: Subject, rows: Rows) -> None:
    from reputation.files.writing import csv_pieces
    from state.scoreboard.tables import table_of

    file.writelines(piece.encode() for piece in csv_pieces(table_of(board, subject, rows)))


async def _send(request: web.Request, file: IO[bytes], name: str) -> web.StreamResponse:
    response = web.StreamResponse(headers={"Content-Type": "text/csv; charset=utf-8"})
    response.headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    response.content_length = file.tell()
    file.seek(0)
    with suppress(ConnectionError):
        await response.prepare(request)
        try:
            while chunk := file.read(CHUNK_BYTES):
                await asyncio.wait_for(response.write(chunk), STALL_SECONDS)
        except TimeoutError:
            if request.transport:
                request.transport.abort()
    return response
