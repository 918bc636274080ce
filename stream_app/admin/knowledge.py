"""Tells a board whom to trust and what is true, and says which of the ids it has no judgement for."""

from collections.abc import Iterator, Mapping, Sequence

from reputation.errors import InputError
from reputation.model.knowledge import check_known
from state.scoreboard.layout import Subject
from state.scoreboard.read import Reader, find_summary, read
from stream_app.admin.control import Control
from stream_app.ledger.records import Know, Trust

COMMAND_BYTES = 32_000
"""Half of the least `max.message.bytes` that a worker accepts."""
IDS_AT_ONCE = 200
"""Redis serves nobody else while it looks so many up."""


async def trust(control: Control, board: str, raters: Sequence[str], trusted: bool = True) -> list[str]:
    """Returns the raters who have nothing on the board so far."""
    if not raters:
        raise InputError("name at least one rater")
    await control.give(*(Trust(board, some, trusted) for some in _portions(raters)))
    return await _unseen(control, board, "rater", raters)


async def know(control: Control, board: str, values: Mapping[str, float | None]) -> list[str]:
    """None forgets an item's value. Returns the items that have no rating so far."""
    if not values:
        raise InputError("name at least one item")
    if summary := await find_summary(control.store, board):  # So that a long list is refused as a whole.
        check_known(board, summary.definition, values)
    await control.give(
        *(Know(board, {item: values[item] for item in some}) for some in _portions(list(values)))
    )
    return await _unseen(control, board, "item", list(values))


def _portions(ids: Sequence[str]) -> Iterator[list[str]]:
    some, size = list[str](), 0
    for id_ in ids:
        some.append(id_)
        if (size := size + len(id_.encode()) + 12) > COMMAND_BYTES:  # Framing and a value take 12 at most.
            yield some
            some, size = [], 0
    yield from [some] * bool(some)


async def _unseen(control: Control, board: str, subject: Subject, ids: Sequence[str]) -> list[str]:
    async def seen(reader: Reader) -> list[str]:
        if len(ids) > IDS_AT_ONCE:
            return (await reader.everything(subject)).ids
        return (await reader.rows(subject, await reader.find(subject, ids))).ids

    found = set(await read(control.store, board, seen))
    return [id_ for id_ in ids if id_ not in found]
