"""Half-lives as people write them."""

import re
from datetime import timedelta
from typing import TypeAlias

from reputation.errors import InputError

HalfLife: TypeAlias = str | timedelta
"""Such as "365d", or "off"."""

OFF = 0.0
UNITS = {
    "seconds": 1.0,
    "minutes": 60.0,
    "hours": 3600.0,
    "days": 86400.0,
    "weeks": 7 * 86400.0,
    "months": 365 / 12 * 86400,
    "years": 365 * 86400.0,
}
SHORTEST, LONGEST = UNITS["seconds"], 1000 * UNITS["years"]

_WRITTEN = re.compile(r"(\d+\.?\d*|\.\d+) ?([a-z]+)")


def parse_half_life(given: HalfLife) -> float:
    """In seconds, or `OFF`. A unit may be cut short, as far as it stays clear.

    >>> parse_half_life("365d"), parse_half_life("1.5 Hours"), parse_half_life("off")
    (31536000.0, 5400.0, 0.0)
    """
    if isinstance(given, timedelta):
        seconds = given.total_seconds()
    elif (text := str(given).strip().lower()) == "off":
        return OFF
    else:
        written = _WRITTEN.fullmatch(text)
        units = [unit for unit in UNITS if written and unit.startswith(written[2])]
        if not written or len(units) != 1:
            raise InputError(
                f"half-life {given!r}: write off, or a number and s, min, h, d, w, mo or y, as in 365d"
            )
        seconds = float(written[1]) * UNITS[units[0]]
    if not SHORTEST <= seconds <= LONGEST:
        raise InputError(f"a half-life is from a second to 1,000 years, or off, and not {given}")
    return seconds


def half_life_text(seconds: float | None) -> str:
    """
    >>> half_life_text(365 * 86400), half_life_text(5400), half_life_text(None)
    ('365d', '90min', 'off')
    """
    if not seconds:
        return "off"
    whole = (("d", UNITS["days"]), ("h", UNITS["hours"]), ("min", UNITS["minutes"]))
    letters, unit = next((each for each in whole if seconds % each[1] == 0), ("s", 1))
    return f"{seconds / unit:.15g}{letters}"
