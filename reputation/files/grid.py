"""The layout of a sheet of items by raters: which way round it is, and which of its columns hold cells."""

from collections import Counter
from collections.abc import Collection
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
from reputation.files.summaries import USUAL_TOP, summary_columns, summary_rows, summing_up, unlike_the_rest
from reputation.kernels.arrays import Floats

KEEP_ALL = "keep everything with --columns skip=-"


def grid_layout(
    sheet: Sheet, roles: Roles, values: Values, rankings: bool | None, notify: Notify
) -> tuple[Sheet, Layout]:
    """The sheet without its rows of summaries, and its layout."""
    grid = _Grid(sheet, roles, notify)
    if ranks := grid.find_places(rankings):
        down, ids = "rater", grid.find_ids(among_places=ranks)[1]
        spread = Spread(ranks, named="rank", held="item")
        notify(f"{sheet.name}: took the cells under {listed(list(map(sheet.column_name, ranks)))} for items")
    else:
        down, ids = grid.find_ids()
        names = {place: sheet.column_name(place) for place in grid.find_cells(ids, values)}
        spread = Spread(names, named="item" if down == "rater" else "rater", held="value")
    if ids is None or sheet.column_name(ids).casefold() != down:
        named = "" if ids is None else f", named under {quoted(sheet.column_name(ids))}"
        notify(f"{sheet.name}: took each row for {'a rater' if down == 'rater' else 'an item'}{named}")
    if ids is None and down == "item":
        ids = sheet.width
        grid.rows = grid.rows.with_columns(pl.format("row {}", LINE).alias(str(ids)))
    places = {role: place for role, place in {down: ids, "time": grid.time}.items() if place is not None}
    return replace(sheet, batches=[grid.rows]), Layout(places, spread=spread)


