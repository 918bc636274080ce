"""Which row is the header, and what each column holds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from typing import Self

from reputation.errors import InputError
from reputation.events.fields import TEXT, Column
from reputation.events.types import FIELDS
from reputation.files.sheet import Notify, Sheet, Top, quoted

ROLES = {name: field.column for name, field in FIELDS.items()}
ROLES["rank"] = Column("<f8", "ranking position | place order preference")
"""A file gives a ranking as a row for each item, so `rank` is a role though no event has it."""
DATE_ORDERS = ("day-first", "month-first")
SKIP = "-"
WEAK = 6
"""The strength of a claim by a name after the bar. Each tier has three: `userId`, `user`, `userName`."""

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|true|false", re.IGNORECASE)


@dataclass(frozen=True)
class Roles:
    """The roles that a file must fill, and what the user has said of its columns."""

    needed: tuple[str, ...] = ("rater", "item", "value")
    """`rank` may stand in for `value`."""
    named: Mapping[str, str] = field(default_factory=dict)
    """A column's name, or its number from 1, by role."""
    dates: str | None = None
    grid: bool = False

    @classmethod
    def parse(cls, columns: str | Mapping[str, str] | None, grid: bool = False) -> Self:
        """
        >>> Roles.parse("item,-,rater,value=Taste").named
        {'item': '1', 'rater': '3', 'value': 'Taste'}
        """
        if isinstance(columns, str):
            parts = [part.partition("=") for part in columns.split(",")]
            pairs = [(role, name if equals else str(k)) for k, (role, equals, name) in enumerate(parts, 1)]
        else:
            pairs = list((columns or {}).items())
        pairs = [(role.strip().lower(), str(name).strip()) for role, name in pairs if role.strip(" -")]
        named = dict(pairs)
        if len(named) < len(pairs):
            raise InputError("--columns gives a role twice")
        dates = named.pop("dates", None)
        if dates not in (None, *DATE_ORDERS):
            raise InputError(f"--columns: dates are {' or '.join(DATE_ORDERS)}, not {dates!r}")
        for role in named.keys() - ROLES:
            raise InputError(f"--columns: there is no role {role!r}: choose from {', '.join(ROLES)}")
        if grid and named:
            raise InputError("--grid takes its ids from the first row and column, so it takes no --columns")
        return cls(named=named, dates=dates, grid=grid)

    @property
    def narrowest(self) -> int:
        return 2 if self.grid else len(self.needed)

    def recognised(self, row: list[str]) -> int:
        """How many roles a row would name, were it the header."""
        given = {name.casefold() for name in self.named.values() if not name.isdigit() and name != SKIP}
        usual = {role for cell in set(row) if cell.casefold() not in given for role in claims(cell)}
        found = len(usual) + len(given & {cell.casefold() for cell in row})
        return found if found >= len(self.needed) or (found > 1 and _all_words(row)) else 0

    def find_header(self, top: Top) -> int | None:
        """The header's place among the first rows, below any title."""
        if self.grid:
            return max(range(len(top)), key=lambda place: sum(map(bool, top[place][1:])))
        best = max(range(len(top)), key=lambda place: self.recognised(top[place]))
        if self.recognised(top[best]):
            return best
        wide = [place for place, row in enumerate(top) if sum(map(bool, row)) >= self.narrowest]
        return wide[0] if wide and _all_words(top[wide[0]]) else None

    def assign(self, sheet: Sheet, notify: Notify) -> dict[str, str]:
        """Each role's column in the sheet's batches."""
        places = {role: _find(sheet, name) for role, name in self.named.items() if name != SKIP}
        if sheet.title_rows:
            notify(f"{sheet.name}: {sheet.unit}s above the header, taken for a title: {sheet.title_rows}")
        if sheet.header:
            if places and sheet.typed_by_hand and not self.recognised(sheet.header):
                notify(f"{sheet.name}: took {quoted(','.join(sheet.header))} for the header")
            places |= self._by_name(sheet, sheet.header, places)
        elif not places:
            usual = [role for role in (*self.needed, "time") if role not in self.named]
            if self.narrowest <= sheet.width <= len(self.needed) + 1:
                places = {role: place for place, role in enumerate(usual[: sheet.width])}
                notify(f"{sheet.name} has no header: took its columns for {','.join(places)}")
        self._check(sheet, places)
        return {role: str(place) for role, place in places.items()}

    def _by_name(self, sheet: Sheet, header: list[str], given: dict[str, int]) -> dict[str, int]:
        """The best claims are settled first, so that `place` is a rank beside `item`, and else an item."""
        places, closed = dict(given), set(self.named)
        bids = [
            (strength, role, k) for k, name in enumerate(header) for role, strength in claims(name).items()
        ]
        for strength, role in sorted({bid[:2] for bid in bids}):
            rivals = [k for *bid, k in bids if bid == [strength, role] and k not in places.values()]
            measured = {"value", "rank"} & places.keys()
            if role in ("value", "rank") and measured and (measured & given.keys() or strength >= WEAK):
                continue
            if role in closed or not rivals:
                continue
            if len(rivals) > 1:
                names = " or ".join(quoted(header[k]) for k in rivals)
                raise InputError(
                    f"{sheet.name}: the {role} could be {names}: choose with --columns {role}=NAME"
                )
            places[role] = rivals[0]
            closed.add(role)
        return places

    def _check(self, sheet: Sheet, places: dict[str, int]) -> None:
        if {"value", "rank"} <= places.keys():
            raise InputError(
                f"{sheet.name} has values and ranks: choose with --columns value=NAME or rank=NAME"
            )
        if len(set(places.values())) < len(places):
            raise InputError("--columns gives one column two roles")
        filled = {"value" if role == "rank" else role for role in places}
        if not (missing := [role for role in self.needed if role not in filled]):
            return
        if sheet.header:
            found = "among " + ", ".join(map(quoted, sheet.header[:12])) + ", ..." * (sheet.width > 12)
            fix = ",".join(f"{role}=NAME" for role in missing)
        else:
            found, fix = f"as it has no header and {sheet.width} columns", ",".join(self.needed)
        advice = f": say which with --columns {fix}, or give --grid for a sheet of items by raters"
        problem = f"{sheet.name}: found no column for the {' or the '.join(missing)}, {found}"
        raise InputError(problem + advice * ("rater" in self.needed))


