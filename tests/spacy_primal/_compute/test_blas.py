from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_info, threadpool_limits

from spacy_primal import Linker
from spacy_primal._compute.blas import one_blas_thread
from spacy_primal.linking.fast import model
from spacy_primal.linking.pipe.resources import STARTER_KB


def numpy_threads():
    return next(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas")


def test_the_outer_caller_gives_the_threads_back():
    with threadpool_limits(2, user_api="blas"):
        with one_blas_thread():
            with one_blas_thread():
                pass
            assert numpy_threads() == 1
        assert numpy_threads() == 2


def test_linking_runs_on_one_thread(monkeypatch):
    seen, read = [], model.read_surroundings
    monkeypatch.setattr(model, "read_surroundings", lambda *given: seen.append(numpy_threads()) or read(*given))
    with threadpool_limits(2, user_api="blas"):
        Linker(STARTER_KB)("She ate an apple.")
    assert seen == [1]


def test_each_thread_in_turn_can_set_the_limit():
    limited = one_blas_thread()(numpy_threads)
    with ThreadPoolExecutor(1) as other:
        assert [limited(), other.submit(limited).result(), limited()] == [1, 1, 1]
