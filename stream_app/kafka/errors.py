"""How using Kafka can fail: for a while, which is waited out, or for want of a right, which is named."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from aiokafka import errors
from aiokafka.errors import KafkaError

from reputation.errors import ReputationError

Result = TypeVar("Result")

PATIENCE_SECONDS = 60
RETRY_SECONDS = 0.1


class KafkaUnavailableError(ReputationError):
    """The same request may well succeed later."""


class MissingRightError(KafkaError):  # type: ignore[misc]
    def __str__(self) -> str:
        return "its ACLs do not allow {} on the {} {}".format(*self.args)


def is_transient(error: Exception) -> bool:
    timed_out = isinstance(error, KafkaUnavailableError | errors.KafkaTimeoutError)
    return timed_out or (isinstance(error, KafkaError) and error.retriable)


async def retry(attempt: Callable[[], Awaitable[Result]], seconds: float = PATIENCE_SECONDS) -> Result:
    """Try again while brokers fail or leaders move. aiokafka does that only for producing and fetching."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return await attempt()
        except Exception as error:
            if not is_transient(error) or time.monotonic() > deadline:
                raise
        await asyncio.sleep(RETRY_SECONDS)


@contextmanager
def needing(right: str) -> Iterator[None]:
    """A broker says only that something is not allowed. The caller knows which right it was using."""
    try:
        yield
    except errors.TopicAuthorizationFailedError as error:
        raise MissingRightError(right, "topic", error.args[0]) from None
    except errors.GroupAuthorizationFailedError as error:
        raise MissingRightError(right, "group", error.args[0]) from None


def check(code: int, right: str, name: str, detail: str | None = None) -> None:
    """Raise the error, if any, that a broker gave about a topic or a group."""
    if code:
        with needing(right):
            raise errors.for_code(code)(*filter(None, [name, detail]))
