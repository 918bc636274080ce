"""Boards of rankings for tests."""

from hypothesis import strategies as st

from reputation.events.types import Ranking
from reputation.model.ranking_log import RankingLog
from reputation.scoring.offline import score_logs


def log_of(*orders, unlisted="unseen"):
    """One rater for each order, `r0` onwards."""
    return RankingLog.of("default", [Ranking(f"r{k}", list(o), None, unlisted) for k, o in enumerate(orders)])


def scored(log, method, paper=False):
    return score_logs([log], methods=[method], paper=paper)


def column(table, name):
    return dict(table.select(table.columns[1], name).iter_rows())


@st.composite
def orders(draw, items):
    tiers = []
    for item in draw(st.permutations(items))[: draw(st.integers(1, len(items)))]:
        if not tiers or draw(st.integers(0, 2)):
            tiers.append([])
        tiers[-1].append(item)
    return tiers


@st.composite
def boards(draw):
    """Any mix of complete lists, subsets, top-k lists and ties, from raters with one list or several."""
    items = list("abcdefgh"[: draw(st.integers(1, 8))])
    unlisted = st.sampled_from(["unseen", "unseen", "below"])
    lists = draw(st.lists(st.tuples(st.integers(0, 5), orders(items), unlisted), min_size=1, max_size=12))
    return RankingLog.of("default", [Ranking(f"r{r}", order, k, u) for k, (r, order, u) in enumerate(lists)])
