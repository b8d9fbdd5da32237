"""Workers, a Dask cluster on loopback, and kills. Only processes started here are killed."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from functools import partial
from itertools import count

import numpy as np
import pytest

import frontier_lp as flp
from tests.shared import ROOT

posix = pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL and process groups")
# Each is over the kilobyte at which joblib would scatter it, and so lose it with a worker.
TASKS = [np.full(500, number) for number in range(8)]
EXPECTED = [np.random.default_rng(number).random() for number in range(8)]


def draw(task):
    return np.random.default_rng(task[0]).random()


def logged(folder, task):
    with (folder / "log").open("a") as log:
        print(task[0], file=log)
    return draw(task)


def runs(folder):
    return Counter(map(int, (folder / "log").read_text().split()))


def dies_once(folder, task):
    outcome = logged(folder, task)
    if task[0] == 4 and runs(folder)[4] == 1:
        die(task)
    return outcome


def die(_):
    os.kill(os.getpid(), signal.SIGKILL)


def stalls_from_five(folder, task):
    while task[0] >= 5 and not (folder / "go").exists():
        time.sleep(0.05)
    return logged(folder, task)


def refuse(task):
    raise flp.DataError(f"task {task[0]} is bad")


@pytest.fixture(scope="module")
def scheduler():
    distributed = pytest.importorskip("distributed")
    with (
        pytest.importorskip("dask").config.set({"distributed.scheduler.allowed-failures": 1}),
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
    ):
        yield cluster.scheduler_address


@pytest.mark.parametrize(("n_jobs", "threads"), [(1, False), (2, False), (3, True)])
def test_outcomes_come_in_order_and_errors_keep_their_class(n_jobs, threads):
    runner = flp.Runner(n_jobs)
    assert runner.map(draw, TASKS, "Draws", threads=threads) == EXPECTED
    assert runner.map(draw, [], "Nothing") == []
    with pytest.raises(flp.DataError, match="task 0 is bad"):
        runner.map(refuse, TASKS[:1], "Draws", threads=threads)


def test_only_new_and_damaged_checkpoints_are_computed(tmp_path):
    runner, job = flp.Runner(checkpoints=tmp_path / "saved"), partial(logged, tmp_path)
    runner.map(job, TASKS[:1], "Draws")
    (first,) = (tmp_path / "saved").iterdir()
    runner.map(job, TASKS[:4], "Draws")
    first.write_bytes(first.read_bytes()[:5])
    assert runner.map(job, TASKS, "Draws") == EXPECTED
    assert runs(tmp_path) == Counter([0, *range(8)])
    assert runner.map(len, TASKS, "Another function") == [500] * 8


def test_bad_settings_are_refused(tmp_path):
    with pytest.raises(flp.DataError, match="cannot be zero"):
        flp.Runner(0)
    with pytest.raises(flp.DataError, match="top of a module"):
        flp.Runner(checkpoints=tmp_path).map(lambda task: task, [1], "Lambda")


@posix
def test_a_killed_run_resumes_without_redoing_a_finished_task(tmp_path):
    script = (
        "import sys, functools, pathlib, frontier_lp as flp, tests.test_runner as here\n"
        "folder = pathlib.Path(sys.argv[1])\n"
        "job = functools.partial(here.stalls_from_five, folder)\n"
        "print(flp.Runner(2, checkpoints=folder).map(job, here.TASKS, 'Draws'))"
    )
    command = [sys.executable, "-c", script, tmp_path]
    with subprocess.Popen(command, cwd=ROOT, start_new_session=True) as run:
        try:
            while len(list(tmp_path.glob("*.pickle"))) < 5 and run.poll() is None:
                time.sleep(0.05)
        finally:
            os.killpg(run.pid, signal.SIGKILL)
    assert runs(tmp_path) == Counter(range(5))
    (tmp_path / "go").touch()
    assert subprocess.check_output(command, cwd=ROOT, text=True).strip() == str(EXPECTED)
    assert runs(tmp_path) == Counter(range(8))


@posix
def test_a_dead_local_worker_is_an_error():
    with pytest.raises(flp.FrontierError, match="worker died"):
        flp.Runner(2).map(die, TASKS, "Draws")


def test_tasks_run_on_the_cluster(scheduler):
    runner = flp.Runner(scheduler=scheduler)
    assert os.getpid() not in runner.map(lambda _: os.getpid(), TASKS, "Workers")
    assert runner.map(draw, TASKS, "Draws") == EXPECTED
    with pytest.raises(flp.DataError, match="task 0 is bad"):
        runner.map(refuse, TASKS[:1], "Draws")


@posix
def test_killing_a_dask_worker_changes_no_number(scheduler, tmp_path):
    job, saved = partial(dies_once, tmp_path), tmp_path / "saved"
    assert flp.Runner(scheduler=scheduler, checkpoints=saved).map(job, TASKS, "Draws") == EXPECTED
    before = runs(tmp_path)
    assert before[4] == 2
    assert flp.Runner(checkpoints=saved).map(job, TASKS, "Draws") == EXPECTED
    assert runs(tmp_path) == before


@posix
def test_a_task_that_kills_every_dask_worker_is_an_error(scheduler):
    with pytest.raises(flp.FrontierError, match="killed several"):
        flp.Runner(scheduler=scheduler).map(die, TASKS[:1], "Draws")


def test_a_scheduler_that_does_not_answer():
    pytest.importorskip("distributed")
    brief = pytest.importorskip("dask").config.set({"distributed.comm.timeouts.connect": "200ms"})
    with socket.socket() as unused, brief:
        unused.bind(("127.0.0.1", 0))
        runner = flp.Runner(scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")
        with pytest.raises(flp.FrontierError, match="No Dask scheduler answers"):
            runner.map(draw, TASKS, "Draws")


def test_a_scheduler_needs_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(flp.FrontierError, match="`dask` extra"):
        flp.Runner(scheduler="unused").map(draw, TASKS, "Draws")


def test_the_bootstrap_and_grouped_screening_run_on_dask(scheduler):
    data, groups = flp.simulate(40, seed=0), np.arange(40) % 2
    for method, options in [
        (flp.bootstrap, {"draws": 60}),
        (flp.screen_groups, {"groups": groups}),
    ]:
        local = method(data.x, data.y, **options).to_frame()
        assert method(data.x, data.y, **options, scheduler=scheduler).to_frame().equals(local)


@pytest.mark.parametrize("n_jobs", [1, None])
def test_chains_side_by_side_each_keep_their_order(n_jobs):
    items = list(flp.Runner(n_jobs).side_by_side([iter(range(50)), iter([]), iter("abc")]))
    assert [it for it in items if isinstance(it, int)] == list(range(50))
    assert [it for it in items if isinstance(it, str)] == ["a", "b", "c"]


def test_an_error_in_one_chain_stops_an_endless_other():
    with pytest.raises(ZeroDivisionError):
        list(flp.Runner(None).side_by_side([count(), (1 / it for it in (2, 1, 0))]))
