import numpy as np
import pytest

from reputation.errors import InputError
from reputation.simulation.rankings import ranking_crowd


def test_without_noise_raters_give_the_truth_or_its_reverse():
    crowd = ranking_crowd(6, 10, noise=0, reversed_share=0.3)
    truth = sorted(crowd.truth, key=crowd.truth.get, reverse=True)
    assert crowd.reversed.sum() == 3
    assert [event.order for event in crowd.log.events] == [
        truth[::-1] if r else truth for r in crowd.reversed
    ]


def test_lists_have_the_shape_asked_for_and_never_replace_each_other():
    events = ranking_crowd(50, 7, lists=500, length=(2, 5), ties=0.3).log.events
    ranks = [event.entries()[1] for event in events]
    assert len({(event.rater, event.list) for event in events}) == 500
    assert set(map(len, ranks)) == {2, 3, 4, 5}
    assert np.mean(np.concatenate([np.diff(rank) == 0 for rank in ranks])) == pytest.approx(0.3, abs=0.05)


def test_a_seed_fixes_the_crowd():
    first, again, other = (ranking_crowd(seed=seed).log.events for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    "shape", [{"items": 0}, {"length": 11}, {"ties": 2}, {"noise": -1}, {"lists": 10**7}]
)
def test_impossible_crowds_are_refused(shape):
    with pytest.raises(InputError):
        ranking_crowd(**shape)