class _Grid:
    def __init__(self, sheet: Sheet, roles: Roles, notify: Notify) -> None:
        self._sheet, self._roles, self._notify, self._given = sheet, roles, notify, roles.places(sheet)
        header = sheet.header or []
        if not self._given and all(any(surely(name, role) for name in header) for role in USUAL_ROLES):
            raise InputError(f"{sheet.name} has columns for the rater and the item: leave out --grid")
        rows = [batch.filter(filled_rows(batch.drop(LINE))) for batch in sheet.batches]
        if not sum(map(len, rows)):
            raise InputError(f"{sheet.name} has no rows of data")
        self.rows = pl.concat(rows)
        named = {place for places in self._given.values() for place in places}
        free = [place for place in range(sheet.width) if place not in named and self._is_used(place)]
        times = [at for at in free if holds_times(self._column(at), "time" in claims(sheet.column_name(at)))]
        if times:
            notify(f"{sheet.name}: took {listed(list(map(sheet.column_name, times)))} for times")
        self._free, times = [place for place in free if place not in times], self._given.get("time", times)
        self._is_form, self.time = bool(times), None if roles.lacks("time") else next(iter(times), None)

    def find_places(self, rankings: bool | None) -> dict[int, str]:
        """The rank that each column stands for, where they are called "1st" and so on and hold items."""
        ranks = {at: str(rank) for at in self._free if (rank := place_named(self._sheet.column_name(at)))}
        if len(ranks) < 2 or rankings is False or self._roles.named.keys() & {"item", "value"}:
            return {}
        if rankings is None and 0 < np.nan_to_num(self._numbers(list(ranks))).max() <= USUAL_TOP:
            raise Question(
                f"{self._sheet.name}: its columns are places, so its numbers could be items",
                "give --rankings if they are, or --no-rankings if they are ratings",
            )
        return ranks

    def find_ids(self, among_places: Collection[int] = ()) -> tuple[str, int | None]:
        """What each row is about, and the column that names it, if one does."""
        sheet, named = self._sheet, [role for role in ("item", "rater") if role in self._roles.named]
        if len(named) > 1:
            raise InputError("--columns: a grid's rows are its items or its raters, so give only one of them")
        if named:
            return named[0], self._given.get(named[0], [None])[0]
        if not self._free or self._free[0] in among_places:
            return "rater", None
        first, corner = self._free[0], sheet.column_name(self._free[0])
        down = "rater" if self._is_form or among_places or surely(corner, "rater") else "item"
        if self._holds_ids(first):
            if down == "item" and "rater" in claims(corner):
                options = (columns_option(sheet, role, first) for role in ("rater", "item"))
                problem = f"{sheet.name}: each {quoted(corner)} could be a rater or an item"
                raise Question(problem, f"choose with {' or '.join(options)}")
            return "item" if surely(corner, "item") else down, self._free.pop(0)
        if self._is_form or among_places or not sheet.header:
            return down, None
        raise Question(
            f"{sheet.name}: the first column, {quoted(corner)}, could hold ids or ratings",
            f"give {columns_option(sheet, 'item', first)} if it names the items, "
            "--columns rater=- if each row is a rater, or --columns item=- if each is an item",
        )

    def find_cells(self, ids: int | None, values: Values) -> list[int]:
        """The places of the columns that hold judgements."""
        sheet, is_sure = self._sheet, "value" in self._given or self._roles.lacks("skip")
        if not is_sure:
            self._drop_summaries(ids)
        if not (cells := self._given.get("value", self._free)):
            raise InputError(f"{sheet.name}: a grid needs a column of items, and then one for each rater")
        names = Counter(map(sheet.column_name, cells))
        for name, uses in names.most_common(1):
            if uses > 1 and name:
                raise InputError(f"{sheet.name}: {quoted(name)} heads {uses} columns")
        if unnamed := [place for place in cells if not sheet.column_name(place)]:
            problem = f"{sheet.name}: column {unnamed[0] + 1} has no name"
            raise Question(
                problem, f"give it one, or leave it out with {columns_option(sheet, 'skip', *unnamed)}"
            )
        if not is_sure:
            self._check_alike(cells, values)
        return cells

    def _drop_summaries(self, ids: int | None) -> None:
        """Totals and means would otherwise be scored with the rest."""
        sheet = self._sheet
        columns = summary_columns({place: sheet.column_name(place) for place in self._free})
        dropped, self._free = list(map(sheet.column_name, columns)), sorted(set(self._free) - set(columns))
        if ids is not None:
            names = trimmed(as_text(usable(self._column(ids), "id", sheet))).fill_null("").to_list()
            kept = len(names) - summary_rows(names)
            if kept:
                dropped, self.rows = dropped + names[kept:], self.rows[:kept]
        if dropped:
            self._notify(f"{sheet.name}: left out {listed(dropped)}, taken for summaries")

    def _check_alike(self, cells: list[int], values: Values) -> None:
        """Asks about the columns that seem to hold something else, such as comments, ages or totals."""
        sheet, numbers = self._sheet, self._numbers(cells)
        wordy = np.array([values.reads_none(usable(self._column(at), "value", sheet)) for at in cells])
        odd = (wordy & ~wordy.all()) | unlike_the_rest(numbers) | summing_up(numbers)
        if places := np.array(cells)[odd].tolist():
            raise Question(
                f"{sheet.name}: the cells under {listed(list(map(sheet.column_name, places)))} "
                "are unlike the others, or sum them up",
                f"leave them out with {columns_option(sheet, 'skip', *places)}, or {KEEP_ALL}",
            )
        if summing_up(numbers.T)[-1]:
            raise sheet.error(self.rows[LINE][-1], f"it sums up the rows above: remove it, or {KEEP_ALL}")

    def _holds_ids(self, place: int) -> bool:
        """Ids are words, or count the rows, or lie beyond the ratings, or are distinct and named as ids."""
        column, corner = self._column(place), self._sheet.column_name(place)
        own = self._numbers([place])
        own = own[~np.isnan(own)]
        is_distinct = column.n_unique() == len(column)
        is_named = not corner or bool(claims(corner).keys() & {"rater", "item"})
        rest = self._numbers(
            [each for each in self._given.get("value", self._free) if each != place] or [place]
        )
        if np.isnan(rest).all():  # The ratings are words too, and only names never recur among them.
            others = (self._column(each).cast(pl.String) for each in self._free[1:])
            recurs = any(column.cast(pl.String).is_in(each.implode()).any() for each in others)
            return not recurs and (is_distinct or is_named)
        if 2 * len(own) <= column.count():
            return is_distinct or (Values().reads_none(column) and (is_named or not self._is_form))
        low, high = np.nanmin(rest), np.nanmax(rest)
        is_beyond = not 2 * low - high <= np.median(own) <= 2 * high - low
        if is_named and not self._is_form:
            return is_distinct or is_beyond
        return _counts_rows(column) or (is_distinct and is_beyond and np.median(np.abs(own)) > USUAL_TOP)

    def _is_used(self, place: int) -> bool:
        """A column without a name may be empty, or the index that pandas and R write before the ids."""
        column, header = self._column(place), self._sheet.header
        if header and header[place]:
            return True
        is_index = place == 0 and header and len(header) > 1 and _counts_rows(column)
        if is_index and Values().reads_none(usable(self._column(1), "id", self._sheet)):
            return False
        return bool(filled_rows(column.to_frame()).any())

    def _column(self, place: int) -> pl.Series:
        return self.rows[str(place)]

    def _numbers(self, places: list[int]) -> Floats:
        """With NaN for all that is not a finite number."""
        numbers = np.column_stack([loose_numbers(self._column(place)).to_numpy() for place in places])
        return np.where(np.isfinite(numbers), numbers, np.nan)


def _counts_rows(column: pl.Series) -> bool:
    numbers = loose_numbers(column).to_numpy()
    return any(np.array_equal(numbers, first + np.arange(len(numbers))) for first in (0, 1))
