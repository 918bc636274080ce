import polars as pl
import pytest

from reputation.evaluation.ratings_paper import experiments
from reputation.evaluation.ratings_paper.claims import OTHERS, Results, check_claims
from reputation.evaluation.ratings_paper.figures import draw_figures


@pytest.fixture(scope="module")
def quick():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(experiments, "COMPARED", experiments.PRINTED)  # The claims need no others.
        return experiments.run_experiments(experiments.settings(quick=True), experiments.QUICK_REALISATIONS)


def test_yzlm_is_far_ahead_on_continuous_ratings(quick):
    for sigma, error in Results(quick).along("continuous", "sigma_max").items():
        assert sigma == 0 or all(5 * error["yzlm"] < error[other] for other in OTHERS)


def test_on_five_stars_error_first_falls_as_noise_rises(quick):
    curve = Results(quick).along("stars", "sigma_max")
    assert all(curve[0][method] > curve[0.5][method] > curve[1][method] for method in experiments.PRINTED)


def test_on_five_stars_yzlm_is_worst_until_noise_is_large(quick):
    curve = Results(quick).along("stars", "sigma_max")
    assert {max(curve[sigma], key=curve[sigma].get) for sigma in curve if 0.25 <= sigma <= 1.75} == {"yzlm"}
    assert min(curve[4], key=curve[4].get) == "yzlm"


def test_only_yzlm_gains_from_ten_steps_to_twenty(quick):
    curve = Results(quick).along("resolution", "steps")
    assert curve[20]["yzlm"] < 0.8 * curve[10]["yzlm"]
    assert all(curve[20][other] > 0.98 * curve[10][other] for other in OTHERS)


def test_claims_are_judged_by_the_results(quick):
    swapped = quick.with_columns(pl.col("method").replace({"yzlm": "mean", "mean": "yzlm"}))
    figure_1 = pl.col("figure").str.starts_with("1")
    assert check_claims(quick).filter(figure_1)["held"].all()
    assert not check_claims(swapped).filter(pl.col("claim").str.contains("YZLM (has|is|leads)"))["held"].any()


def test_both_figures_are_drawn(quick, tmp_path):
    assert [path.read_bytes()[1:4] for path in draw_figures(quick, tmp_path)] == [b"PNG", b"PNG"]
