import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from kb_builder import build
from spacy_primal import PrimalError

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@pytest.fixture
def scheduler(start, until, tmp_path):
    pytest.importorskip("distributed")
    file = tmp_path / "scheduler.json"
    options = ("--host", "127.0.0.1", "--port", 0, "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    process = start("-m", "dask", "scheduler", *options, "--scheduler-file", file, **QUIET)
    until(lambda: file.exists() and file.read_text().endswith("}"))
    return process, json.loads(file.read_text())["address"]


def test_a_cluster_that_loses_a_worker_gives_the_same_file(
    scheduler, source, output, spy, start, until, notes, tmp_path
):
    """The workers start late, and in folders where they cannot import the scorer."""
    process, address = scheduler
    hold, workers = spy.order("hold", "w05"), {}
    with ThreadPoolExecutor() as threads:
        building = threads.submit(build, source, output, scorer=spy.name, scheduler=address, progress=notes)
        try:
            until(lambda: notes.lines or building.done())
            for name in ("first", "second"):
                (folder := tmp_path / name).mkdir()
                options = ("--host", "127.0.0.1", "--nthreads", 1, "--no-nanny", "--no-dashboard")
                places = ("--dashboard-address", "127.0.0.1:0", "--local-directory", folder)
                worker = start("-m", "dask", "worker", address, *options, *places, cwd=folder, **QUIET)
                workers[worker.pid] = worker
            held = spy.held()
            until(lambda: set(spy.take().values()) - {held})  # the other worker has work too
            workers[held].kill()
            hold.unlink()
            building.result(120)
        finally:
            if not building.done():
                process.kill()
    assert "Waiting for a worker" in notes.lines[0]
    assert spy.take()["w05"] in workers.keys() - {held}
    build(source, tmp_path / "here.kb", scorer=spy.name, jobs=1)
    assert output.read_bytes() == (tmp_path / "here.kb").read_bytes()

    build(source, output, scheduler=address)
    build(source, tmp_path / "here.kb", jobs=1)
    assert output.read_bytes() == (tmp_path / "here.kb").read_bytes()


def test_a_lost_scheduler_is_one_error(scheduler, source, output, start):
    process, address = scheduler
    command = start("primal", "build", source, "-o", output, "--scheduler", address)
    assert "Waiting for a worker" in command.stderr.readline()
    process.kill()
    error = command.stderr.read()
    assert error.startswith(f"Error: Lost the scheduler at {address}.\n") and error.count("\n") == 2, error


def test_an_address_with_no_scheduler_is_one_error(source, output, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("kb_builder.building.dask_pool._SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        with pytest.raises(PrimalError, match="No Dask scheduler answers"):
            build(source, output, scheduler=f"tcp://127.0.0.1:{unanswered.getsockname()[1]}")


def test_without_the_extra_the_error_has_the_install_command(source, output, primal, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    status, _, error = primal("build", source, "-o", output, "--scheduler", "unused")
    assert status == 1 and 'pip install "spacy-primal[dask]"' in error
