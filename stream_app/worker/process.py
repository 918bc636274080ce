"""Runs the Faust app as a process: until it is told to stop, or something fails."""

import asyncio
import gc
import logging
import os
import signal
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

import uvloop
from aiokafka.errors import KafkaError

from reputation.errors import ReputationError
from reputation.warm_up import warm_up
from stream_app.kafka.internals import use_bare_records
from stream_app.settings import Settings
from stream_app.worker.app import create_app
from stream_app.worker.group import Group
from stream_app.worker.owner import Owner
from stream_app.worker.services import connect

log = logging.getLogger(__name__)

STOP_SECONDS = 5
QUIET_SECONDS = 5
THREADS = 32
"""Enough that passes and loading never leave a commit without one."""


class _Repeats(logging.Filter):
    """While a broker is away, aiokafka logs the same few lines thousands of times a second."""

    def __init__(self) -> None:
        super().__init__()
        self._last_logged: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        line = record.pathname, record.lineno
        if (
            record.name.startswith("aiokafka")
            and record.created < self._last_logged.get(line, 0) + QUIET_SECONDS
        ):
            return False
        self._last_logged[line] = record.created
        return True


def run_worker(settings: Settings) -> NoReturn:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger().handlers[0].addFilter(_Repeats())
    logging.getLogger("stream_app").setLevel(logging.INFO)
    logging.getLogger("stream_app.worker.app").setLevel(logging.WARNING)  # Faust chatters under this name.
    # The event loop gives up the GIL at every socket call, and by default waits 5 ms to get it back.
    sys.setswitchinterval(0.0002)
    # A run of events is thousands of short-lived objects with no cycles among them.
    gc.set_threshold(100_000, 50, 100)
    use_bare_records()
    uvloop.run(_supervise(settings))
    raise AssertionError("unreachable")


async def _supervise(settings: Settings) -> NoReturn:
    loop = asyncio.get_running_loop()
    loop.set_default_executor(ThreadPoolExecutor(THREADS))
    stopping, errors = asyncio.Event(), list[BaseException]()
    for stop_signal in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(stop_signal, stopping.set)

    def fail(error: BaseException) -> None:
        if not stopping.is_set():
            errors.append(error)
        stopping.set()

    serving = asyncio.create_task(_serve(settings, stopping, fail))
    serving.add_done_callback(lambda task: fail(task.exception() or ReputationError("the worker ended")))
    await stopping.wait()
    await asyncio.wait([serving], timeout=STOP_SECONDS)
    for error in errors:
        _explain(error)
    logging.shutdown()
    os._exit(1 if errors else 0)  # A pass cannot be interrupted, and nothing is lost by not waiting for it.


async def _serve(settings: Settings, stopping: asyncio.Event, fail: Callable[[BaseException], None]) -> None:
    async with connect(settings) as services:
        await asyncio.to_thread(warm_up)
        gc.freeze()
        owner = Owner(services)
        with TemporaryDirectory() as folder:  # Faust insists on one.
            async with (
                Group.join(services, owner) as group,
                create_app(services, group, owner, Path(folder), fail),
            ):
                log.info("worker %s has started", services.name)
                await stopping.wait()


def _explain(error: BaseException) -> None:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    expected = isinstance(error, ReputationError | KafkaError)
    log.critical("stopping: %s", error, exc_info=None if expected else error)
