"""Clusters and pools that are empty, lost, interrupted or of another version."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest
from distributed import Client, LocalCluster

import evomata as em
from waiting import wait_until

LOCAL = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
STUDY = """
trials = 4
seed = 1
max_evaluations = {}
task = {{kind = "ant", steps = 120}}
arms.a = {{method = "climb"}}
"""
POOL = """
import evomata as em
from concurrent.futures import ProcessPoolExecutor
with ProcessPoolExecutor(3) as pool:
    em.study(em.Ant(steps=120), {"a": em.Climb()}, trials=1, executor=pool, out="out")
"""


def grow_older():
    em.Climb.version -= 1


def test_a_client_serves_as_executor_unless_its_workers_have_another_version(monkeypatch):
    task, arms, options = em.Ant(), {"a": em.Climb()}, {"trials": 2, "seed": 1}
    with LocalCluster(n_workers=1, **LOCAL) as cluster, Client(cluster) as client:
        theirs = em.study(task, arms, **options, executor=client)
        assert theirs.arms == em.study(task, arms, **options).arms
        client.run(grow_older)
        with pytest.raises(em.InputError, match=r"worker has version \d of the method 'climb'"):
            em.study(task, arms, **options, executor=client)
        monkeypatch.setattr(em, "__version__", "99.0")
        with pytest.raises(em.InputError, match=r"of Evomata, not 99\.0"):
            em.study(task, arms, **options, executor=client)


def test_a_cluster_without_workers_is_waited_for(cli, write):
    command = "run", write("s.toml", STUDY.format(500)), "--no-report"
    with LocalCluster(n_workers=0, **LOCAL) as cluster:
        run = cli.start(*command, "--json", "--scheduler", cluster.scheduler_address)
        wait_until((cli.folder / "runs/s/study.json").exists)
        cluster.scale(1)
        assert json.loads(run.communicate()[0])["arms"] == cli.json(*command, "--out", "x")["arms"]


def test_a_lost_scheduler_gets_one_message(cli, write, tmp_path):
    options = ["--host", "127.0.0.1", "--port", "0", "--no-dashboard", "--scheduler-file", "at"]
    options += ["--dashboard-address", "127.0.0.1:0"]
    command = [sys.executable, "-m", "distributed.cli.dask_scheduler", *options]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as scheduler:
        try:
            wait_until(lambda: (tmp_path / "at").exists() and (tmp_path / "at").stat().st_size)
            address = json.loads((tmp_path / "at").read_text())["address"]
            run = cli.start("run", write("s.toml", STUDY.format(500)), "--scheduler", address)
            wait_until((tmp_path / "runs/s/study.json").exists)
        finally:
            scheduler.kill()
    (line,) = run.communicate(timeout=120)[1].splitlines()
    assert ("the scheduler was lost" in line, run.returncode) == (True, 1)
    assert cli.json("run", "s.toml", "--no-report")["arms"]["a"]["trials"] == 4


def test_ctrl_c_under_a_pool_of_processes_prints_no_traceback(cli, tmp_path):
    run = cli.start(program=("-c", POOL), start_new_session=True)
    wait_until((tmp_path / "out/study.json").exists)
    time.sleep(0.5)
    os.killpg(run.pid, signal.SIGINT)
    err = run.communicate(timeout=60)[1]
    assert ("interrupted" in err, "Traceback" in err) == (True, False)
