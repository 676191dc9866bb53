import threading
from contextlib import nullcontext

import pytest

from cdc_core import pacing


@pytest.mark.parametrize(
    ("rank", "in_background", "order"),
    [
        (pacing.SAVES, False, ["pressing", "loop"]),
        (pacing.REQUESTS, True, ["pressing", "loop"]),
        (pacing.REQUESTS, False, ["loop", "pressing"]),
    ],
)
def test_a_paced_loop_waits_only_for_more_pressing_work_of_other_threads(
    monkeypatch, rank, in_background, order
):
    monkeypatch.setattr(rank, "longest_pause", 60)
    done = []

    def work():
        with pacing.in_background() if in_background else nullcontext():
            done.extend(pacing.paced(["loop"]))

    loop = threading.Thread(target=work)
    with rank.held():
        loop.start()
        loop.join(0.1 if order[0] == "pressing" else 30)
        done.extend(pacing.paced(["pressing"]))
    loop.join()
    assert done == order


def test_work_that_never_ends_stops_nothing():
    with pacing.SAVES.held():
        done = []
        loop = threading.Thread(target=lambda: done.extend(pacing.paced(range(100))))
        loop.start()
        loop.join(30)
        assert done == list(range(100))


def test_a_thread_that_a_request_waits_for_does_not_wait_for_that_request(monkeypatch):
    monkeypatch.setattr(pacing.REQUESTS, "longest_pause", 60)
    helper = threading.Thread(target=pacing.REQUESTS.give_way)
    with pacing.REQUESTS.held():
        helper.start()
        helper.join(0.1)
        assert helper.is_alive()
        with pacing.REQUESTS.lent_to(helper):
            helper.join(30)
        assert not helper.is_alive()
