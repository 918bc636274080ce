"""The layout of a sheet with a row for each judgement: a rating, a rank, a comparison or a filled rubric."""

import polars as pl

from reputation.errors import InputError
from reputation.files.cells.numbers import loose_numbers
from reputation.files.cells.types import as_text, usable
from reputation.files.comparisons import WORDS
from reputation.files.headers import ROLES, Claim, Tier, claims, mentions, place_named, squeezed
from reputation.files.layout import Layout, Spread
from reputation.files.roles import USUAL_ROLES, Roles, columns_option
from reputation.files.sheet import Notify, Question, Sheet, listed, quoted, trimmed

Slot = tuple[str, ...]
"""Roles of which a sheet must have one."""

JUDGEMENTS: list[Slot] = [("item",), ("value", "rank")]
SIDES_AND_WINNER: list[Slot] = [("left",), ("right",), ("winner",)]
WINNER_AND_LOSER: list[Slot] = [("winner",), ("loser",)]
OF_COMPARISONS = {"left", "right", "winner", "loser", "tie"}
OF_JUDGEMENTS = {"item", "value", "rank"}
TALLIES = {"count", "n", "votes", "wins", "frequency"}


def long_layout(sheet: Sheet, roles: Roles, notify: Notify) -> Layout:
    """Says what it took for each role, and asks where it would have to choose."""
    given = roles.places(sheet)
    if sheet.header and given and sheet.typed_by_hand and not roles.recognised(sheet.header):
        notify(
            f"{sheet.name}: took {quoted(','.join(sheet.header))} for the header, unless --columns header=no"
        )
    if not sheet.header and not given:
        usual = [role for role in (*USUAL_ROLES, "time") if role not in roles.named]
        if roles.narrowest <= sheet.width <= roles.narrowest + 1:
            given = {role: [place] for place, role in enumerate(usual[: sheet.width])}
            notify(f"{sheet.name} has no header: took its columns for {','.join(given)}")
    chooser = _Chooser(sheet, roles, given)
    chooser.choose_all()
    if took := chooser.guesses():
        notify(f"{sheet.name}: took {took}")
    places, spread = chooser.places, None
    if len(places.get("value", ())) > 1:
        names = {at: sheet.column_name(at) for at in places.pop("value")}
        spread = Spread(names, named="criterion", held="value")
    single = {role: at[0] for role, at in places.items() if role not in ("criterion", "skip")}
    return Layout(single, places.get("criterion", []), spread)


