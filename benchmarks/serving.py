"""`primal serve` under load, on loopback, beside an empty FastAPI route and `primal link`.

Rates are per second of the server's CPU time, so the clients, which share the machine, do not count.
Every server is new and sees its texts for the first time.
"""

import asyncio
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from statistics import quantiles
from typing import NamedTuple

import msgspec
import psutil

from benchmarks.linking_sets import linking_set
from benchmarks.measure import SHARED, print_table, run_python
from kb_builder.io.corpora import read_corpus
from spacy_primal.linking.pipe.resources import STARTER_KB
from spacy_primal.ranking.training.corpus import split_sentences

CLIENTS = 64
SENTENCES = 15_000
BATCH = 500
LONG_DOCUMENT_CHARACTERS = 1_000_000

_EMPTY = """
import sys
from fastapi import FastAPI
from kb_builder.serve.server import listen, run
app = FastAPI()
@app.post("/link")
async def empty():
    return {}
listening = listen("127.0.0.1", 0)
print(f"http://127.0.0.1:{listening.getsockname()[1]}", file=sys.stderr, flush=True)
run(app, listening, "")
"""


class Server(NamedTuple):
    process: psutil.Process
    port: int

    def cpu_seconds(self) -> float:
        return sum(self.process.cpu_times()[:2])

    def megabytes(self) -> int:
        return self.process.memory_info().rss // 2**20


class Answer(NamedTuple):
    status: int
    body: bytes
    seconds: float


@contextmanager
def serving(kb: Path | None) -> Iterator[Server]:
    """A server on a free port. Without a KB, it has one empty route."""
    arguments = ["-m", "kb_builder", "serve", str(kb), "--port", "0"] if kb else ["-c", _EMPTY]
    with subprocess.Popen([sys.executable, *arguments], stderr=subprocess.PIPE, text=True) as process:
        try:
            yield Server(psutil.Process(process.pid), int(re.search(r"1:(\d+)", process.stderr.readline())[1]))
        finally:
            process.kill()


