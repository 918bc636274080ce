"""One item's evidence, in the board's units and in plain words."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import msgspec

from reputation.kernels.arrays import Records
from reputation.model.scale import Scale
from reputation.scoring.explanation.evidence import DISCOUNTED_BELOW, bar_count
from reputation.scoring.rows import ItemRow, RaterRow

Cause: TypeAlias = Literal[
    "weight", "age", "trust", "leaning", "criteria", "thin_evidence", "anchors", "known", "method"
]

ROUNDING = 2.5
"""In last decimal places: what rounding the mean, the score and three steps can lose."""
MARKED_LEANING = 0.04
FEW_RATINGS = 5
FADED_BELOW = 0.9
TRUSTED_SHOWN = 3

FLAG_MEANINGS = {
    "random": "rates at random",
    "constant": "gives everything much the same rating",
    "contrary": "rates high what scores low, and the reverse",
    "coordinated": "acts in concert with others",
    "reversed": "ranks in reverse",
}


class Reason(msgspec.Struct):
    """One step from the plain mean to the score. An item's steps add up to the difference, rounded."""

    cause: Cause
    effect: float
    text: str


class Bar(msgspec.Struct):
    """The ratings from `low` to `high`. `weight` is how many ordinary ratings they count for."""

    low: float
    high: float
    count: int
    weight: float


class Witness(msgspec.Struct):
    """One rating, or the mean of a rater's several. A `weight` of 1 is that of the item's average rating."""

    rater: str
    value: float
    weight: float
    why: str


class Explanation(msgspec.Struct):
    """Why an item scores as it does.

    On a board of rankings, `mean` and the values are the share of a list's other items that it came above.
    """

    board: str
    method: str
    item: ItemRow
    mean: float
    summary: str
    reasons: list[Reason]
    spread: list[Bar]
    trusted: list[Witness]
    discounted: list[Witness]


class Dossier(NamedTuple):
    """What a pass kept on one item."""

    board: str
    method: str
    scale: Scale | None
    centre: float
    item: ItemRow
    record: Any
    bars: Records
    witnesses: Records
    raters: Sequence[RaterRow]
    """One for each witness."""
    merged: Any = None
    """On a board with criteria."""

    def informed(self, field: str, default: float = 0.0) -> float:
        """One of the record's fields that only some boards have."""
        return float(self.record[field]) if field in self.record.dtype.names else default


def explain(dossier: Dossier) -> Explanation:
    scale, item = dossier.scale, dossier.item
    level = float(dossier.record["level"])
    mean = item.methods.get("mean", scale.low + level * scale.width) if scale else level
    reasons = _reasons(dossier, scale, mean) if scale else []
    summary = _summary(dossier, scale, mean) if scale else _ranking_summary(dossier, mean)
    if not any(reason.cause == "trust" for reason in reasons):
        summary = f"{summary} {_discounting(dossier)}".strip()
    summary = " ".join([summary, *_knowledge(dossier)])
    of_votes = Scale(scale.low, scale.high) if scale and dossier.merged is not None else scale
    witnesses = [
        Witness(rater.rater, _step_value(level, of_votes), weight, _why(rater, weight, scale, *prior))
        for (_, level, weight, *prior), rater in zip(dossier.witnesses.tolist(), dossier.raters, strict=True)
    ]
    witnesses = list({each.rater: each for each in witnesses}.values())  # One may have ranked it often.
    return Explanation(
        dossier.board,
        dossier.method,
        item,
        mean,
        summary,
        reasons,
        _spread(dossier.bars, scale),
        trusted=[each for each in witnesses if each.weight >= DISCOUNTED_BELOW][:TRUSTED_SHOWN],
        discounted=[each for each in reversed(witnesses) if each.weight < DISCOUNTED_BELOW],
    )


def decimals(scale: Scale | None) -> int:
    """Enough to tell scores apart.

    >>> decimals(Scale(1, 5, 1)), decimals(Scale(0, 100))
    (2, 1)
    """
    return max(0, math.ceil(2.45 - math.log10(scale.width))) if scale else 2


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def value_at(level: float, scale: Scale | None) -> float:
    return scale.low + level * scale.width if scale else level


