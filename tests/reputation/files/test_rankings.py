import json
import math

import pytest

from reputation.errors import InputError
from reputation.events import limits
from reputation.events.types import Retraction
from reputation.files import read_logs
from tests.support.logs import rows_of

PREFLIB = """# DATA TYPE: toi
# ALTERNATIVE NAME 1: Tea: green
# ALTERNATIVE NAME 2: Coffee
# ALTERNATIVE NAME 3: Coffee
2: 1,{2,3}
1: 3
"""


def lists_of(log):
    return [(event.rater, event.list, event.order) for event in log.events]


def lines(*events):
    return "".join(json.dumps(event) + "\n" for event in events)


def test_rows_become_lists_with_ties(read):
    [log] = read("Judge,Entry,Place\nann,c,2\nbo,a,1\nann,a,10\nann,b,2\nbo,b,2\n", unlisted="below")
    assert lists_of(log) == [("ann", None, [["c", "b"], "a"]), ("bo", None, ["a", "b"])]
    assert {event.unlisted for event in log.events} == {"below"}


def test_lists_and_boards_keep_rankings_apart(read):
    first, second = read("board,rater,list,item,rank\nx,ann,1,a,1\nx,ann,2,a,2\nx,ann,2,b,1\ny,ann,1,b,1\n")
    assert lists_of(first) == [("ann", "1", ["a"]), ("ann", "2", ["b", "a"])]
    assert [(event.board, event.order) for event in second.events] == [("y", ["b"])]


def test_a_rater_who_ranks_anew_gives_two_rankings_in_time_order(read):
    [log] = read("rater,item,rank,time\nann,a,1,9\nann,b,2,9\nann,b,1,5\nann,c,2,5\n", repeats="latest")
    assert [(event.order, event.time) for event in log.events] == [(["b", "c"], 5), (["a", "b"], 9)]


def test_rows_saved_one_by_one_are_one_ranking(read):
    [log] = read("rater,item,rank,time\nann,a,1,1\nann,b,2,2\nann,c,3,3\n")
    assert [(event.order, event.time) for event in log.events] == [(["a", "b", "c"], 3)]


def test_preflib_gives_a_ranking_for_each_voter(read):
    [log] = read(PREFLIB, board="drinks")
    both = ["Tea: green", ["Coffee (2)", "Coffee (3)"]]
    assert lists_of(log) == [("voter1", None, both), ("voter2", None, both), ("voter3", None, ["Coffee (3)"])]
    assert lists_of(*read("1: 2,1\n", name="bare.SOC")) == [("voter1", None, ["2", "1"])]


def test_events_keep_their_own_fields_and_take_the_options_for_the_rest(read):
    ranking = {"type": "ranking", "rater": "bo", "order": ["a", ["b", 7]]}
    rating = {"rater": "ann", "item": 7, "board": "default"}
    text = lines(
        {"type": "retraction", "rater": "bo", "time": 9},
        ranking | {"time": 2},
        ranking | {"unlisted": "unseen"},
        rating | {"type": "retraction", "time": "2024-01-01T00:00:00Z"},
        rating | {"value": 4},
    )
    jury, films = read(text, board="jury", unlisted="below")
    assert (jury.board, films.board) == ("jury", "default")
    assert [event.unlisted for event in jury.events[:2]] == ["unseen", "below"]
    assert isinstance(jury.events[2], Retraction)
    assert rows_of(films)[0] == ("ann", "7", 4)
    assert math.isnan(films.value[1])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rater,item,rank\nann,a,1\nann,b,2\nann,a,3\n", "line 4: 'ann' ranks 'a' more than once"),
        ("rater,item,rank,time\nann,a,1,1\nann,b,2,2\nann,a,3,3\n", "line 4: 'ann' ranks 'a' more than once"),
        ("rater,item,rank\nann,a,first\n", "line 2: the rank 'first'"),
        (
            "rater,item,rank\n" + "".join(f"a,{k},{k}\n" for k in range(limits.LIST_LENGTH + 1)),
            "line 2: .* limit",
        ),
        (PREFLIB + "1: 4\n", "line 7: the header names no alternative 4"),
        (PREFLIB + "1: 1,{1}\n", "line 7: .*listed more than once"),
        (PREFLIB + "1,2,3\n", "line 7: expected a count"),
        (PREFLIB + "99999999999: 1\n", "line 7: the file is past the limit"),
        (lines({"type": "ranking", "rater": "a", "order": ["b", "b"]}), "line 1: .*listed more than once"),
        (
            lines({"type": "ranking", "rater": "a", "order": ["b"]}, {"rater": "a", "item": "b", "value": 1}),
            "line 2: board 'default' cannot hold both",
        ),
    ],
    ids=lambda value: value[-30:],
)
def test_a_fault_is_named_with_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_ranks_from_zero_on_several_boards_raise_no_question(tmp_path):
    (file := tmp_path / "ranks.csv").write_text("board,rater,item,rank\nx,1,a,0\nx,1,b,1\ny,1,b,0\ny,1,a,1\n")
    assert [log.events[0].order for log in read_logs(file)] == [["a", "b"], ["b", "a"]]
