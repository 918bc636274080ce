import pytest

from reputation.model.definition import Definition
from reputation.scoring.offline import score_logs
from state.scoreboard.tables import read_table, read_top
from tests.reputation.comparison_rows import votes
from tests.support.scoreboards import publish


@pytest.mark.parametrize("by", [None, "borda"])
async def test_the_scoreboard_lists_one_component_after_another_as_a_file_does(store, by):
    log = votes({"Kite>Moss": 30, "Reed>Sage": 2, "Sage>Tarn": 2})
    await publish(store, log, Definition())
    top = await read_top(store, log.board, "item", 4, by)
    assert top.select("item", "rank").rows() == [("Reed", 1), ("Sage", 2), ("Tarn", 3), ("Kite", 4)]
    assert (await read_table(store, log.board, "item")).rows() == score_logs([log]).items.rows()