async def post_all(server: Server, bodies: Sequence[bytes], clients: int) -> list[Answer]:
    """Post each body to /link, over so many connections. A library's client would take more time than the server."""
    waiting, answers = enumerate(bodies), {}

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
        for number, body in waiting:
            start = time.perf_counter()
            writer.write(b"POST /link HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))
            head = await reader.readuntil(b"\r\n\r\n")
            content = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            answers[number] = Answer(int(head.split()[1]), content, time.perf_counter() - start)
        writer.close()

    await asyncio.gather(*(client() for _ in range(clients)))
    return [answers[number] for number in range(len(bodies))]


def timed(server: Server, bodies: Sequence[bytes], clients: int) -> tuple[float, list[bytes]]:
    """The server's CPU time for the bodies, and its answers."""
    before = server.cpu_seconds()
    answers = asyncio.run(post_all(server, bodies, clients))
    return server.cpu_seconds() - before, [answer.body for answer in answers]


def command(kb: Path, bodies: Sequence[bytes], folder: Path) -> tuple[float, list[bytes]]:
    """The CPU time of `primal link` in one process, less that for one document, and the lines that it wrote."""
    seconds = []
    for lines in (bodies[:1], bodies):
        (folder / "in.jsonl").write_bytes(b"\n".join(lines))
        arguments = ["link", kb, folder / "in.jsonl", "-o", folder / "out.jsonl", "--jobs", "1"]
        seconds.append(run_python("-m", "kb_builder", *arguments).cpu_seconds)
    return seconds[1] - seconds[0], (folder / "out.jsonl").read_bytes().splitlines()


def rates(name: str, kb: Path, bodies: Sequence[bytes], folder: Path) -> list[str]:
    batches = [b"[%b]" % b",".join(bodies[at : at + BATCH]) for at in range(0, len(bodies), BATCH)]
    linking, written = command(kb, bodies, folder)
    with serving(None) as server:
        empty, _ = timed(server, bodies, CLIENTS)
    with serving(kb) as server:
        single, answers = timed(server, bodies, CLIENTS)
    with serving(kb) as server:
        batched, arrays = timed(server, batches, 1)
    are_equal = answers == written and b",".join(array[1:-1] for array in arrays) == b",".join(written)
    count = len(bodies)
    return [
        name,
        f"{sum(line.count(b'confidence') for line in written) / count:.1f}",
        f"{count / empty:,.0f}",
        f"{count / single:,.0f} ({empty / single:.2f})",
        f"{count / linking:,.0f}",
        f"{count / batched:,.0f} ({linking / batched:.2f})",
        "yes" if are_equal else "NO",
    ]


def waits(answers: Sequence[Answer]) -> str:
    cuts = quantiles([1000 * answer.seconds for answer in answers], n=100)
    return f"{cuts[49]:.1f} ms, {cuts[98]:.0f} ms"


async def beside_long_document(server: Server, bodies: Sequence[bytes], long: bytes) -> tuple[list[Answer], float]:
    """The answers that one client gets while another's long document is linked, and the time of that document."""
    slow, answers = asyncio.create_task(post_all(server, [long], 1)), []
    while not slow.done():
        answers += await post_all(server, bodies[len(answers) % len(bodies) :][:20], 1)
    return answers, slow.result()[0].seconds


async def through_rebuild(server: Server, bodies: Sequence[bytes], kb: Path, served: Path) -> list[Answer]:
    """The answers to requests during which the served KB is replaced, as a build replaces it."""
    draft = shutil.copy(kb, served.with_suffix(".draft"))
    asking = asyncio.create_task(post_all(server, bodies, CLIENTS))
    await asyncio.sleep(0.05)
    draft.replace(served)
    return await asking


def endurance(kb: Path, sentences: Sequence[str], bodies: Sequence[bytes], folder: Path) -> Iterator[list[str]]:
    served = shutil.copy(kb, folder / "served.kb")
    long = msgspec.json.encode({"text": " ".join(sentences)[:LONG_DOCUMENT_CHARACTERS]})
    with serving(served) as server:
        sizes = []
        for _ in range(3):
            timed(server, bodies, CLIENTS)
            sizes.append(server.megabytes())
        yield [f"Memory after each of 3 rounds of {len(bodies):,} requests", ", ".join(f"{size} MB" for size in sizes)]
        yield ["A sentence's wait, median and 99th percentile", waits(asyncio.run(post_all(server, bodies[:2000], 1)))]
        answers, seconds = asyncio.run(beside_long_document(server, bodies, long))
        yield [f"The same while a document of {len(long) / 1e6:.1f} MB takes {seconds:.1f} s", waits(answers)]
        answers, sizes = [], []
        for _ in range(5):
            answers += asyncio.run(through_rebuild(server, bodies[:2000], kb, served))
            sizes.append(server.megabytes())
        failed = sum(answer.status != 200 for answer in answers)
        longest = max(answer.seconds for answer in answers)
        yield ["Through 5 rebuilds", f"{failed} of {len(answers):,} failed; the longest wait was {longest:.1f} s"]
        yield ["Memory after each of those", ", ".join(f"{size} MB" for size in sizes)]


def main() -> None:
    texts = read_corpus(SHARED / "data" / "corpora" / "en-simplewiki.jsonl.gz")
    sentences = list(islice((s for text in texts for s in split_sentences(text) if 15 < len(s) < 160), SENTENCES))
    bodies = [msgspec.json.encode({"text": sentence}) for sentence in sentences]
    kbs = {"Starter": STARTER_KB, **{name: linking_set(name).kb.path for name in ("en-news", "en-nouns")}}
    head = ["KB", "Mentions in a sentence", "Empty route", "Single sentences", "`primal link`", "Batches", "Equal"]
    with tempfile.TemporaryDirectory() as folder:
        print_table([head, *(rates(name, kb, bodies, Path(folder)) for name, kb in kbs.items())])
        print_table([["With en-news", ""], *endurance(kbs["en-news"], sentences, bodies, Path(folder))])


if __name__ == "__main__":
    main()
