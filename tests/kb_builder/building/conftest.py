import os
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest

from kb_builder.building import tasks
from spacy_primal import KnowledgeBase
from spacy_primal._compute.progress import Progress
from spacy_primal.kb import writer

TEXT = "a the fruit film song river town band company novel tree small old red French 1998 by of 水果 电影 公司"

# The command, with tasks of a few entries and a checkpoint after each, so that a small input shows everything.
COMMAND = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell has its background jobs ignore it
from kb_builder.building import tasks
from kb_builder.cli.app import main
from spacy_primal.kb import writer
tasks._SENSES_IN_A_TASK, writer._SECONDS_BETWEEN_SAVES = 30, 0
main()
"""

# A scorer that tells what it ranks, and can be made to stop or die at an entry.
SCORER = """
import os, signal, time
from pathlib import Path

FOLDER = Path({folder!r})

class Scorer:
    def score(self, batch):
        print("a scorer may print")
        names = [query.expression for query in batch]
        for name in names:
            if (FOLDER / f"hold-{{name}}").exists():
                (FOLDER / "held").write_text(str(os.getpid()))
                while (FOLDER / f"hold-{{name}}").exists():
                    time.sleep(0.02)
            if (FOLDER / f"die-{{name}}").exists():
                os.kill(os.getpid(), signal.SIGKILL)
            if (FOLDER / f"fail-{{name}}").exists():
                return []
        with open(FOLDER / "ranked", "a") as log:
            log.write("".join(f"{{os.getpid()}} {{name}}\\n" for name in names))
        return [len(description) / 10 for description in batch.descriptions]
"""


class Notes(Progress):
    def __init__(self):
        self.lines = []

    def note(self, message):
        self.lines.append(message)


class Spy:
    name = "spying:Scorer"

    def __init__(self, folder):
        self.folder = folder

    def order(self, what, expression):
        (path := self.folder / f"{what}-{expression}").touch()
        return path

    def held(self):
        """Wait until a process stands at the held entry, and give its id."""
        path = self.folder / "held"
        wait_until(lambda: path.exists() and path.read_text())
        return int(path.read_text())

    def take(self):
        """The process that ranked each entry since the last call."""
        path = self.folder / "ranked"
        lines = path.read_text().splitlines() if path.exists() else []
        path.unlink(missing_ok=True)
        return {name: int(process) for process, name in map(str.split, lines)}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


@pytest.fixture
def until():
    return wait_until


@pytest.fixture(autouse=True)
def small_tasks(monkeypatch):
    monkeypatch.setattr(tasks, "_SENSES_IN_A_TASK", 30)
    monkeypatch.setattr(writer, "_SECONDS_BETWEEN_SAVES", 0)


@pytest.fixture
def notes():
    return Notes()


@pytest.fixture
def records():
    """A hundred entries, w00 to w99, which make ten tasks of ten."""
    chance = random.Random(0)
    return [
        {
            "expression": f"w{n:02}",
            "lang": "en",
            "senses": [
                {"id": f"e{n}-{m}", "description": " ".join(chance.choices(TEXT.split(), k=chance.randint(2, 20)))}
                for m in range(3)
            ],
        }
        for n in range(100)
    ]


@pytest.fixture
def source(jsonl, records):
    return jsonl(records)


@pytest.fixture
def output(tmp_path):
    """A path in a folder of its own, where leftovers show."""
    (tmp_path / "out").mkdir()
    return tmp_path / "out" / "words.kb"


@pytest.fixture
def entries():
    def read(path):
        with KnowledgeBase.open(path) as kb:
            return list(kb)

    return read


@pytest.fixture
def spy(tmp_path, monkeypatch):
    (tmp_path / "spying.py").write_text(SCORER.format(folder=str(tmp_path)))
    monkeypatch.chdir(tmp_path)
    yield Spy(tmp_path)
    sys.modules.pop("spying", None)


@pytest.fixture
def start(root):
    """Start Python, or with `primal` first the command, in a process group of its own."""
    started = []

    def run(*arguments, **options):
        arguments = ("-c", COMMAND, *arguments[1:]) if arguments[0] == "primal" else arguments
        defaults = {"stderr": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "start_new_session": True}
        environment = os.environ | {"PYTHONPATH": str(Path(root).resolve())}
        started.append(subprocess.Popen([sys.executable, *map(str, arguments)], env=environment, **defaults | options))
        return started[-1]

    yield run
    for process in started:
        with process:
            process.kill()
