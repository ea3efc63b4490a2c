"""A real Dask scheduler and two worker processes, on loopback."""

import os
import signal
import threading
import time

import pytest
from distributed import Client, LocalCluster
from folders import contents

import mariogen
from mariogen.errors import InputError
from mariogen.export import ExportSettings, export
from mariogen.pipeline.build import build
from mariogen.pipeline.simulate import simulate
from mariogen.pipeline.simulation import Simulation, SimulationSettings
from mariogen.qa.settings import BuildSettings


def make(path, scheduler=None):
    simulate(path, 3.6, Simulation(SimulationSettings(seed=5), {}), scheduler=scheduler)
    build(path, ["NT", "CAUSAL"], BuildSettings(size=5000), scheduler=scheduler)
    export(mariogen.load(path), path / "out", ExportSettings(format="chat", limit=20), scheduler=scheduler)


def kill_a_busy_worker(client, killed):
    workers = client.run(os.getpid)
    for _ in range(3000):
        if busy := [address for address, tasks in client.processing().items() if tasks]:
            os.kill(workers[busy[0]], signal.SIGKILL)
            killed.append(busy[0])
            return
        time.sleep(0.01)


def test_a_cluster_that_loses_a_worker_writes_the_local_files(tmp_path):
    make(tmp_path / "local")
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster, Client(cluster, set_as_default=False) as client:
        killed = []
        killer = threading.Thread(target=kill_a_busy_worker, args=(client, killed))
        killer.start()
        make(tmp_path / "cluster", cluster.scheduler_address)
        killer.join()
    assert killed
    assert contents(tmp_path / "cluster") == contents(tmp_path / "local")


def test_an_address_that_means_nothing_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(InputError, match="Can't reach a Dask scheduler"):
        simulate(
            tmp_path / "data", 1, Simulation(SimulationSettings(), {}), scheduler="nonsense://127.0.0.1:1"
        )
    assert not (tmp_path / "data").exists()


def test_a_worker_with_other_rules_plays_nothing():
    with pytest.raises(InputError, match="version"):
        Simulation(SimulationSettings(), {}, rules=-1).play(0)
