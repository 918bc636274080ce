"""`reputation send`"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Option

from reputation.errors import InputError
from stream_app.cli import options
from stream_app.cli.reading_options import reads_a_file
from stream_app.cli.running import run
from stream_app.cli.terminal import progress, say

if TYPE_CHECKING:
    from reputation.files import Reading
    from reputation.model.logs import Log
    from reputation.model.scale import Scale


@reads_a_file
def send(
    file: options.FileArgument,
    scale: options.ScaleOption = None,
    speed: Annotated[
        float | None, Option(metavar="X", help="Replay at X times real time, rather than flat out.")
    ] = None,
    wait: Annotated[bool, Option("--wait", help="Return only when the scores include the log.")] = False,
    *,
    reading: "Reading",
) -> None:
    """Stream a historical log in time order, declaring its boards if they are new."""
    from reputation.files import read_logs
    from reputation.model.scale import Scale

    if speed is not None and not speed > 0:
        raise InputError("--speed must be above 0")
    given = None if scale is None else Scale.parse(scale)
    with progress(f"Reading {file}"):
        logs = read_logs(file, notify=say, **reading)
    run(_send(logs, given, speed, wait))


async def _send(logs: Sequence["Log"], scale: "Scale | None", speed: float | None, wait: bool) -> None:
    from stream_app.admin.backfill import count_replaced, declare_boards, send_logs
    from stream_app.admin.control import open_control
    from stream_app.settings import Settings

    async with open_control(Settings()) as control:
        with progress("Declaring boards"):
            for note in await declare_boards(control, logs, scale):
                say(note)
        total = sum(map(len, logs))
        with progress("Sending", total) as advance:
            sent = await send_logs(control, logs, speed, advance)
        boards = f"board {logs[0].board!r}" if len(logs) == 1 else f"{len(logs):,} boards"
        say(f"sent {total:,} events to {boards}; {sum(map(count_replaced, logs)):,} replaced by later ones")
        if wait:
            with progress("Waiting for the scores"):
                await control.settle(sent)
            say("the scores include them")
