"""Which column takes which role, and what is asked when that is in doubt."""

import json
import re
import shlex

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reputation.errors import InputError
from reputation.files import read_logs
from tests.support.logs import rows_of


@pytest.mark.parametrize(
    "item", ["paper", "Proposal ID", "application", "submission", "System", "model_name", "clip", "response"]
)
def test_what_people_judge_is_known_as_the_item(read, item):
    notes = []
    assert rows_of(*read(f"rater,{item},value\nann,a,4\n", notify=notes.append)) == [("ann", "a", 4)]
    assert notes[0].endswith(f": took {item!r} for the item")


@pytest.mark.parametrize(
    "header",
    [
        "worker,task,response,x",
        "participant,question,response,x",
        "user,place,rating,x",
        "judge,item,score,model",
        "user,movie_id,stars,movie_name",
    ],
)
def test_a_name_with_two_meanings_or_a_weaker_claim_gives_way(read, header):
    assert rows_of(*read(f"{header}\nann,a,4,b\n")) == [("ann", "a", 4)]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("judge,system,task_id,score\nann,a,p,4\n", 2),
        ("user_id,Reviewer Name,item,value\n1,ann,a,4\n", 2),
        ("worker,Title,Input.clip,rating\nann,x,a,4\nann,y,b,4\n", 2),
        ("user,title,rating,response\nann,a,4,Thanks\n", 2),
        ("judge,team,score,paper\nann,a,4,x\nann,b,4,y\nbo,b,4,z\n", 2),
        ("worker,Title,Input.url,rating\nann,x,a,4\nann,y,b,4\n", 2),
        ("user,movie,vote,won,lost\nann,a,4,3,1\n", 2),
        ("judge,item,Score (look),Score (taste)\nann,a,4,5\n", 3),
        ("winner,loser,count\nx,y,90\n", 1),
        ("model_a,model_b,system_a,system_b,winner\na,b,c,d,tie\n", 2),
        ('judge,item,"Why, then",score\nann,a,x,4\nann,a,y,5\n', 1),
        ("judge,item,criterion,row,run,score\nann,a,c,1,x,4\nann,a,c,2,y,5\nbo,a,c,3,x,5\n", 1),
    ],
)
def test_every_option_that_a_question_offers_settles_it(read, text, options):
    with pytest.raises(InputError) as asked:
        read(text)
    offered = re.findall(r"--columns ('[^']*'|[^ ]+)", str(asked.value))
    assert len(offered) == options
    for option in offered:
        try:
            read(text, columns=shlex.split(option)[0])
        except InputError as error:  # There may be a further question.
            assert str(error) != str(asked.value)
            assert "right could be" in str(error)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (
            "Wer,Was,Wie gut\nann,a,4\n",
            "say which with --columns rater=NAME,item=NAME,value=NAME, or give --co",
        ),
        ("Wein,Note\na,4\n", "'Note': give --columns rater=-,item=NAME,value=NAME if [a-z ]*$"),
        ("film,ann,bo\nheat,4,5\n", "or give --grid"),
        ("rater,item\nann,a\n", "it has too few columns"),
        ("home,away,winner\na,b,a\n", "--columns left=NAME,right=NAME$"),
        ("white,black,result\na,b,a\n", "--columns left=NAME,right=NAME,winner=NAME for comparisons"),
        ("task,model_a,model_b,rating\nt,a,b,4\n", "could compare two items or judge one"),
        ("judge,team,score\nann,a,1st\nann,b,2nd\n", "--rankings if 1 is first"),
        ("left,right,winner\na,b,1\n", "--values 1=left"),
        ("left,right,Sieger\na,b,a\n", "--columns winner=NAME$"),
    ],
)
def test_only_what_can_work_is_advised(read, text, advice):
    with pytest.raises(InputError, match=advice) as asked:
        read(text)
    assert ("--grid" in str(asked.value)) == ("--grid" in advice)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Item 1,Item 2,Choice\nx,y,Item 2\nx,y,NA\n", {}),
        ("left_image,right_image,result\ny,x,y\n", {}),
        ("A,B,preferred\nx,y,b\n", {}),
        ("chosen,rejected\ny,x\ny,NA\n", {}),
        ("player1,player2,winner,draw\nx,y,y,no\n", {}),
        ("judge,candidate_chosen,candidate_not_chosen\nann,y,x\n", {}),
        ("Links,Rechts,Sieger\nx,y,2\n", {"columns": "left,right,winner", "values": "1=left,2=right"}),
    ],
)
def test_comparisons_are_known_by_their_columns(read, text, options):
    [log] = read(text, **options)
    assert [event.order for event in log.events] == [["y", "x"]]