def claims(name: str) -> dict[str, int]:
    """The roles that a column's name suggests. A lower number is a better claim.

    >>> claims("movieId"), claims("Rating (1-5)"), claims("notes")
    ({'item': 3}, {'value': 4}, {})
    """
    return _spellings().get(re.sub(r"\([^()]*\)|[\W_]", "", name.casefold()), {})


@cache
def _spellings() -> dict[str, dict[str, int]]:
    usual = {role: column.aliases for role, column in ROLES.items() if column.aliases is not None}
    spellings: dict[str, dict[str, int]] = {role: {role: -1} for role in usual}
    for role, aliases in usual.items():
        suffixes = {"id": 0, "": 1, "name": 2} if ROLES[role].dtype == TEXT else {"": 1}
        for tier, stems in enumerate([role.replace("_", ""), *aliases.split("|")]):
            for stem, (suffix, form) in product(stems.split(), suffixes.items()):
                spellings.setdefault(stem + suffix, {}).setdefault(role, 3 * tier + form)
    return spellings


def _find(sheet: Sheet, name: str) -> int:
    header = sheet.header or []
    for wanted, spelled in ((name, header), (name.casefold(), [cell.casefold() for cell in header])):
        if wanted in spelled:
            return spelled.index(wanted)
    if name.isdecimal() and 1 <= int(name) <= sheet.width:
        return int(name) - 1
    raise InputError(f"{sheet.name} has no column {name!r}")


def _all_words(row: list[str]) -> bool:
    return not any(map(_NUMBER.fullmatch, row))
