"""How numbers, times and links appear on the pages."""

import math
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import quote, urlencode

from reputation.model.scale import Scale
from reputation.scoring.rows import ItemRow

MOST_TICKS = 6


@dataclass(frozen=True)
class Axis:
    """Round numbers that span some items' intervals and plain means."""

    ticks: list[float]

    @classmethod
    def around(cls, rows: Iterable[ItemRow], scale: Scale | None) -> Self:
        marks = ((row.score, row.low, row.high, row.methods.get("mean")) for row in rows)
        values = [value for each in marks for value in each if value is not None] or [0]
        low, high = min(values), max(values)
        span = max(high - low, (scale.width if scale else 1) / 10)
        unit = 10 ** math.floor(math.log10(span / MOST_TICKS))
        step = next(unit * size for size in (1, 2, 5, 10, 20) if span / (unit * size) <= MOST_TICKS - 1)
        first, last = math.floor(low / step + 1e-6), math.ceil(high / step - 1e-6)
        if first == last:
            first, last = (first - 1, last) if scale and high >= scale.high else (first, last + 1)
        return cls([tick * step for tick in range(first, last + 1)])

    def at(self, value: float) -> str:
        """
        >>> Axis([3, 4, 5]).at(4.5)
        '75.00%'
        """
        return f"{(value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.2%}"


def url(path: str, **query: Any) -> str:
    """
    >>> url("/item", board="a b", item="..", offset=None)
    '/item?board=a%20b&item=..'
    """
    given = urlencode({name: value for name, value in query.items() if value is not None}, quote_via=quote)
    return f"{path}?{given}" if given else path


def fixed(value: float | None, places: int, sign: str = "") -> str:
    """
    >>> fixed(0.5, 2, "+"), fixed(-0.001, 2, "+"), fixed(None, 2)
    ('+0.50', '0.00', '–')
    """
    if value is None:
        return "–"
    return f"{value:{sign if round(value, places) else ''}z,.{places}f}".replace("-", "−")


def duration(seconds: float) -> str:
    """
    >>> duration(0.4), duration(200), duration(200_000)
    ('0 s', '3 min', '2 days')
    """
    for unit, length in ("days", 86400), ("h", 3600), ("min", 60):
        if seconds >= 2 * length:
            return f"{seconds // length:,.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"


def ban_command(board: str, rater: str) -> str | None:
    """None if an id would not survive being copied from the page."""
    options_end = ["--"] if "-" in (board[0], rater[0]) else []
    return (
        shlex.join(["reputation", "ban", *options_end, board, rater])
        if (board + rater).isprintable()
        else None
    )
