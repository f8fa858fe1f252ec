import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

import pytest
import requests

from kb_builder.serve.server import greeting, listen


@contextmanager
def serving(root, *arguments):
    command = [sys.executable, "-m", "kb_builder", "serve", *arguments, "--port", "0"]
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell has its background jobs ignore it
    with subprocess.Popen(command, cwd=root, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c) as process:
        try:
            yield process, re.search(r"http://127\.0\.0\.1:\d+", process.stderr.readline())[0]
        finally:
            process.kill()


def test_a_correction_outlives_a_kill_and_ctrl_c_ends_quietly(root, kb, tmp_path):
    arguments = (kb, "--corrections", tmp_path / "saved.jsonl")
    place = {"text": "a jaguar", "start": 2, "end": 8}
    with serving(root, *arguments) as (process, address):
        correction = {"choice": {"expression": "jaguar", "lang": "en", "id": "Q2"}, "place": place}
        assert requests.post(f"{address}/page/corrections", json=correction).ok
    with serving(root, *arguments) as (process, address):
        assert requests.post(f"{address}/page/mentions", json={"text": "a jaguar"}).json()[0]["corrected"] == "Q2"
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("", 130)


def test_an_address_beyond_loopback_gets_a_warning():
    assert len(greeting("a.kb", "127.0.0.1", 8000, is_correcting=True)) == 1
    assert "http://[::1]:8000/" in "".join(greeting("a.kb", "::1", 8000, is_correcting=True))
    assert greeting("a.kb", "0.0.0.0", 8000, is_correcting=True)[1] == (
        "Warning: it listens on every address of this machine, not only on loopback, and asks for no password. "
        "Anyone who can reach it can read the KB and save corrections."
    )


def test_a_port_that_is_taken_is_named(primal, kb):
    with listen("127.0.0.1", 0) as taken:
        done = primal("serve", kb, "--port", taken.getsockname()[1])
    assert done.status == 1 and "already in use.\nGive another --port" in done.err


@pytest.mark.parametrize(
    ("options", "repair"),
    [
        (["--allow-origin", "*"], "Give --allow-origin each web site"),
        (["--max-megabytes", "0"], "Give --max-megabytes a size above 0"),
        (["--corrections", "saved.csv"], "End the name with .jsonl"),
        (["--lang", "CN"], "no language code"),
        (["--encoder", "some"], "leave out --encoder"),
    ],
)
def test_a_wrong_option_stops_it_before_it_serves(primal, kb, options, repair, monkeypatch):
    monkeypatch.setattr("kb_builder.serve.server.run", lambda *_: None)
    done = primal("serve", kb, "--port", 0, *options)
    assert done.status == 1 and repair in done.err


def test_without_the_extra_it_says_what_to_install(root, kb):
    code = "import sys; sys.modules['uvicorn'] = None; from kb_builder.cli.app import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "serve", kb], cwd=root, capture_output=True, text=True)
    assert done.returncode == 1 and 'pip install "spacy-primal[serve]"' in done.stderr
