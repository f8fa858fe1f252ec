import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

import pytest

from kb_builder import build
from kb_builder.building import local_pool
from kb_builder.building.lazy_ranker import LazyRanker
from kb_builder.workers.cores import usable_cores
from kb_builder.workers.process_pool import ProcessPool
from spacy_primal import PrimalError
from spacy_primal.ranking.model_folder import BUNDLED


@pytest.fixture
def asked(monkeypatch):
    """The numbers of workers that a build asks for on a machine with eight cores. One is started."""
    sizes, grow = [], ProcessPool.grow
    monkeypatch.setattr(local_pool, "usable_cores", lambda: 8)
    monkeypatch.setattr(ProcessPool, "grow", lambda self, size: (sizes.append(size), grow(self, 1)))
    return sizes


def test_any_number_of_jobs_gives_the_same_file_from_a_script_with_no_main_guard(source, output, tmp_path, start):
    (script := tmp_path / "script.py").write_text(
        "import kb_builder, kb_builder.building.tasks\n"
        "kb_builder.building.tasks._SENSES_IN_A_TASK = 30\n"
        "print('once')\n"
        f"kb_builder.build({str(source)!r}, {str(output)!r}, jobs=3)\n"
    )
    assert start(script).communicate() == ("once\n", "")
    build(source, tmp_path / "one.kb", jobs=1)
    assert output.read_bytes() == (tmp_path / "one.kb").read_bytes()


def test_a_scorer_that_no_module_defines_reaches_the_workers(source, output, entries, asked):
    parent = os.getpid()

    class Longest:
        def score(self, batch):
            assert os.getpid() != parent
            return [len(description) for description in batch.descriptions]

    build(source, output, scorer=Longest(), jobs=2)
    assert all(len(e.senses[0].description) >= len(e.senses[1].description) for e in entries(output))


def test_a_scorer_that_cannot_be_pickled_ranks_here_unless_workers_are_demanded(
    source, output, asked, notes, monkeypatch
):
    class Locked:
        lock = Lock()

        def score(self, batch):
            return [0] * len(batch.descriptions)

    monkeypatch.setattr(local_pool, "_BYTES_FOR_A_WORKER", 1)
    assert build(source, output, scorer=Locked(), progress=notes).kb.entries == 100
    assert "on one core" in notes.lines[0]
    with pytest.raises(PrimalError, match="`jobs=1`"):
        build(source, output, scorer=Locked(), jobs=2)


def test_workers_start_only_where_they_pay(source, output, asked, monkeypatch):
    monkeypatch.setattr(local_pool, "_SECONDS_FOR_A_WORKER", 1e6)
    build(source, output)
    assert asked == []
    alone = output.read_bytes()
    monkeypatch.setattr(local_pool, "_SECONDS_FOR_A_WORKER", 1e-6)
    build(source, output)
    assert asked[0] == 8
    assert output.read_bytes() == alone


def test_more_workers_join_when_the_work_is_more_than_the_size_of_the_source_promised(
    source, output, asked, monkeypatch
):
    monkeypatch.setattr(local_pool, "_BYTES_FOR_A_WORKER", source.stat().st_size)
    monkeypatch.setattr(local_pool, "_SECONDS_FOR_A_WORKER", 1e-6)
    monkeypatch.setattr("kb_builder.building.tasks._SENSES_IN_A_TASK", 3)
    build(source, output)
    assert (asked[0], max(asked)) == (1, 8)


def test_a_killed_worker_is_replaced(source, output, spy, notes, tmp_path, asked):
    hold = spy.order("hold", "w55")
    with ThreadPoolExecutor() as threads:
        building = threads.submit(build, source, output, scorer=spy.name, jobs=2, progress=notes)
        try:
            os.kill(spy.held(), signal.SIGKILL)
        finally:
            hold.unlink()
        building.result()
    assert notes.lines == ["A worker died (signal 9). A new one takes over its work."]
    build(source, tmp_path / "one.kb", scorer=spy.name, jobs=1)
    assert output.read_bytes() == (tmp_path / "one.kb").read_bytes()


def test_an_entry_that_kills_every_worker_is_named(source, output, spy, asked, monkeypatch):
    monkeypatch.setattr("kb_builder.workers.process_pool._ATTEMPTS", 2)
    spy.order("die", "w55")
    with pytest.raises(PrimalError, match=r'died \(signal 9\) while ranking the entries from "w50" to "w59"'):
        build(source, output, scorer=spy.name, jobs=2)
    assert not output.exists()


def test_an_error_in_a_worker_reaches_the_user(source, output, spy, asked, primal):
    spy.order("fail", "w05")
    status, _, error = primal("build", source, "-o", output, "--scorer", spy.name, "--jobs", 2)
    assert status == 1 and "finite numbers" in error


@pytest.mark.parametrize(("name", "limit"), [("cpu.max", "50000 100000"), ("memory.max", "1000000000")])
def test_a_container_gets_only_its_share(tmp_path, monkeypatch, name, limit):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    (tmp_path / "cpu.max").write_text("max 100000\n")
    (tmp_path / "memory.max").write_text("max\n")
    assert usable_cores(tmp_path) == 2
    (tmp_path / name).write_text(limit)
    assert usable_cores(tmp_path) == 1


@pytest.mark.parametrize(("preset", "loaded"), [("compact", False), ("paper", True)])
def test_only_a_model_that_may_go_to_a_gpu_is_loaded_to_find_out(tmp_path, preset, loaded):
    config = shutil.copytree(BUNDLED, tmp_path / "model") / "config.json"
    config.write_text(config.read_text().replace('"compact"', f'"{preset}"'))
    assert (LazyRanker(None, tmp_path / "model", "hybrid", None, None)._ranker is not None) == loaded


def test_a_file_that_a_users_scorer_leaves_open_is_written(source, start, tmp_path):
    scorer = "log = open('log', 'w')\nclass S:\n def score(self, b): log.write('x'); return [0] * len(b.descriptions)"
    (tmp_path / "mine.py").write_text(scorer)
    start("primal", "rank", source, "--scorer", "mine:S", cwd=tmp_path).communicate()
    assert (tmp_path / "log").read_text() == "x"
