"""A replay as one HTML page that needs no other file, script or network."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from reputation.evaluation.replay import Replay
from reputation.evaluation.report import methods, movers, rankings

SECTIONS = (
    methods.comparison,
    methods.over_time,
    methods.by_board,
    methods.half_lives,
    movers.leaders,
    movers.items,
    movers.reputations,
    movers.raters,
    methods.attacks,
)
"""Each takes the replay and gives a `Section`, or None if it has nothing to show."""


def render(replay: Replay, title: str) -> str:
    pages = Environment(loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined)
    sections = [section for build in SECTIONS if (section := build(replay))] + rankings.sections(replay)
    return pages.get_template("report.html").render(
        title=title, replay=replay, facts=_facts(replay), sections=sections
    )


def _facts(replay: Replay) -> dict[str, str]:
    boards = replay.boards
    counts = {
        replay.kind: sum(len(each.log) for each in boards),
        "items": sum(len(each.scores.item_ids) for each in boards),
        "raters": sum(len(each.scores.rater_ids) for each in boards),
    }
    facts = {name: f"{count:,}" for name, count in counts.items()}
    if len(boards) > 1:
        facts["boards"] = f"{len(boards):,}"
    if len(scales := {each.scores.definition.scale for each in boards}) == 1 and (scale := scales.pop()):
        facts["scale"] = f"{scale.low:g} to {scale.high:g}"
    return facts
