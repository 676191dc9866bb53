"""A real Dask scheduler with two workers, on loopback. Import `dask_cluster` into a test module."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass

import pytest

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@dataclass
class Cluster:
    address: str
    workers: list[subprocess.Popen]

    def kill_worker(self):
        """As `kill -9` does. Nothing starts it again."""
        worker = self.workers.pop()
        worker.kill()
        worker.wait()


@pytest.fixture
def dask_cluster(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    folder = tmp_path_factory.mktemp("dask")
    scheduler_file = folder / "scheduler.json"
    environment = {**os.environ, "DASK_TEMPORARY_DIRECTORY": str(folder), "OMP_NUM_THREADS": "1"}
    processes = []

    def start(role, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *options]
        processes.append(subprocess.Popen([*command, "--scheduler-file", scheduler_file], env=environment))
        return processes[-1]

    try:
        scheduler = start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        while not (scheduler_file.exists() and scheduler_file.read_text().rstrip().endswith("}")):
            assert scheduler.poll() is None, "The scheduler stopped."
            time.sleep(0.05)
        address = json.loads(scheduler_file.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield Cluster(address, workers)
    finally:
        for process in processes:
            process.kill()
            process.wait()
