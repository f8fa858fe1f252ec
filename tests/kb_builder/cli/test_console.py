import os
import pty
import subprocess
import sys
from contextlib import suppress
from itertools import count
from types import SimpleNamespace

from kb_builder import build
from kb_builder.cli import console


def test_log_lines_say_how_long_is_left(monkeypatch, capsys):
    monkeypatch.setattr(console, "time", SimpleNamespace(monotonic=count(0, 10).__next__))
    with console.console_progress() as progress:
        assert list(progress.track("abc", "Ranking", 1002)) == ["a", "b", "c"]
    assert capsys.readouterr().err == "Ranking: 2 of 1,002, 2:46:40 left\n"


def test_reading_is_counted_in_megabytes(jsonl, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(console, "_SECONDS_BETWEEN_LINES", -1)
    source = jsonl([{"expression": f"w{n}", "senses": ["long " * 20_000]} for n in range(32)])
    with console.console_progress() as progress:
        build(source, tmp_path / "a.kb", jobs=1, progress=progress)
    log = capsys.readouterr().err
    assert "Reading megabytes: 2 of 3, " in log and "Ranking: 31 of 32, " in log


def test_a_terminal_gets_a_bar_and_its_cursor_back(jsonl, tmp_path, root):
    source = jsonl([{"expression": f"w{n}", "senses": ["a thing"]} for n in range(50)])
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "kb_builder", "build", source, "-o", tmp_path / "a.kb"]
    shown = b""
    with subprocess.Popen(command, stderr=terminal, cwd=root, env=os.environ | {"TERM": "xterm"}), suppress(OSError):
        os.close(terminal)
        while more := os.read(screen, 4096):
            shown += more
    os.close(screen)
    assert b"Ranking" in shown and b"/50" in shown
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l")
