"""Runs the Faust app for `reputation worker`: until it is told to stop, or something fails."""

import asyncio
import gc
import logging
import os
import signal
import sys
from typing import NoReturn

import uvloop
from aiokafka.errors import KafkaError

from reputation.errors import ReputationError
from stream_app.kafka.internals.records import use_bare_records
from stream_app.worker.application import WorkerApp

log = logging.getLogger(__name__)

STOP_SECONDS = 5
QUIET_SECONDS = 5

_last_logged: dict[tuple[str, int], float] = {}


def run_worker(app: WorkerApp) -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger().handlers[0].addFilter(_is_news)
    logging.getLogger("stream_app").setLevel(logging.INFO)
    logging.getLogger("mode.timers").setLevel(logging.ERROR)  # It warns of every check that Kafka delays.
    # The event loop gives up the GIL at every socket call, and by default waits 5 ms to get it back.
    sys.setswitchinterval(0.0002)
    # A poll of events is thousands of short-lived objects with no cycles among them.
    gc.set_threshold(100_000, 50, 100)
    use_bare_records()
    uvloop.run(_supervise(app))


async def _supervise(app: WorkerApp) -> NoReturn:
    async def serve() -> None:
        await app.start()
        await app.wait_until_stopped()

    stopping, serving = asyncio.Event(), asyncio.create_task(serve())
    serving.add_done_callback(lambda _: stopping.set())
    for stop_signal in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(stop_signal, stopping.set)
    await stopping.wait()
    error = app.crash_reason or (serving.exception() if serving.done() else None)
    await asyncio.wait([asyncio.create_task(app.stop())], timeout=STOP_SECONDS)
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if error:
        expected = isinstance(error, ReputationError | KafkaError)
        log.critical("stopping: %s", error, exc_info=None if expected else error)
    logging.shutdown()
    os._exit(1 if error else 0)  # A pass cannot be interrupted, and nothing is lost by not waiting for it.


def _is_news(record: logging.LogRecord) -> bool:
    """While a broker is away, aiokafka logs the same few lines thousands of times a second."""
    line = record.pathname, record.lineno
    if record.name.startswith("aiokafka") and record.created < _last_logged.get(line, 0) + QUIET_SECONDS:
        return False
    _last_logged[line] = record.created
    # With this prefix, mode tells of each service's start and stop, and of the error that is logged last.
    return not str(record.msg).startswith("[^")
