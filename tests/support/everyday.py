"""Small invented files, each of a kind that people really collect, and what each must give."""

from pathlib import Path

EVERYDAY = Path(__file__).parents[1] / "everyday"

MEANS = [
    ("criterion-rows", "", {"Kite": 3.83, "Moss": 2}),
    (
        "rubric-wide",
        "--columns 'item=Team Name,value=Idea,value=Build,value=Pitch'",
        {"Kite": 3.83, "Moss": 2},
    ),
    ("model-per-prompt", "--columns criterion=prompt_id", {"heron": 3.83, "stoat": 2.17}),
    ("model-task", "--columns item=model --columns criterion=task_id", {"heron": 3.83, "stoat": 2.17}),
    ("repeats", "--repeats all", {"reef": 4, "dune": 3}),
    ("repeats", "--repeats latest", {"reef": 2, "dune": 3}),
    ("mturk-title", "--columns item=Input.clip,value=Answer.rating", {"reef": 4.5, "dune": 1.5}),
    ("mturk", "--columns item=Input.clip,value=Answer.rating", {"reef": 3.33, "dune": 2}),
    ("grid-mos", "--grid", {"reef_top": 4.67, "reef_mid": 3.33, "reef_low": 1.33}),
    ("grid-forms", "--grid", {"Kite": 4.67, "Reed": 2.67, "Moss": 1.67}),
    ("grid-no-header", "--grid", {"row 1": 3.5, "row 2": 1.25, "row 3": 3, "row 4": 4.5}),
    ("grid-nan", "--grid", {"reef_low": 1.5, "reef_mid": 3, "reef_top": 4.67}),
    ("blank-score", "", {"Kite": 4, "Moss": 2}),
    ("sentinel", "--values '99=,-1='", {"t1": 4.5, "t2": 3, "t3": 1.5}),
    ("yes-no", "", {"Kite": 0.5, "Moss": 1}),
    ("likert", "--values 'strongly agree=5,Agree=4,Disagree=2'", {"Kite": 4.5, "Moss": 2}),
    ("review-words", "", {"P1": 7, "P2": 3}),
    ("no-rater", "--columns rater=-", {"P1": 7, "P2": 3}),
    ("cp1252", "--encoding cp1252", {"Café Map": 4, "Kite": 2}),
]
"""A file, its options, and each item's plain mean."""

ORDERS = [
    ("arena", "", ["heron", "stoat", "lynx"]),
    ("winner-loser", "", ["Kite", "Moss", "Reed"]),
    ("pairs-by-id", "", ["4", "7", "9"]),
    ("ties-dropped", "", ["stoat", "heron", "lynx", "vole"]),
    ("grid-ranks", "--grid --rankings", ["Kite", "Moss", "Reed"]),
    ("places", "--grid", ["12", "7", "30"]),
]
"""A file of rankings, its options, and its items from best to worst."""

QUESTIONS = [
    ("model-per-prompt", "", "differ in 'prompt_id'.*--columns criterion=prompt_id"),
    ("repeats", "", "4 of its 6 ratings.*--repeats all"),
    ("model-task", "", "item could be 'model' or 'task_id'.*--columns item=model or --columns item=task_id"),
    ("mturk-title", "--columns value=Answer.rating", "no column for the item, among .*'Input.clip'"),
    ("rubric-wide", "", "no column for the value.*a value=NAME for each criterion$"),
    ("grid-ranks", "--grid", "could be ranks.*--rankings"),
    ("places", "", "--grid"),
    ("sentinel", "", "-1 and 99 could stand for no answer.*--values -1=,99="),
    ("likert", "", "--values 'Strongly agree=N,Agree=N,Disagree=N'"),
    ("no-rater", "", "no column for the rater, among 'paper', 'rating': give --columns rater=- if"),
    ("cp1252", "", "line 2: this is not UTF-8.*--encoding cp1252"),
]
"""A file, options that leave it in doubt, and what is asked."""
