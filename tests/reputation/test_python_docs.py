import doctest
from pathlib import Path


def test_the_examples_on_the_python_page_run_as_shown():
    result = doctest.testfile(str(Path(__file__).parents[2] / "docs" / "python.md"), module_relative=False)
    assert result.attempted
    assert not result.failed
