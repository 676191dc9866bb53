import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdc_core.experiments.dataset import (
    DAY,
    HOUR,
    MAX_RATE_STEPS,
    ambiguity_shares,
    entity_ambiguity,
    gap_counts,
    window_shares,
)


def test_ambiguity_of_a_worked_example():
    found = entity_ambiguity(
        {
            "federer": {"Roger": 2, "ROGER": 1, "Federer": 1},
            "alien": {"roger": 1},
            "painter": {"Jessica Hess": 2},
            "singer": {"Jessie J": 1, "Jessie": 1},
            "nobody": {},
        }
    )
    assert found == {
        "federer": (4, 2, 0.5, 3 * 0.25 / 4),
        "alien": (1, 1, 0, 0.75),
        "painter": (2, 1, 0, 0),
        "singer": (2, 2, 0.5, 0),
    }
    assert ambiguity_shares(list(found.values())) == (0.25, 0.25, 0.5, 0.5)
    assert ambiguity_shares([]) is None


people = st.lists(
    st.lists(st.integers(0, 5 * 48).map(lambda n: n * HOUR / 2), min_size=1), min_size=1, max_size=3
)


@given(people)
def test_gaps_and_window_shares_equal_plain_counting(people):
    arrays, everyone = [np.array(times) for times in people], [time for times in people for time in times]
    gaps = [int((later - earlier) / DAY) for times in people for earlier, later in pairwise(sorted(times))]
    assert gap_counts(arrays) == {gap: gaps.count(gap) for gap in gaps}

    ends, shares = window_shares(arrays, np.array(everyone))
    for hour in range(math.ceil(max(everyone) / HOUR) + 1):
        inside = [sum(hour * HOUR - DAY < time <= hour * HOUR for time in times) for times in people]
        given_shares = [each for share in shares for each in share[ends == hour * HOUR]]
        if sum(inside):
            assert given_shares == pytest.approx([count / sum(inside) for count in inside])
        else:
            assert all(map(math.isnan, given_shares))


def test_years_of_posts_give_a_bounded_number_of_steps():
    times = np.arange(0, 20 * 365 * DAY, DAY / 2)
    assert MAX_RATE_STEPS / 2 < len(window_shares([times], times)[0]) <= MAX_RATE_STEPS
