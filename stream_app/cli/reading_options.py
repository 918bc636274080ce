"""The options that say how to read a file, which every command that takes one has."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

if TYPE_CHECKING:
    from reputation.files import Reading


def _option(*names: str, **settings: Any) -> Any:
    return Option(*names, rich_help_panel="Reading the file", **settings)


def _reading(
    board: Annotated[str | None, _option(metavar="NAME", help="The board of rows that name none.")] = None,
    columns: Annotated[
        list[str] | None,
        _option(
            metavar="ROLES",
            help="What the columns hold: by name (rater=judge,value=taste) or in order (item,rater,-,value). "
            "Give rater=- if there is none, and dates=day-first or dates=month-first for 01/02/2024.",
        ),
    ] = None,
    values: Annotated[
        list[str] | None,
        _option(
            metavar="WORD=N,...", help="Numbers for words, as in no=0,yes=1. 99= makes 99 a missing value."
        ),
    ] = None,
    grid: Annotated[
        bool, _option("--grid", help="The sheet has a row per item and a column per rater.")
    ] = False,
    rankings: Annotated[
        bool | None,
        _option("--rankings/--no-rankings", help="Whether the numbers are ranks, with 1 first."),
    ] = None,
    unlisted: Annotated[
        Literal["unseen", "below"], _option(help="How to take the items that a ranking leaves out.")
    ] = "unseen",
    repeats: Annotated[
        Literal["latest", "all"] | None, _option(help="Which count, where a rater rates an item again.")
    ] = None,
    exclude: Annotated[
        list[str] | None, _option(metavar="RATER", help="Leave this rater out. Repeat it for more.")
    ] = None,
    encoding: Annotated[
        str | None, _option(metavar="NAME", help="For text that is not UTF-8, such as cp1252.")
    ] = None,
) -> "Reading":
    return {
        "board": board,
        "columns": ",".join(columns or ()) or None,
        "values": ",".join(values or ()) or None,
        "grid": grid,
        "rankings": rankings,
        "unlisted": unlisted,
        "repeats": repeats,
        "exclude": exclude or (),
        "encoding": encoding,
    }


def reads_a_file(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command these options in place of its parameter `reading`, in which it gets them."""
    signature, offered = inspect.signature(command), inspect.signature(_reading).parameters
    shared = {name: option for name, option in offered.items() if name not in signature.parameters}

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        reading = _reading(**{name: arguments.pop(name) for name in shared})
        command(**arguments, reading=reading)

    own = [parameter for name, parameter in signature.parameters.items() if name != "reading"]
    parameters = [*own, *shared.values()]
    vars(with_options)["__signature__"] = signature.replace(parameters=parameters)
    with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_options
