"""What the user has said of a file's columns, and which of its rows is the header."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise, takewhile
from typing import Self, TypeAlias

from reputation.errors import InputError
from reputation.files.cells.values import MISSING
from reputation.files.headers import ROLES, claims
from reputation.files.sheet import Notify, Question, Sheet, Top, quoted

Columns: TypeAlias = str | Mapping[str, str | Sequence[str]] | None

NONE = "-"
"""In place of a column's name: the role has no column."""
SETTINGS = {"dates": ("day-first", "month-first"), "header": ("yes", "no")}
REPEATABLE = ("value", "criterion", "skip")
GRID_ROLES = ("item", "rater", "value", "time", "skip")
USUAL_ROLES = ("rater", "item", "value")

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|true|false", re.IGNORECASE)


@dataclass(frozen=True)
class Roles:
    named: Mapping[str, list[str]] = field(default_factory=dict)
    """By role, the names of columns or their numbers from 1. Those under `skip` take no role."""
    dates: str | None = None
    header: str | None = None
    grid: bool = False

    @classmethod
    def parse(cls, columns: Columns, grid: bool = False) -> Self:
        """
        >>> Roles.parse("item,-,rater,value=Taste,value=Smell").named
        {'item': ['1'], 'rater': ['3'], 'value': ['Taste', 'Smell']}
        """
        named: dict[str, list[str]] = {}
        for role, name in _pairs(columns):
            if role.strip(" -"):
                named.setdefault(role.strip().lower(), []).append(str(name).strip())
        for role, names in named.items():
            if role not in (*ROLES, *SETTINGS, "skip"):
                raise InputError(f"--columns: there is no role {role!r}: choose from {', '.join(ROLES)}")
            if len(names) > 1 and role not in REPEATABLE:
                raise InputError(f"--columns gives a role twice: {role}")
            if role in SETTINGS and names[0] not in SETTINGS[role]:
                raise InputError(f"--columns: {role} is {' or '.join(SETTINGS[role])}, not {names[0]!r}")
            if grid and role not in (*GRID_ROLES, *SETTINGS):
                raise InputError(f"--columns: a grid has no {role}: choose from {', '.join(GRID_ROLES)}")
        settings = {name: named.pop(name)[0] for name in SETTINGS if name in named}
        return cls(named, grid=grid, **settings)

    def lacks(self, role: str) -> bool:
        return self.named.get(role) == [NONE]

    def places(self, sheet: Sheet) -> dict[str, list[int]]:
        """The columns that the user has named, by role."""
        named = {role: names for role, names in self.named.items() if not self.lacks(role)}
        places = {role: [find_column(sheet, name) for name in names] for role, names in named.items()}
        if len(set().union(*places.values())) < sum(map(len, places.values())):
            raise InputError("--columns gives one column two roles")
        return places

    @property
    def narrowest(self) -> int:
        return 2 if self.grid or self.lacks("rater") or "loser" in self.named else len(USUAL_ROLES)

    def recognised(self, row: list[str]) -> int:
        """How many of a row's cells would have a role, were it the header."""
        given = {name.casefold() for names in self.named.values() for name in names if not name.isdigit()}
        found = sum(cell.casefold() in given - {NONE} or bool(cell[1:] and claims(cell)) for cell in set(row))
        return found if found >= len(USUAL_ROLES) or (found > 1 and _all_words(row)) else 0

    def find_header(self, top: Top) -> int | None:
        """The header's place among the first rows, below any title."""
        if self.header == "no":
            return None
        if self.grid:
            filled = [sum(map(bool, row[1:])) for row in top]
            wide = [place for place, cells in enumerate(filled) if 2 * cells > max(filled)] or [0]
            above_numbers = takewhile(lambda place: not _mostly_numbers(top[place][1:]), wide)
            best = max(above_numbers, key=filled.__getitem__, default=wide[0])
            return best if self.header or _heads_a_grid(top[best]) else None
        best = max(range(len(top)), key=lambda place: self.recognised(top[place]))
        if self.recognised(top[best]):
            return best
        filled = [sum(map(bool, row)) for row in top]
        first = next(place for place, cells in enumerate(filled) if cells >= min(self.narrowest, max(filled)))
        return first if self.header or _all_words(top[first]) else None


def below_header(sheet: Sheet, notify: Notify) -> Sheet:
    """Qualtrics follows its header with the questions' texts, and then with a row of import ids."""
    corners = sheet.opening["0"].head(2).to_list() if sheet.typed_by_hand else []
    rows = max((row for row, cell in enumerate(corners, 1) if '"ImportId"' in (cell or "")), default=0)
    if not rows:
        return sheet
    notify(f"{sheet.name}: {sheet.unit}s below the header, taken for part of it: {rows}")
    batches = iter(sheet.batches)
    return replace(sheet, batches=chain([next(batches)[rows:]], batches))


def find_column(sheet: Sheet, name: str) -> int:
    header = sheet.header or []
    for wanted, spelled in ((name, header), (name.casefold(), [cell.casefold() for cell in header])):
        if wanted in spelled:
            return spelled.index(wanted)
    if name.isdecimal() and 1 <= int(name) <= sheet.width:
        return int(name) - 1
    raise InputError(f"{sheet.name} has no column {name!r}")


def columns_option(sheet: Sheet, role: str, *places: int) -> str:
    """The option that gives a role to some columns, as typed. A number stands for an awkward name."""
    header, names = sheet.header or [""] * sheet.width, []
    for place in places:
        usable = header[place].strip(NONE) and "," not in header[place] and header.count(header[place]) == 1
        names.append(header[place] if usable and header[place].isprintable() else place + 1)
    return "--columns " + shlex.quote(",".join(f"{role}={name}" for name in names))


def _pairs(columns: Columns) -> list[tuple[str, str]]:
    if isinstance(columns, str):
        parts = [part.partition("=") for part in columns.split(",")]
        return [(role, name if equals else str(place)) for place, (role, equals, name) in enumerate(parts, 1)]
    return [
        (role, str(name))
        for role, names in (columns or {}).items()
        for name in (names if isinstance(names, list | tuple) else [names])
    ]


def _heads_a_grid(row: list[str]) -> bool:
    """A row of numbers could be ids, or the first of the ratings."""
    corner, *across = row or [""]
    cells = [cell for cell in across if cell.casefold() not in MISSING]
    if not corner or claims(corner) or not cells or not all(map(_NUMBER.fullmatch, cells)):
        return True
    ascending = all(map(str.isdecimal, cells)) and all(float(a) < float(b) for a, b in pairwise(cells))
    if ascending != bool(_NUMBER.fullmatch(corner)):
        return ascending
    raise Question(
        f"the row {quoted(','.join(row))} could be the header or hold ratings",
        "say which with --columns header=no or --columns header=yes",
    )


def _mostly_numbers(row: list[str]) -> bool:
    return 2 * sum(map(bool, map(_NUMBER.fullmatch, row))) > sum(map(bool, row))


def _all_words(row: list[str]) -> bool:
    return not any(map(_NUMBER.fullmatch, row))