def test_a_column_of_ties_overrules_the_winner(read):
    [log] = read("winner,loser,tie\nx,y,True\nx,y,0\n")
    assert [event.order for event in log.events] == [[["x", "y"]], ["x", "y"]]
    text = "model_a,model_b,winner_model_a,winner_tie\nx,y,0,1\nx,y,0,0\n"
    [log] = read(text, columns="winner=winner_model_a", values="1=left,0=right")
    assert [event.order for event in log.events] == [[["x", "y"]], ["y", "x"]]


def test_letters_are_sides_throughout_once_one_row_shows_it(read):
    [log] = read("left,right,winner\nC,A,A\nC,B,A\n")
    assert [event.order for event in log.events] == [["C", "A"], ["C", "B"]]


def test_several_columns_may_make_up_a_criterion(read):
    text = "judge,item,prompt,fluent,true\nann,a,p1,4,\nann,a,p2,3,5\n"
    [log] = read(text, columns={"criterion": "prompt", "value": ["fluent", "true"]})
    assert list(zip(log.criterion, log.value, strict=True)) == [
        ("p1 / fluent", 4),
        ("p2 / fluent", 3),
        ("p2 / true", 5),
    ]


def test_a_rubrics_total_is_no_criterion(read):
    text = "judge,item,criterion,score\nann,a,Idea,4\nann,a,Confidence,5\nann,a,Total,9\n"
    assert read(text)[0].criterion.tolist() == ["Idea", "Confidence"]
    assert len(*read(text, columns="skip=-")) == 3


def test_a_rater_has_a_ranking_for_each_criterion(read):
    [log] = read("judge,criterion,item,rank\nann,taste,a,1\nann,taste,b,2\nann,look,b,1\nann,look,a,2\n")
    assert [(event.list, event.order) for event in log.events] == [
        ("taste", ["a", "b"]),
        ("look", ["b", "a"]),
    ]


def test_a_tenth_of_the_rows_may_be_changes_of_mind_but_no_more(read):
    rows = [f"r{k},a,4\n" for k in range(9)] + ["r0,a,5\n"]
    assert len(*read("rater,item,value\n" + "".join(rows))) == 10
    with pytest.raises(InputError, match="1 of its 9 ratings would be replaced"):
        read("rater,item,value\n" + "".join(rows[1:]).replace("r0", "r1"))


def test_neither_a_retraction_nor_an_excluded_rater_changes_what_is_asked_of_the_rest(read):
    events = [{"rater": "ann", "item": "a", "value": 1, "run": run} for run in range(3)]
    text = "\n".join(map(json.dumps, [*events, {"type": "retraction", "rater": "bo", "item": "a"}]))
    with pytest.raises(InputError, match="with --columns criterion=run, or only"):
        read(text)
    assert len(*read("rater,item,value\nbot,a,1\nbot,a,1\nann,a,4\n", exclude="bot")) == 1


def test_a_first_rating_has_the_same_criterion_whether_or_not_it_is_repeated(read):
    assert read("rater,item,value\nann,a,4\n", repeats="all")[0].criterion.tolist() == ["1"]


def test_anonymous_ids_stay_as_stored_boards_have_them(read):
    assert read("item,value\na,4\n", columns="rater=-")[0].raters == ["anonymous-10600720169958405504"]


def test_a_dated_anonymous_row_keeps_its_rater_in_any_export(read):
    whole, later = (
        read("item,value,time\n" + rows, columns="rater=-")[0].raters
        for rows in ("a,1,5\na,1,9\n", "a,1,9\n")
    )
    assert whole[1:] == later != whole[:1]


def test_all_repeats_count_beside_criteria_and_among_rankings(read):
    [log] = read("rater,item,criterion,value\nann,a,idea,4\nann,a,idea,5\nann,a,,1\n", repeats="all")
    assert log.criterion.tolist() == ["idea", "idea / 2", "1"]
    text = "rater,item,rank,time\nann,a,1,1\nann,b,2,1\nann,b,1,2\nann,a,2,2\n"
    with pytest.raises(InputError, match="1 of its 2 rankings would be replaced"):
        read(text)
    assert [event.list for event in read(text, repeats="all")[0].events] == ["1", "2"]


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(1, 2)), min_size=2, max_size=8))
def test_an_anonymous_row_has_a_rater_that_no_other_file_has(rows):
    def raters(rows):
        (log,) = read_logs(pl.DataFrame(rows, ["item", "value"], orient="row"), columns="rater=-")
        return [log.raters[number] for number in log.rater]

    assert len(set(raters(rows))) == len(rows)
    assert not set(raters(rows[:-1])) & set(raters(rows))
