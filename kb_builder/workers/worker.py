"""A worker of `ProcessPool`. It reads a pickled `set_up` and then tasks, and answers each with a result or an error."""

import gc
import os
import pickle
import sys
import traceback
from queue import SimpleQueue
from threading import Thread
from typing import Any, BinaryIO

from spacy_primal.errors import PrimalError


def _receive(messages: SimpleQueue[Any]) -> None:
    """The input ends when the parent does, even by a kill. Then the worker ends too, whatever it is doing."""
    try:
        while True:
            messages.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _serve(messages: SimpleQueue[Any], answers: BinaryIO) -> None:
    def answer(result: object) -> None:
        answers.write(pickle.dumps(result))
        answers.flush()

    try:
        # Importing torch makes objects that never die, which the collector would walk again and again.
        gc.disable()
        run_task = pickle.loads(messages.get())()
        gc.freeze()
        gc.enable()
        answer(None)
        while True:
            answer(run_task(messages.get()))
    except PrimalError as error:
        answer(error)
    except Exception:
        answer(RuntimeError(f"A worker failed.\n{traceback.format_exc()}"))


def main() -> None:
    """Work until the parent ends, or until something fails."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a user's code prints must not get among the answers
    messages: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_receive, args=(messages,), daemon=True).start()
    try:
        _serve(messages, answers)
    finally:
        os._exit(1)  # an orderly exit would wait for standard input, which the other thread holds


if __name__ == "__main__":
    main()
