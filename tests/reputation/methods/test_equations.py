"""The compiled methods against the equations as printed."""

import pytest

from reputation.events.types import Rating
from reputation.model.definition import Definition
from reputation.model.scale import Scale
from tests.support import literal
from tests.support.boards import engine_with, random_ratings, verdict_by_id


@pytest.fixture(params=range(6))
def case(request):
    stepped = request.param % 2 == 0
    return random_ratings(request.param, stepped=stepped), Scale(1, 5, 1 if stepped else None)


def run(case, method, **parameters):
    ratings, scale = case
    engine = engine_with([Rating(*each) for each in ratings], Definition(scale, **parameters))
    return [columns.get(method) for columns in verdict_by_id(engine, methods=[method])]


@pytest.mark.parametrize(("paper", "newcomer"), [(True, 1e-8), (False, 0.5)])
def test_mizzaro(case, paper, newcomer):
    items, raters = run(case, "mizzaro", paper=paper)
    o, _, u = literal.mizzaro(case[0], 4, newcomer)
    assert items == pytest.approx(o, abs=1e-5)
    assert raters == pytest.approx(u, abs=1e-5)


@pytest.mark.parametrize("beta", [0, 0.5, 1])
def test_yzlm(case, beta):
    assert run(case, "yzlm", paper=True, beta=beta)[0] == pytest.approx(literal.yzlm(case[0], beta), abs=1e-6)


def test_dkvd(case):
    assert run(case, "dkvd", paper=True)[0] == pytest.approx(literal.dkvd(case[0]), abs=1e-9)


def test_borda(case):
    assert run(case, "borda")[0] == pytest.approx(literal.borda(case[0]), abs=1e-12)


@pytest.mark.parametrize("method", ["mizzaro", "yzlm"])
def test_by_default_one_rater_cannot_outvote_a_crowd(method):
    """As printed, both methods give the rater who has only ever agreed with themself all the weight."""
    alone = [("loner", f"own{k}", 3) for k in range(3)]
    crowd = [(f"r{k}", "shared", 4 + k % 2) for k in range(100)]
    case = [*alone, *crowd, ("loner", "shared", 1)], Scale(1, 5, 1)
    assert run(case, method)[0]["shared"] > 4.3
