import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from kb_builder import build
from spacy_primal import PrimalError


def state_of(process):
    """The letter by which `ps` says that a process runs (R), waits (S) or has ended (Z), if it is there at all."""
    return subprocess.run(["ps", "-o", "stat=", "-p", str(process)], capture_output=True, text=True).stdout.strip()[:1]


def saved_entries(output):
    with closing(sqlite3.connect(f"{output.with_name(f'.draft-{output.name}').as_uri()}?immutable=1", uri=True)) as db:
        try:
            return db.execute("SELECT count(*) FROM entries").fetchone()[0]
        except sqlite3.DatabaseError:  # caught in the middle of a commit
            return 0


@pytest.fixture
def old(jsonl, output):
    build(jsonl([{"expression": "pear", "senses": ["a fruit"]}], "old.jsonl"), output)
    return output.read_bytes()


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_stopped_build_is_quiet_leaves_the_old_kb_and_resumes(
    source, output, old, spy, start, until, entries, tmp_path, stop, status
):
    hold = spy.order("hold", "w55")
    jobs = 1 if stop == signal.SIGTERM else 2
    process = start("primal", "build", source, "-o", output, "--scorer", spy.name, "--jobs", jobs)
    worker = spy.held()
    until(lambda: saved_entries(output) == 50)
    with pytest.raises(PrimalError, match="Another job is writing"):
        build(source, output)
    os.killpg(process.pid, stop)  # as a terminal does
    assert process.communicate()[1].replace("a scorer may print", "").strip() == ""
    assert process.returncode == status
    until(lambda: state_of(worker) in ("", "Z"))
    assert output.read_bytes() == old

    hold.unlink()
    spy.take()
    resumed = build(source, output, scorer=spy.name).resumed
    assert resumed in (40, 50)  # the signal may have come within the last commit
    assert list(spy.take()) == [f"w{n}" for n in range(resumed, 100)]
    build(source, tmp_path / "whole.kb", scorer=spy.name)
    assert entries(output) == entries(tmp_path / "whole.kb")
    assert list(output.parent.iterdir()) == [output]


def test_a_kill_at_any_statement_leaves_a_whole_kb_and_a_draft_that_resumes(jsonl, output, old, tmp_path, start):
    """Each child of one process is killed before another statement, until one gets through."""
    source = jsonl([{"expression": f"w{n:02}", "senses": ["long " * 300]} for n in range(12)])
    script = f"""
import itertools, os, pathlib, signal
from kb_builder import build
from kb_builder.building import tasks
from spacy_primal import KnowledgeBase
from spacy_primal.kb import writer
tasks._SENSES_IN_A_TASK, writer._SECONDS_BETWEEN_SAVES = 4, 0
source, output, whole = map(pathlib.Path, {[str(source), str(output), str(tmp_path / "whole.kb")]})
old, connect, resumed = output.read_bytes(), writer.connect, set()
build(source, whole)
for moment in itertools.count():
    output.write_bytes(old)
    if not (child := os.fork()):
        statements = itertools.count()
        def step(*_):
            if next(statements) == moment:
                os.kill(os.getpid(), signal.SIGKILL)
        def doomed(file):
            db = connect(file)
            db.execute("PRAGMA cache_size = 1")  # unsaved pages reach the file
            db.set_trace_callback(step)
            return db
        writer.connect, place = doomed, writer.put_in_place
        writer.put_in_place = lambda *paths: (step(), place(*paths))
        build(source, output)
        os._exit(0)
    if os.waitpid(child, 0)[1] == 0:
        break
    assert output.read_bytes() == old
    resumed.add(build(source, output).resumed)
    assert list(KnowledgeBase.open(output)) == list(KnowledgeBase.open(whole))
    assert list(output.parent.iterdir()) == [output]
print(sorted(resumed))
"""
    assert start("-c", script).communicate() == ("[0, 4, 8, 12]\n", "")


