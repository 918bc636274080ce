"""Runs a command's coroutine."""

import signal
from collections.abc import Awaitable, Callable, Coroutine
from typing import TYPE_CHECKING, Any, TypeVar

from stream_app.cli.terminal import progress, say

if TYPE_CHECKING:
    from state.store import Store
    from stream_app.admin.control import Control

Result = TypeVar("Result")


def run(work: Coroutine[Any, Any, Result]) -> Result:
    """SIGTERM and a closed terminal unwind the work as Ctrl-C does, so that it can clean up."""
    import asyncio
    import logging

    class Say(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            say(record.getMessage())

    logging.getLogger("stream_app").addHandler(Say())
    logging.getLogger("stream_app").setLevel(logging.INFO)
    logging.getLogger("aiokafka").addHandler(logging.NullHandler())  # Its errors reach the user as ours.

    async def interruptible() -> Result:
        task = asyncio.ensure_future(work)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        return await task

    try:
        return asyncio.run(interruptible())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


def look_up(ask: Callable[["Store"], Awaitable[Result]]) -> Result:
    """Run a command that reads Redis, and needs nothing else."""
    from stream_app.redis_client import open_store
    from stream_app.settings import Settings

    async def connected() -> Result:
        async with open_store(Settings()) as store:
            return await ask(store)

    return run(connected())


def with_control(act: Callable[["Control"], Awaitable[Result]]) -> Result:
    """Run a command that changes a board, and so waits for its worker."""
    from stream_app.admin.control import open_control
    from stream_app.settings import Settings

    async def connected() -> Result:
        async with open_control(Settings()) as control:
            return await act(control)

    with progress("Waiting for the worker"):
        return run(connected())