class _Chooser:
    def __init__(self, sheet: Sheet, roles: Roles, given: dict[str, list[int]]) -> None:
        self._sheet, self._roles, self._given = sheet, roles, given
        self._header = sheet.header or []
        self.places = dict(given)

    def choose_all(self) -> None:
        slots = self._needed()
        optional = ROLES.keys() - OF_COMPARISONS - OF_JUDGEMENTS - {"rater"}
        if slots is not JUDGEMENTS:
            optional = {"board", "time", "tie"}
        # A column that is all that one role has goes to it: `response` is the value beside `task`.
        for slot in sorted([("rater",), *slots], key=lambda slot: len(self._bids(slot))):
            self._choose(slot)
        for role in sorted(optional):
            self._choose((role,))
        needed = [("rater",)] * (slots is JUDGEMENTS and not self._roles.lacks("rater")) + slots
        if missing := [slot[0] for slot in needed if not self.places.keys() & slot]:
            raise self._found_none(missing)
        for place in self._free() if slots is not JUDGEMENTS else ():
            if squeezed(name := self._sheet.column_name(place)) in TALLIES:
                raise Question(
                    f"{self._sheet.name}: each row must be one vote, but {quoted(name)} seems to count them",
                    f"write a row for each, or ignore it with {columns_option(self._sheet, 'skip', place)}",
                )

    def guesses(self) -> str:
        took = {role: self._header[at[0]] for role, at in self.places.items() if role not in self._given}
        other = {role: name for role, name in took.items() if name.casefold() != role}
        return ", ".join(
            f"{quoted(other[role])} for the {role}" for role in sorted(other, key=self.places.__getitem__)
        )

    def _needed(self) -> list[Slot]:
        """Whether the rows are judgements of one item, or comparisons of two."""
        given = self._given.keys()
        if {"value", "rank"} <= given or (given & OF_COMPARISONS and given & {*OF_JUDGEMENTS, "criterion"}):
            raise InputError("--columns mixes the roles of ratings, rankings and comparisons: keep to one")
        if "loser" in given and given & {"left", "right"}:
            raise InputError("--columns: give left, right and winner, or else winner and loser")
        sided = "loser" not in given and (
            given & {"left", "right"} or (self._has("left") and self._has("right"))
        )
        comparisons = WINNER_AND_LOSER if self._has("loser") and not sided else SIDES_AND_WINNER
        if given & OF_COMPARISONS:
            return comparisons
        if given & OF_JUDGEMENTS or all(self._has(*slot, tier=Tier.PLAIN) for slot in JUDGEMENTS):
            return JUDGEMENTS
        if not all(self._has(*slot) for slot in JUDGEMENTS):
            return comparisons if sided or self._has("winner", tier=Tier.USUAL) else JUDGEMENTS
        if not (sided or (self._has("winner") and self._has("loser"))):
            return JUDGEMENTS
        (_, role, measure), *_ = self._bids(JUDGEMENTS[1])
        winner = next((place for _, _, place in self._bids(("winner",))), measure)
        if sided and self._names_a_side(winner):
            return comparisons
        raise Question(
            f"{self._sheet.name}: its rows could compare two items or judge one",
            f"say which with {columns_option(self._sheet, 'winner', winner)} "
            f"or {columns_option(self._sheet, role, measure)}",
        )

    def _names_a_side(self, winner: int) -> bool:
        sides = (self._bids((side,))[0][2] for side in ("left", "right"))
        cells, left, right = (_opening_text(self._sheet, place) for place in (winner, *sides))
        words = cells.str.to_lowercase().str.replace_all(r"[\W_]", "").is_in(list(WORDS))
        return 2 * int((words | (cells == left) | (cells == right)).sum()) > cells.count()

    def _has(self, *slot: str, tier: Tier = Tier.WEAK) -> bool:
        return bool(self._given.keys() & slot) or any(claim.tier <= tier for claim, _, _ in self._bids(slot))

    def _free(self) -> list[int]:
        taken = {place for places in self.places.values() for place in places}
        return [place for place in range(self._sheet.width) if place not in taken]

    def _bids(self, slot: Slot) -> list[tuple[Claim, str, int]]:
        """The free columns' claims to any of some roles, best first."""
        return sorted(
            (claim, role, place)
            for place in (self._free() if self._header else ())
            for role, claim in claims(self._header[place]).items()
            if role in slot and role not in self._roles.named
        )

    def _choose(self, slot: Slot) -> None:
        if self.places.keys() & slot or not (bids := self._bids(slot)):
            return
        best, role, _ = bids[0]
        if len(slot) > 1 and all(self._has(each, tier=Tier.USUAL) for each in slot):
            rivals = [bid[1:] for bid in bids if bid[0].tier <= Tier.USUAL]
        else:  # `movieId` has no rival in `movie_name`, but has one in `task`.
            peers = [bid for bid in bids if bid[0].tier == best.tier]
            rivals = [bid[1:] for bid in peers if bid[0] == best or bid[0].stem != best.stem]
        sheet, chosen = self._sheet, bids[0][2]
        if best.tier == Tier.WEAK:
            others = [at for at in self._free() if not claims(self._header[at])]
            if best.stem == "title" and others and len(sheet.opening) > 1 == _distinct(sheet, chosen):
                return  # It is that of a crowd's job.
            rivals += [(role, at) for at in others if mentions(self._header[at], role)]
        elif role == "item" and best.tier == Tier.USUAL and best.form:  # `paper` may be a `team`'s link.
            weak = (at for claim, _, at in bids if claim.tier == Tier.WEAK)
            rivals += [(role, at) for at in weak if not _go_together(sheet, chosen, at)]
        if len(rivals) > 1:
            names = " or ".join(quoted(self._header[place]) for _, place in rivals)
            options = " or ".join(columns_option(self._sheet, *rival) for rival in rivals)
            what = " or ".join(dict.fromkeys(role for role, _ in rivals))
            if what == "value":
                every = columns_option(sheet, role, *(place for _, place in rivals))
                options += f", or make each a criterion with {every}"
            raise Question(f"{sheet.name}: the {what} could be {names}", f"choose with {options}")
        self.places[role] = [rivals[0][1]]

    def _found_none(self, missing: list[str]) -> Question:
        """Advises only what this sheet has the columns for."""
        sheet, free, advice = self._sheet, self._free(), []
        problem = f"{sheet.name}: found no column for the {' or the '.join(missing)}"
        if sheet.header:
            problem += f", among {listed(sheet.header)}"
        else:
            problem += f", as it has no header and {sheet.width} columns"
        numeric = [place for place in free if _holds_numbers(sheet, place)]
        name = "NAME" if sheet.header else "NUMBER"
        if "item" in missing and sum(map(bool, map(place_named, self._header))) > 1:
            return Question(problem, "give --grid for a sheet with a column for each place")
        if len(free) >= len(missing):
            advice.append("say which with --columns " + ",".join(f"{role}={name}" for role in missing))
            if "value" in missing and len(numeric) > 1:
                advice[0] += f", with a value={name} for each criterion"
        if "rater" in missing and len(free) >= len(missing) - 1:
            rest = "".join(f",{role}={name}" for role in missing[1:])
            advice.append(f"give --columns rater=-{rest} if each row is by a different rater")
        if "item" in missing and self._has("winner") and len(free) > 1:
            advice.append(f"give --columns left={name},right={name},winner={name} for comparisons")
        elif not self._given and len(missing) > 1 and len(numeric) > max(len(free) // 2, 1):
            advice.append("give --grid for a sheet of items by raters")
        return Question(problem, ", or ".join(advice) or "it has too few columns")


def _opening_text(sheet: Sheet, place: int) -> pl.Series:
    return trimmed(as_text(usable(sheet.opening[str(place)], "id", sheet)))


def _distinct(sheet: Sheet, *places: int) -> int:
    return sheet.opening.n_unique(list(map(str, places)))


def _go_together(sheet: Sheet, one: int, other: int) -> bool:
    """Whether two columns name the same things, as `paper` and `title` may."""
    return _distinct(sheet, one) == _distinct(sheet, other) == _distinct(sheet, one, other)


def _holds_numbers(sheet: Sheet, place: int) -> bool:
    return bool(loose_numbers(sheet.opening[str(place)]).count())
