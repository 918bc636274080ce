import subprocess
import sys
from pathlib import Path


def test_one_declaration_carries_a_field_from_json_and_from_a_file_to_the_snapshot(tmp_path):
    (path := tmp_path / "ratings.csv").write_text("rater,item,value,Bet\nann,a,5,2\nbo,a,4,\nann,a,5,0.5\n")
    command = [sys.executable, "-m", "tests.support.added_field", path]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
    assert printed == "[0.5, 1.0] [0.5, 1.0, 4.0] [False, True, False] 1\n"
