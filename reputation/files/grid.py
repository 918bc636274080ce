"""The layout of a sheet of items by raters: which way round it is, and which of its columns hold cells."""

from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl

from reputation.errors import InputError
from reputation.files.cells.numbers import loose_numbers
from reputation.files.cells.times import holds_times
from reputation.files.cells.types import as_text, usable
from reputation.files.cells.values import Values
from reputation.files.headers import claims, place_named, surely
from reputation.files.layout import Layout, Spread, filled_rows
from reputation.files.roles import USUAL_ROLES, Roles, columns_option
from reputation.files.sheet import LINE, Notify, Question, Sheet, listed, quoted, trimmed
from reputation.files.summaries import summarises, summary_columns, summary_rows


def grid_layout(sheet: Sheet, roles: Roles, values: Values, notify: Notify) -> tuple[Sheet, Layout]:
    """The sheet without its rows of summaries, and its layout."""
    grid = _Grid(sheet, roles, notify)
    down, ids = grid.find_ids()
    across = "item" if down == "rater" else "rater"
    if "value" not in roles.named:
        grid.drop_summaries(ids)
    names = {place: sheet.column_name(place) for place in grid.cells}
    ranks = {place: str(rank) for place, name in names.items() if (rank := place_named(name))}
    if len(ranks) > 1 and not roles.named.keys() & {"item", "value"}:
        notify(f"{sheet.name}: took the cells under {listed([names[place] for place in ranks])} for items")
        down, spread = "rater", Spread(ranks, named="rank", held="item")
    else:
        grid.check_cells(values)
        spread = Spread(names, named=across, held="value")
        if ids is None or sheet.column_name(ids).casefold() != down:
            notify(f"{sheet.name}: took each row for {'a rater' if down == 'rater' else 'an item'}")
    if ids is None and down == "item":
        ids, grid.rows = (
            sheet.width,
            grid.rows.with_columns(pl.format("row {}", LINE).alias(str(sheet.width))),
        )
    places = {role: place for role, place in {down: ids, "time": grid.time}.items() if place is not None}
    return replace(sheet, batches=[grid.rows]), Layout(places, spread=spread)


