import io
import signal
import sys
import threading
import time
from functools import partial

import numpy as np
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

import msvd
from msvd._utils import progress
from msvd._utils.parallel import run
from msvd._utils.progress import track

X = msvd.datasets.sphere(2, 150, D=7100)  # more than one block
SLOW_CALLS = [
    partial(msvd.estimate, X),
    partial(msvd.estimate, X[:, :3], method="dissertation"),
    partial(msvd.estimate_pointwise, X),
    partial(msvd.multiscale_svd, X[:, :3], radii=[1]),
]


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def watch(monkeypatch):
    """What a call writes to a stream, when any work counts as slow."""

    def written(call, stream=Terminal, patience=-1):
        monkeypatch.setattr(progress, "PATIENCE", patience)
        monkeypatch.setattr(sys, "stderr", stream())
        call()
        return sys.stderr.getvalue()

    return written


def count():
    assert list(track(range(5), 5, "counting")) == [0, 1, 2, 3, 4]


def test_a_bar_needs_slow_work_and_a_terminal(watch):
    assert "counting:   0%" in watch(count)
    assert watch(count, patience=60) == ""
    assert watch(count, io.StringIO) == ""


@pytest.mark.parametrize("call", SLOW_CALLS)
def test_entry_points_show_bars_unless_told_not_to(watch, call):
    assert "%|" in watch(call)
    assert watch(partial(call, progress=False)) == ""


def test_a_notebook_gets_a_widget_and_the_same_result_from_any_workers():
    call = "msvd.multiscale_svd(msvd.datasets.sphere(2, 300), radii=[1], {}).to_dict()".format
    cells = [
        f"import msvd\nexpected = {call('n_jobs=1')}",
        f"msvd._utils.progress.PATIENCE = -1\nassert {call('n_jobs=2')} == expected",
        f"assert {call('n_jobs=-1, progress=False')} == expected",
    ]
    notebook = new_notebook(cells=[new_code_cell(cell) for cell in cells])
    quick, slow, silenced = NotebookClient(notebook, timeout=120).execute().cells
    assert quick.outputs == silenced.outputs == []
    assert "application/vnd.jupyter.widget-view+json" in slow.outputs[0].data


@pytest.fixture
def ctrl_c():
    """Press Ctrl-C, from any thread; a test run in the background would ignore it."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield partial(signal.raise_signal, signal.SIGINT)
    signal.signal(signal.SIGINT, handler)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_drops_the_remaining_jobs(ctrl_c, n_jobs):
    started = []

    def job(i):
        started.append(i)
        if i == 10:
            ctrl_c()
        time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt):
        run(job, [(i,) for i in range(1000)], n_jobs=n_jobs)
    assert len(started) < 500


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal to one thread")
def test_ctrl_c_does_not_wait_for_a_long_call(ctrl_c, monkeypatch):
    release, finished = threading.Event(), []

    def long_call(matrix):
        time.sleep(0.2)  # a signal that comes just as the main thread starts to wait is not seen
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        finished.append(release.wait(30))

    monkeypatch.setattr(np.linalg, "eigh", long_call)
    with pytest.raises(KeyboardInterrupt):
        msvd.estimate(1 - np.eye(3), metric="precomputed")
    assert not finished
    release.set()