def value_label(value: float, scale: Scale | None) -> str:
    return f"{value:.12g}" if scale else f"{value:.0%}"


def bar_label(bar: Bar, scale: Scale | None) -> str:
    return " to ".join(value_label(end, scale) for end in dict.fromkeys([bar.low, bar.high]))


def _summary(dossier: Dossier, scale: Scale, mean: float) -> str:
    item, places = dossier.item, decimals(scale)
    gap, ratings = round(item.score, places) - round(mean, places), counted(item.count, "rating")
    if not gap:
        return f"Its score, {item.score:z.{places}f}, is the same as the plain mean of its {ratings}."
    return (
        f"Its score, {item.score:z.{places}f}, is {abs(gap):.{places}f} {'above' if gap > 0 else 'below'} "
        f"the plain mean of its {ratings}, {mean:z.{places}f}."
    )


def _ranking_summary(dossier: Dossier, mean: float) -> str:
    trusted, score = mean + float(dossier.record["trust"]), dossier.item.score
    text = (
        f"In the {counted(dossier.item.count, 'ranking')} naming it, it came above {mean:.0%} of the others"
    )
    if f"{trusted:.0%}" != f"{mean:.0%}":
        recent = " and recent rankings" * bool(dossier.informed("fading"))
        text += f", or {trusted:.0%} when reliable raters{recent} count for more"
    text += f". Its score puts it {abs(score):.2f} standard deviations {'below' if score < 0 else 'above'} "
    rate = dossier.item.win_rate
    odds = "" if rate is None else f" It would win {rate:.0%} of its votes against them."
    return f"{text}the average of the items that rankings connect it with.{odds}"


def _reasons(dossier: Dossier, scale: Scale, mean: float) -> list[Reason]:
    """Largest first, and rounded so that they add up as shown. The method gets what the others leave."""
    places, causes = decimals(scale), sorted(_causes(dossier, scale, mean), key=lambda cause: -abs(cause[1]))
    steps = [Reason(cause, round(effect, places), text) for cause, effect, text in causes]
    gap = round(dossier.item.score, places) - round(mean, places)
    rest = round(gap - sum(step.effect for step in steps), places)
    if abs(rest) < ROUNDING * 10**-places and (steps[0].effect + rest) * causes[0][1] >= 0:
        steps[0].effect = round(steps[0].effect + rest, places)
    else:
        lead = "The rest comes" if steps[0].effect else "This comes"
        steps.append(Reason("method", rest, f"{lead} from how the {dossier.method} method reads ratings."))
    return [step for step in steps if step.effect]


def _causes(dossier: Dossier, scale: Scale, mean: float) -> Iterator[tuple[Cause, float, str]]:
    if dossier.item.known and dossier.item.low is not None:
        yield "known", dossier.item.score - mean, "Its true value is known, and is its score."
        return
    fields = "weighting", "fading", "trust", "leaning", "correction"
    weighting, fading, weighed, leaning, correction = (
        dossier.informed(each) * scale.width for each in fields
    )
    trust, mood = weighed - weighting - fading, "harsh" if leaning > 0 else "generous"
    yield "weight", weighting, f"The ratings that were given more weight are {_side(weighting)}."
    yield "age", fading, f"Its recent ratings are {_side(fading)}, and old ones fade."
    yield (
        "trust",
        trust,
        f"The ratings that are believed more are {_side(trust)}. {_discounting(dossier)}".strip(),
    )
    which = "it and other items" if dossier.informed("trusted") else "items like it"
    yield (
        "anchors",
        correction,
        f"The anchors (trusted raters or known values) put {which} {_side(correction)} than the crowd does.",
    )
    yield "leaning", leaning, f"Its raters tend to be {mood}, and the score allows for that."
    merging = 0.0 if dossier.merged is None else float(dossier.merged["merging"]) * scale.width
    yield "criteria", merging, "Each rater counts once, and the score allows for how hard its criteria are."
    adjusted = mean + weighed + leaning + merging
    # `doubt` is only an estimate of the pull, so it bounds the step rather than setting it.
    furthest = min(2 * float(dossier.record["doubt"]), 1) * (dossier.centre - adjusted)
    pull = sorted([0, dossier.item.score - correction - adjusted, furthest])[1]
    typical, ratings = f"{dossier.centre:.{decimals(scale)}f}", counted(dossier.item.count, "rating")
    if dossier.merged is not None:
        ratings = counted(int(dossier.merged["raters"]), "rater")
    elif worth := _worth(dossier):
        ratings = f"the weight of {worth}"
    yield (
        "thin_evidence",
        pull,
        f"With {ratings} to go on, it is drawn towards the board's typical {typical}.",
    )