class _Grid:
    def __init__(self, sheet: Sheet, roles: Roles, notify: Notify) -> None:
        self._sheet, self._roles, self._notify, self._given = sheet, roles, notify, roles.places(sheet)
        if not self._given and all(
            any(surely(name, role) for name in sheet.header or ()) for role in USUAL_ROLES
        ):
            raise InputError(
                f"{sheet.name} has a column for the rater and one for the item: leave out --grid"
            )
        rows = [batch.filter(filled_rows(batch.drop(LINE))) for batch in sheet.batches]
        if not sum(map(len, rows)):
            raise InputError(f"{sheet.name} has no rows of data")
        self.rows = pl.concat(rows)
        named = {place for places in self._given.values() for place in places}
        free = [place for place in range(sheet.width) if place not in named and self._is_used(place)]
        times = [place for place in free if holds_times(self._column(place), self._named_as_time(place))]
        self._free, self._is_form = [place for place in free if place not in times], bool(times)
        self.time = None if roles.lacks("time") else next(iter(self._given.get("time", times)), None)
        if times:
            notify(f"{sheet.name}: took {listed([sheet.column_name(place) for place in times])} for times")

    @property
    def cells(self) -> list[int]:
        """The places of the columns that hold judgements."""
        return self._given.get("value", self._free)

    def find_ids(self) -> tuple[str, int | None]:
        """What each row is about, and the column that names it, if one does."""
        sheet, named = self._sheet, [role for role in ("item", "rater") if role in self._roles.named]
        if len(named) > 1:
            raise InputError("--columns: a grid's rows are its items or its raters, so give only one of them")
        if named:
            return named[0], self._given.get(named[0], [None])[0]
        if not self._free:
            return "rater", None
        first, corner = self._free[0], sheet.column_name(self._free[0])
        is_form = (self._is_form or self.time is not None) and not surely(corner, "item")
        down = "rater" if is_form or surely(corner, "rater") else "item"
        if claims(corner) or (sheet.header and not corner) or not self._could_be_cells(first):
            return down, self._free.pop(0)
        if is_form or not sheet.header:
            return down, None
        raise Question(
            f"{sheet.name}: the first column, {quoted(corner)}, could hold ids or ratings",
            f"give {columns_option(sheet, 'item', first)} if it names the items, "
            "--columns rater=- if each row is a rater, or --columns item=- if each is an item",
        )

    def drop_summaries(self, ids: int | None) -> None:
        """Totals and means would otherwise be scored with the rest."""
        sheet, dropped = self._sheet, []
        for place in summary_columns({place: sheet.column_name(place) for place in self._free}):
            dropped.append(sheet.column_name(place))
            self._free.remove(place)
        if ids is not None:
            names = trimmed(as_text(usable(self._column(ids), "id", sheet))).fill_null("")
            kept = len(names) - summary_rows(names.to_list())
            dropped, self.rows = dropped + names[kept:].to_list(), self.rows[:kept]
        if dropped:
            self._notify(f"{sheet.name}: left out {listed(dropped)}, taken for summaries")

    def check_cells(self, values: Values) -> None:
        sheet, cells = self._sheet, self.cells
        if not cells:
            raise InputError(
                f"{sheet.name}: a grid needs a column of items, and then a column for each rater"
            )
        for name, uses in Counter(map(sheet.column_name, cells)).most_common(1):
            if uses > 1 and name:
                raise InputError(f"{sheet.name}: {quoted(name)} heads {uses} columns")
        if "value" in self._given:
            return
        wordy = [place for place in cells if values.reads_none(usable(self._column(place), "value", sheet))]
        if 0 < len(wordy) < len(cells):
            raise Question(
                f"{sheet.name}: there are only words under {listed(list(map(sheet.column_name, wordy)))}",
                f"leave them out with {columns_option(sheet, 'skip', *wordy)}, or read them with --values",
            )
        keep = "keep it by giving --columns value=NAME for every column of ratings"
        if summarises(numbers := self._numbers(cells)):
            raise Question(
                f"{sheet.name}: the last column, {quoted(sheet.column_name(cells[-1]))}, sums up the others",
                f"leave it out with {columns_option(sheet, 'skip', cells[-1])}, or {keep}",
            )
        if summarises(numbers.T):
            raise sheet.error(self.rows[LINE][-1], f"it sums up the rows above: remove it, or {keep}")

    def _column(self, place: int) -> pl.Series:
        return self.rows[str(place)]

    def _is_used(self, place: int) -> bool:
        named = self._sheet.header and self._sheet.header[place]
        return bool(named or filled_rows(self._column(place).to_frame()).any())

    def _named_as_time(self, place: int) -> bool:
        return "time" in claims(self._sheet.column_name(place))

    def _numbers(self, places: list[int]) -> np.ndarray:
        return np.column_stack([loose_numbers(self._column(place)).to_numpy() for place in places])

    def _could_be_cells(self, place: int) -> bool:
        """Ids are words, or lie beyond the ratings, or count the rows."""
        column, others = self._column(place), [each for each in self.cells if each != place]
        own, rest = (
            loose_numbers(column).drop_nans().drop_nulls().to_numpy(),
            self._numbers(others or [place]),
        )
        if not len(own) or np.isnan(rest).all():
            return not Values().reads_none(column) or column.n_unique() < len(column)
        counts_rows = len(own) == len(column) and own[0] in (0, 1) and (np.diff(own) == 1).all()
        is_distinct = len(np.unique(own)) == len(column)
        slack = np.nanmax(rest) - np.nanmin(rest)
        within = np.nanmin(rest) - slack <= np.median(own) <= np.nanmax(rest) + slack
        return not counts_rows and (bool(within) or not is_distinct) and 2 * len(own) > column.count()
