import os
import select
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count, islice

import pytest

from cdc_core import executor as executor_module
from cdc_core.errors import InputError
from cdc_core.executor import open_executor
from cdc_core.extraction.extractors import extract_mentions
from cdc_core.synthetic import made_up_stream
from tests.support.dask_cluster import dask_cluster  # noqa: F401


@pytest.mark.parametrize("workers", [1, 2])
def test_results_come_in_order_and_input_is_read_only_a_little_ahead(workers):
    source = count()
    with open_executor(workers) as executor:
        assert list(islice(executor.map(str, source), 50)) == [str(number) for number in range(50)]
        assert next(source) < 60
        assert list(executor.map(str, [])) == []
        assert list(executor.map(str, [7])) == ["7"]
        with pytest.raises(InputError, match="no extractor 'none'"):
            list(executor.map(partial(extract_mentions, "none"), [["a"], ["b"]]))


def test_threads_share_an_executor():
    with open_executor(2) as executor, ThreadPoolExecutor(4) as threads:
        sums = threads.map(lambda size: sum(executor.map(abs, range(-size, 0))), [10, 20, 30, 40])
        assert list(sums) == [55, 210, 465, 820]


def test_a_dead_worker_is_explained():
    with open_executor(2) as executor, pytest.raises(ChildProcessError, match="fewer --workers"):
        list(executor.map(os._exit, [1, 1]))


def test_workers_end_when_their_parent_is_killed():
    script = """
import time
from cdc_core.executor import open_executor
with open_executor(2) as executor:
    for _ in executor.map(time.sleep, [0, 600, 600]):
        print("working", flush=True)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as parent:
        assert parent.stdout.readline() == b"working\n"
        parent.kill()
        # The workers hold the same pipe, so it ends only when they have.
        assert select.select([parent.stdout], [], [], 60)[0]
        assert parent.stdout.read() == b""


@pytest.mark.parametrize("workers", [0, -1, 10_000])
def test_impossible_numbers_of_workers_are_refused(workers):
    with pytest.raises(InputError, match="from 1 to"), open_executor(workers):
        pass


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(executor_module, "SCHEDULER_WAIT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler answers"), open_executor(scheduler=address):
            pass


def test_extraction_on_dask_survives_a_killed_worker(dask_cluster):  # noqa: F811
    texts = [document.text for document, _ in made_up_stream(3000, seed=1)]
    batches = [texts[at : at + 50] for at in range(0, len(texts), 50)]
    extract = partial(extract_mentions, "crf")
    on_dask = []
    with open_executor(scheduler=dask_cluster.address) as executor:
        assert executor.workers == 2
        for result in executor.map(extract, batches):
            on_dask.append(result)
            if len(on_dask) == len(batches) // 2:
                dask_cluster.kill_worker()
    assert on_dask == list(map(extract, batches))
    assert sum(len(spans) for batch in on_dask for spans in batch) > 100