def test_a_draft_is_kept_only_as_far_as_it_fits_the_sources_and_the_scorer(records, jsonl, output, spy):
    def interrupt():
        fault = spy.order("fail", "w75")
        with pytest.raises(PrimalError, match="finite numbers"):
            build(jsonl(records), output, scorer=spy.name)
        fault.unlink()

    interrupt()
    records[25]["senses"].pop()
    assert build(jsonl(records), output, scorer=spy.name).resumed == 25
    interrupt()
    assert build(jsonl(records[:5]), output, scorer=spy.name).kb.entries == 5
    assert b"e60-0" not in output.read_bytes()
    interrupt()
    assert build(jsonl(records), output).resumed == 0


def test_a_damaged_draft_is_dropped(source, output, ranker):
    output.with_name(f".draft-{output.name}").write_bytes(b"SQLite format 3\0" + bytes(range(256)) * 40)
    assert build(source, output, ranker=ranker).ranked == 100


def test_a_corpus_that_fails_does_not_cost_the_ranking(source, output, ranker, tmp_path):
    (corpus := tmp_path / "corpus.txt").write_text("Nothing to find.\n")
    with pytest.raises(PrimalError, match="mentions no expression"):
        build(source, output, ranker=ranker, adapt=corpus)
    assert not output.exists()
    assert build(source, output, ranker=ranker).resumed == 100


def many_lone_senses(jsonl):
    return jsonl([{"expression": f"w{n}", "senses": ["long " * 200]} for n in range(1000)])


def test_a_file_that_cannot_grow_leaves_the_old_kb_and_no_draft(jsonl, output, old, start):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    process = start("primal", "build", many_lone_senses(jsonl), "-o", output, preexec_fn=limit)
    assert process.communicate()[1].endswith("Free some disk space, or choose another path.\n")
    assert (process.returncode, output.read_bytes(), list(output.parent.iterdir())) == (1, old, [output])


def test_a_full_disk_leaves_the_old_kb_and_gives_the_space_back(jsonl, output, old, tmp_path, root):
    (disk := tmp_path / "disk").mkdir()
    mount = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs -o size=400k none "$0" && "$@"', disk]
    if not shutil.which("unshare") or subprocess.run([*mount, "true"], capture_output=True).returncode:
        pytest.skip("a small disk cannot be mounted here")
    script = 'cp "$1" "$0/a.kb"; "$2" -m kb_builder build "$3" -o "$0/a.kb"; echo $?; ls -A "$0"; cmp "$1" "$0/a.kb"'
    arguments = [disk, output, sys.executable, many_lone_senses(jsonl)]
    done = subprocess.run([*mount, "sh", "-c", script, *arguments], capture_output=True, text=True, cwd=root)
    assert (done.returncode, done.stdout) == (0, "1\na.kb\n")
    assert "disk is full" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("command", [("lookup", "pear"), ("lookup", "pear", "--json")])
def test_a_closed_pipe_ends_quietly(output, old, start, command):
    reader, writer = os.pipe()
    os.close(reader)
    process = start("primal", command[0], output, *command[1:], stdout=writer)
    os.close(writer)
    assert process.communicate()[1] == ""


def test_a_worker_that_dies_halfway_through_its_answer_is_replaced(records, jsonl, output, spy, start, until):
    """The answer is larger than a pipe holds, and the build is stopped, so the worker cannot finish sending it."""
    records[0]["senses"][0]["id"] = "long" * 100_000
    hold = spy.order("hold", "w00")
    process = start("primal", "build", jsonl(records[:10]), "-o", output, "--scorer", spy.name, "--jobs", 2)
    worker = spy.held()
    process.send_signal(signal.SIGSTOP)
    hold.unlink()
    until(lambda: spy.take())
    until(lambda: state_of(worker) == "S")
    os.kill(worker, signal.SIGKILL)
    process.send_signal(signal.SIGCONT)
    assert "A new one takes over" in process.communicate(timeout=120)[1]
    assert process.returncode == 0
