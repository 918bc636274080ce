import io

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reputation.errors import InputError
from reputation.files import ANY_BOARD, Truth, check_scale, infer_scale, read_truth
from reputation.files.writing import to_csv
from reputation.model.scale import Scale
from tests.support.logs import rating_log


def log_of(values):
    return rating_log([("ann", "alien", value, 0) for value in values])


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ([1, 2, 5], "1:5:1"),
        ([1, 3, 5], "1:5:1"),
        ([0, 1], "0:1:1"),
        ([-1, 1], "-1:1:1"),
        ([0.5, 3, 5], "0.5:5:0.5"),
        ([0, 20, 40, 100], "0:100:20"),
        ([0.1, 0.2, 0.7], "0.1:0.7:0.1"),
        ([1.0132, 2.5, 4.987], "1:5"),
        ([0, 317, 1000], "0:1000"),
        ([5, 5], "0:5:1"),
        ([0], "0:1:1"),
    ],
)
def test_the_scale_that_people_would_name_is_inferred(values, scale):
    assert str(infer_scale(log_of(values))) == scale


@given(
    st.lists(
        st.floats(-1e12, 1e12).filter(lambda value: value % 1)
        | st.integers(-9, 9).map(lambda tenths: tenths / 10),
        min_size=1,
        max_size=8,
    )
)
def test_an_inferred_scale_admits_every_value(values):
    log = log_of(values)
    assert infer_scale(log).admits(log.value).all()


def test_the_first_line_off_the_scale_is_named(read):
    [log] = read("rater,item,value,time\na,x,1,3\na,y,7,2\na,z,2.5,1\n")
    with pytest.raises(InputError, match=r"line 3: 7 is not on the scale 1:5:1 \(and 1 more"):
        check_scale(log, Scale(1, 5, 1))
    with pytest.raises(InputError, match=r"line 1: 1e\+20 is not on the scale"):
        infer_scale(*read("a,x,1e20\n"))


@pytest.mark.parametrize(
    ("text", "truths"),
    [
        ("item,value\n007,4.5\n", {ANY_BOARD: Truth({"007": 4.5})}),
        ("007;4,5\n", {ANY_BOARD: Truth({"007": 4.5})}),
        ("Board,Movie,Rank\na,x,1\nb,x,2\n", {"a": Truth({"x": -1}, True), "b": Truth({"x": -2}, True)}),
    ],
)
def test_truth_is_by_board_and_higher_is_better(tmp_path, text, truths):
    (tmp_path / "truth").write_text(text)
    assert read_truth(tmp_path / "truth") == truths


def test_truth_may_not_contradict_itself():
    with pytest.raises(InputError, match="row 2: an earlier row says otherwise of 'x'"):
        read_truth(pl.DataFrame({"item": ["x", "x"], "value": [1, 2]}))


def test_csv_defuses_formulas_and_changes_nothing_else():
    formulas, others = (
        ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1"],
        ["-5", "-1.5e3", "007", '"1984"', "a/b", "a=b"],
    )
    frame = pl.DataFrame({"item": formulas + others, "score": -1 / 3})
    back = pl.read_csv(io.StringIO(to_csv(frame)))
    assert back["item"].to_list() == ["'" + formula for formula in formulas] + others
    assert set(back["score"]) == {-1 / 3}
