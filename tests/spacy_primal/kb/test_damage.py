"""A damaged KB gives an error that says so. It never crashes the process."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from spacy_primal import KnowledgeBase, PrimalError
from spacy_primal.kb.connection import read_only_uri, sqlite_uri
from spacy_primal.linking.linker import Linker

READ_DAMAGED_COPIES = """
import random, sys
from pathlib import Path
from spacy_primal import KnowledgeBase, PrimalError
from spacy_primal.linking.linker import Linker

sound, damaged = map(Path, sys.argv[1:])
content, rng = sound.read_bytes(), random.Random(0)
text = " and ".join(entry.expression for entry in KnowledgeBase.open(sound))
for start in range(0, len(content), 4096):
    for filling in (bytes(4096), rng.randbytes(4096), rng.randbytes(16)):
        at = start + rng.randint(0, 4096 - len(filling))
        damaged.write_bytes(content[:at] + filling + content[at + len(filling) :])
        for read in (lambda kb: Linker(kb, context="prior")(text), list):
            try:
                read(KnowledgeBase.open(damaged))
                print("read")
            except PrimalError:
                print("refused")
"""


@pytest.mark.parametrize("released", [False, True])
def test_no_damaged_block_crashes_the_process_or_gives_a_traceback(released, kb_of, root, tmp_path):
    path = root / "tests/released/format-1/glossary.kb" if released else kb_of(*(f"w{n * 7919}" for n in range(400)))
    command = [sys.executable, "-c", READ_DAMAGED_COPIES, path, tmp_path / "damaged.kb"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=root)
    assert done.returncode == 0, done.stderr
    assert done.stdout.split().count("refused") > 10


def test_a_released_kb_whose_matcher_is_damaged_still_links(root, tmp_path):
    path = shutil.copy(root / "tests/released/format-1/glossary.kb", tmp_path)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE matcher SET trie = CAST(substr(trie, 1, 600) || zeroblob(length(trie) - 600) AS BLOB)")
    assert [mention.sense.id for mention in Linker(KnowledgeBase.open(path), context="prior")("a quince")] == ["Q1"]


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE matcher SET trie = zeroblob(length(trie))",
        "DELETE FROM matcher",
        "DELETE FROM info",
        "UPDATE info SET json = '{'",
        "DELETE FROM senses",
        "DELETE FROM entities",
        "DELETE FROM senses WHERE rank = 1",
        "UPDATE senses SET prior = 'high'",
        "UPDATE senses SET prior = 1e300",
        "UPDATE senses SET votes = '[1'",
    ],
)
def test_broken_structure_is_named_when_a_text_needs_it(change, apple_kb):
    with closing(sqlite3.connect(apple_kb)) as db, db:
        db.execute(change)
    with pytest.raises(PrimalError, match=r"is damaged.*\nCopy it again"):
        Linker(KnowledgeBase.open(apple_kb))("an apple")


def test_a_walk_through_the_kb_notices_a_lost_entry(apple_kb):
    with closing(sqlite3.connect(apple_kb)) as db, db:
        db.execute("DELETE FROM entries WHERE key = 'bank'")
    with pytest.raises(PrimalError, match="4 of its 6 senses"):
        list(KnowledgeBase.open(apple_kb))


def test_a_kb_that_is_copied_over_while_open_is_not_mixed_with_the_new_one(apple_kb, kb_of):
    kb = KnowledgeBase.open(apple_kb)
    shutil.copy(kb_of(*(f"w{n}" for n in range(400))), apple_kb)
    with pytest.raises(PrimalError, match="overwritten while it was open"):
        kb.lookup("apple")


def test_sqlite_takes_the_uri_of_any_path(apple_kb):
    assert sqlite_uri(PureWindowsPath(r"\\server\share\a b.kb")) == "file:////server/share/a%20b.kb"
    assert sqlite_uri(PureWindowsPath(r"C:\kbs\a.kb")) == "file:///C:/kbs/a.kb"
    assert sqlite_uri(PurePosixPath("/kbs/50%?#.kb")) == "file:///kbs/50%25%3F%23.kb"
    # POSIX reads a share's path, with its two slashes, as a path from the root.
    as_share = read_only_uri(PureWindowsPath(f"/{apple_kb.as_posix()}"))
    with closing(sqlite3.connect(as_share, uri=True)) as db:
        assert db.execute("SELECT count(*) FROM entries").fetchone() == (3,)


def test_a_kb_that_is_only_touched_stays_open(apple_kb):
    kb = KnowledgeBase.open(apple_kb)
    os.utime(apple_kb, (0, 0))
    assert "apple" in kb


@pytest.mark.parametrize(("index", "find"), [("sqlite_autoindex_entries_1", "lookup"), ("entities_by_id", "entity")])
def test_a_zeroed_part_of_an_index_gives_no_false_miss(index, find, kb_of):
    names = [f"word{n}" for n in range(400)]
    path = kb_of(*names)
    with closing(sqlite3.connect(path)) as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", (index,))
    with path.open("rb+") as file:
        file.seek(page * 8192 - 1024)
        file.write(bytes(1024))
    kb, refused = KnowledgeBase.open(path), 0
    for name in names:
        try:
            assert getattr(kb, find)(name) is not None
        except PrimalError:
            refused += 1
    assert refused > 10
