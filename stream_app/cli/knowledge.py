"""`reputation trust`, `untrust` and `known`"""

from typing import Annotated, TypeAlias

from typer import Argument, Option

from stream_app.cli.running import with_control
from stream_app.cli.terminal import say

Raters: TypeAlias = Annotated[list[str] | None, Argument(metavar="RATER...")]
RatersFile: TypeAlias = Annotated[
    str | None, Option("--file", metavar="FILE", help="More raters, one a line or in a column called rater.")
]
Encoding: TypeAlias = Annotated[
    str | None, Option("--encoding", metavar="NAME", help="For a file that is not UTF-8, such as cp1252.")
]


def trust(board: str, raters: Raters = None, file: RatersFile = None, encoding: Encoding = None) -> None:
    """Vouch for raters. They anchor the scores and the others' reputations, and are never flagged."""
    _trust(board, raters, file, encoding, trusted=True)


def untrust(board: str, raters: Raters = None, file: RatersFile = None, encoding: Encoding = None) -> None:
    """Make trusted raters ordinary ones again."""
    _trust(board, raters, file, encoding, trusted=False)


def known(
    board: str,
    file: Annotated[
        str, Argument(metavar="FILE", help="With the columns item and value. - is standard input.")
    ],
    forget: Annotated[bool, Option("--forget", help="Forget the values of the file's items.")] = False,
    encoding: Encoding = None,
) -> None:
    """Give items their true values, which judge the raters and correct the other items' scores."""
    from reputation.files.knowledge import known_changes
    from reputation.scoring.explanation.account import counted
    from stream_app.admin.knowledge import know

    values = known_changes(board, file, forget, say, encoding)
    unseen = with_control(lambda control: know(control, board, values))
    say(f"{'forgot' if forget else 'gave'} {counted(len(values), 'known value')} on {board!r}")
    _point_out(unseen, "items that have no rating so far")


def _trust(
    board: str, raters: list[str] | None, file: str | None, encoding: str | None, trusted: bool
) -> None:
    from reputation.files.knowledge import given_ids, ids_of
    from reputation.scoring.explanation.account import counted
    from stream_app.admin import knowledge

    ids = ids_of("rater", raters or (), () if file is None else given_ids(file, "rater", say, encoding))
    unseen = with_control(lambda control: knowledge.trust(control, board, ids, trusted))
    say(f"{'trusted' if trusted else 'stopped trusting'} {counted(len(ids), 'rater')} on {board!r}")
    _point_out(unseen, "raters who have nothing that counts there so far")


def _point_out(ids: list[str], which: str) -> None:
    from reputation.files.sheet import listed

    if ids:
        say(f"warning: {which}: {len(ids):,} ({listed(ids)})")