def _side(effect: float) -> str:
    return "higher" if effect > 0 else "lower"


def _knowledge(dossier: Dossier) -> Iterator[str]:
    noun = "rating" if dossier.scale else "ranking"
    if worth := _worth(dossier):
        yield f"Together its {noun}s weigh as much as {worth}."
    if trusted := int(dossier.informed("trusted")):
        yield f"Trusted raters gave {trusted:,} of its {counted(dossier.item.count, noun)}."


def _worth(dossier: Dossier) -> str:
    """What its judgements count as, unless that is their number."""
    worth, noun = dossier.informed("worth", dossier.item.count), "rating" if dossier.scale else "ranking"
    return "" if abs(worth - dossier.item.count) < 0.05 else f"{worth:,.1f} ordinary {noun}s"


def _discounting(dossier: Dossier) -> str:
    discounted, flagged, grouped = (
        int(dossier.record[name]) for name in ("discounted", "flagged", "grouped")
    )
    facts = [
        f"{discounted:,} count{'s' * (discounted == 1)} for less than half" if discounted else "",
        f"{flagged:,} came from {'a flagged rater' if flagged == 1 else 'flagged raters'}" if flagged else "",
    ]
    told = " and ".join(filter(None, facts)) + (f" ({grouped:,} acting in a group)" if grouped else "")
    return told and f"Of its {counted(dossier.item.count, 'rating' if dossier.scale else 'ranking')}, {told}."


def _why(
    rater: RaterRow, weight: float, scale: Scale | None, given: float = 1.0, recency: float = 1.0
) -> str:
    told = [f"weighted at {given:.2g} of an ordinary rating"] * (abs(given - 1) > 0.005)
    told += [f"faded to {recency:.0%} with age"] * (recency < FADED_BELOW)
    return "; ".join([*told, _record(rater, weight / (given * recency) if told else weight, scale)])


def _record(rater: RaterRow, weight: float, scale: Scale | None) -> str:
    if rater.trusted:
        return "a trusted rater"
    if rater.flags:
        meanings = "; ".join(FLAG_MEANINGS.get(flag, flag) for flag in rater.flags)
        return f"{meanings} (group {rater.group})" if rater.group else meanings
    record = counted(rater.count, "rating" if scale else "ranking")
    if scale and rater.count < FEW_RATINGS:
        return f"little known, with {record}"
    why = record if rater.reputation is None else f"reputation {rater.reputation:.2f} over {record}"
    if weight < DISCOUNTED_BELOW:
        return f"less reliable than its other raters: {why}"
    if scale and rater.bias and abs(rater.bias) >= MARKED_LEANING * scale.width:
        return f"{why}; {'generous' if rater.bias > 0 else 'harsh'} by {abs(rater.bias):.{decimals(scale)}f}"
    return why


def _spread(bars: Records, scale: Scale | None) -> list[Bar]:
    places, stepped = bar_count(scale)
    found, spread = {place: tally for place, *tally in bars.tolist()}, []
    for place in range(places):
        if stepped:
            low = high = _step_value(place / (places - 1), scale)
        else:
            low, high = (round(value_at(edge / places, scale), 12) for edge in (place, place + 1))
        spread.append(Bar(low, high, *found.get(place, (0, 0.0))))
    return spread


def _step_value(level: float, scale: Scale | None) -> float:
    """Levels are kept in single precision, which this hides."""
    if scale and scale.step:
        return round(scale.low + scale.step * round(level * scale.width / scale.step), 12)
    return round(value_at(level, scale), decimals(scale) + 3)
