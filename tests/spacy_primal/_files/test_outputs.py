import errno
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from time import sleep

import pytest

from spacy_primal import PrimalError
from spacy_primal._files.outputs import replacing_file, replacing_folder


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_next_writer_clears_what_a_killed_one_left(tmp_path):
    (tmp_path / ".draft-a.txt").write_text("half of something long")
    (tmp_path / ".lock-a.txt").touch()
    with replacing_file(tmp_path / "a.txt") as draft, draft.open("a") as file:
        file.write("new")
    assert (names(tmp_path), (tmp_path / "a.txt").read_text()) == (["a.txt"], "new")


def test_a_second_writer_is_refused_under_any_name_and_harms_nothing(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "a.txt")
    with replacing_file(tmp_path / "a.txt") as draft:
        draft.write_text("first")
        with pytest.raises(PrimalError, match="Another job"), replacing_file(tmp_path / "link"):
            pass
    assert (tmp_path / "a.txt").read_text() == "first"


def test_racing_writers_never_share_a_draft(tmp_path):
    def write(text):
        for _ in range(200):
            with suppress(PrimalError), replacing_file(tmp_path / "a.txt") as draft:
                draft.write_text(text)
                sleep(0)
                assert draft.read_text() == text

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write, "abcd"))
    assert names(tmp_path) == ["a.txt"]


def test_a_folder_that_a_kill_left_aside_comes_back(tmp_path):
    for leftover in (".old-model", ".draft-model"):
        (tmp_path / leftover).mkdir()
        (tmp_path / leftover / f"from{leftover}").touch()
    with pytest.raises(KeyError), replacing_folder(tmp_path / "model"):
        raise KeyError
    assert (names(tmp_path), names(tmp_path / "model")) == (["model"], ["from.old-model"])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("cause", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP], ids=errno.errorcode.get)
def test_a_file_system_without_locks_is_still_writable(tmp_path, monkeypatch, cause):
    def refuse(*_):
        raise OSError(cause, os.strerror(cause))

    monkeypatch.setattr("fcntl.flock", refuse)
    with replacing_file(tmp_path / "a.txt") as draft:
        draft.write_text("new")
    assert (names(tmp_path), (tmp_path / "a.txt").read_text()) == (["a.txt"], "new")
