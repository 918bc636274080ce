"""From a sheet to its logs: of ratings, of rankings or of comparisons."""

from collections.abc import Callable

from reputation.errors import InputError
from reputation.files.anonymous import anonymous_raters
from reputation.files.boards import ranking_logs, rating_logs
from reputation.files.cells.values import Values
from reputation.files.comparisons import comparison_logs
from reputation.files.exclusion import unexcluded
from reputation.files.grid import grid_layout
from reputation.files.layout import CRITERION_JOINT, Layout
from reputation.files.long_form import long_layout
from reputation.files.options import Options
from reputation.files.orders import check_no_zeros_for_unranked, could_be_ranks, with_raters_ranking
from reputation.files.repeats import check_repeats, keep_repeats
from reputation.files.roles import Roles, below_header, columns_option
from reputation.files.rows import read_rows
from reputation.files.sheet import Notify, Question, Sheet
from reputation.files.summaries import without_summary_criteria
from reputation.model.logs import Log
from reputation.model.table import Ids, Table


def sheet_logs(
    sheet: Sheet, roles: Roles, options: Options, read_again: Callable[[], Sheet], notify: Notify
) -> list[Log]:
    values = Values.parse(options.values)
    if sheet.title_rows:
        notify(f"{sheet.name}: {sheet.unit}s above the header, taken for a title: {sheet.title_rows}")
    sheet = below_header(sheet, notify)
    if options.grid:
        sheet, layout = grid_layout(sheet, roles, values, options.rankings, notify)
    else:
        layout = long_layout(sheet, roles, notify)
    _check_weights(sheet, roles, layout, options, notify)
    rows = read_rows(sheet, layout, values, options.board, roles.dates, notify)
    if layout.criteria and not roles.lacks("skip"):
        rows = without_summary_criteria(rows, sheet.name, notify)
    if "rater" not in layout.roles:
        rows = rows.with_columns(rater=anonymous_raters(rows))
        if not roles.lacks("rater"):
            notify(f"{sheet.name} names no raters: took each row to be by a different one")
    if "winner" in layout.roles:
        left, right = (sheet.column_name(layout.places.get(side, 0)) for side in ("left", "right"))
        return comparison_logs(rows, options.board, sheet.origin, (left, right), notify)
    if options.rankings or "rank" in layout.roles:
        rows = _as_ranks(rows)
        if options.grid and not roles.named.keys() & {"item", "rater"}:
            rows = with_raters_ranking(rows, sheet.name, notify)
        if "0" not in values.meanings:
            check_no_zeros_for_unranked(rows, sheet.name)
        logs = ranking_logs(rows, options.board, options.unlisted, sheet.origin)
    else:
        if options.rankings is None and (values.has_ordinals or (options.grid and could_be_ranks(rows))):
            raise Question(
                f"{sheet.name}: its numbers are orders, such as 1, 2, 3, so they could be ranks",
                "give --rankings if 1 is first, or --no-rankings if more is better",
            )
        logs = rating_logs(rows, options.board, sheet.origin)
    if options.repeats is None:
        check_repeats(unexcluded(logs, options.exclude), layout, read_again)
    return list(map(keep_repeats, logs)) if options.repeats == "all" else logs


def _check_weights(sheet: Sheet, roles: Roles, layout: Layout, options: Options, notify: Notify) -> None:
    """A column called weight may as well hold grams, so it is read only on request."""
    if options.rankings or layout.roles & {"rank", "winner"}:
        if "weight" in layout.roles:
            raise InputError("--columns: only ratings have a weight, and these are rankings")
    elif "weight" not in roles.named and not options.grid:
        for place, name in enumerate(sheet.header or ()):
            if name.casefold() == "weight" and place not in layout.used:
                advice = columns_option(sheet, "weight", place)
                notify(f"{sheet.name}: left out its column {name!r}: to weigh the ratings, give {advice}")


def _as_ranks(rows: Table) -> Table:
    """A rater has a ranking of their own for each criterion."""
    columns = {"rank" if name == "value" else name: column for name, column in rows.columns.items()}
    if (criteria := columns.pop("criterion", None)) is not None:
        lists = columns.get("list") or [""] * len(rows)
        names = (filter(None, (lists[row], criterion)) for row, criterion in enumerate(criteria))
        columns["list"] = Ids.of(list(map(CRITERION_JOINT.join, names)))
    return Table(columns=columns)
