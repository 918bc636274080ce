import subprocess
import sys
from pathlib import Path
from typing import Annotated

import msgspec
import pytest
from msgspec import Meta

from reputation.events.fields import Column, fields_of


def test_one_declaration_carries_a_field_from_json_and_from_a_file_to_the_snapshot(tmp_path):
    (path := tmp_path / "ratings.csv").write_text("rater,item,value,Bet\nann,a,5,2\nbo,a,4,\nann,a,5,0.5\n")
    command = [sys.executable, "-m", "tests.support.added_field", path]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
    assert printed == "[0.5, 1.0] [0.5, 1.0, 4.0] [False, True, False] 1\n"


def test_fields_of_rankings_and_fields_of_text_reach_the_snapshot():
    """In a process of their own, since fields must be declared before anything imports the events."""
    program = "from tests.support.added_field import declare; declare(); import pytest; exit(pytest.main())"
    command = [sys.executable, "-c", program, "-q", "tests/state/with_added_fields.py"]
    result = subprocess.run(
        command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("dtype", ["u1", "<i4", "<i8"])
@pytest.mark.parametrize("bounds", [Meta(), Meta(ge=0), Meta(le=9)])
def test_an_integer_field_must_be_bounded_to_fit_its_column(dtype, bounds):
    def declare(bounds):
        return fields_of(msgspec.defstruct("Event", [("effort", Annotated[int, bounds, Column(dtype)], 0)]))

    assert list(declare(Meta(ge=0, le=9))) == ["effort"]
    with pytest.raises(TypeError, match="its column cannot hold"):
        declare(bounds)
