"""Starts two Ray nodes and prints their address. A line of input kills the second, and the end of input stops both."""

import sys

import psutil
from ray.cluster_utils import Cluster

cluster = Cluster()
try:
    small = {"num_cpus": 1, "num_gpus": 0, "object_store_memory": 100 * 2**20}
    cluster.add_node(include_dashboard=False, **small)
    second = cluster.add_node(**small)
    print(cluster.address, flush=True)
    if sys.stdin.readline():
        (raylet,) = second.all_processes["raylet"]
        runs = psutil.Process(raylet.process.pid).children(recursive=True)
        for process in runs:  # as when the power goes: nothing gets to save
            process.suspend()
        cluster.remove_node(second, allow_graceful=False)
        for process in filter(psutil.Process.is_running, runs):
            process.kill()
        sys.stdin.read()
finally:
    cluster.shutdown()
