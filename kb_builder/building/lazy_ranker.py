"""The ranker that a build uses. It is known by name, so that only the processes that rank need to load torch."""

import inspect
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import cloudpickle
import msgspec

import spacy_primal
from spacy_primal._files.fingerprints import files_fingerprint, model_fingerprint
from spacy_primal._files.folders import MODEL_FOLDER
from spacy_primal._files.paths import StrPath
from spacy_primal.embeddings.pieces import BUNDLED_PIECES
from spacy_primal.embeddings.sentence_encoder import ENCODER_SCORER
from spacy_primal.errors import PrimalError
from spacy_primal.linking.fast.senses import bundled_fingerprint
from spacy_primal.ranking.presets import COMPACT, Preset
from spacy_primal.ranking.registry import is_found_in_any_process, source_fingerprint

if TYPE_CHECKING:
    from spacy_primal.ranking.protocol import Scorer
    from spacy_primal.ranking.ranker import Ranker

RankerLoader = Callable[[], "Ranker"]


class LazyRanker:
    """A model and a scorer, which are loaded when an entry first needs them.

    Only the default scorer on the CPU can be identified from its files. Any other is loaded at once, which also finds
    a mistake before the sources are read. The arguments are those of `kb_builder.build`.

    Attributes:
        scorer_name: The scorer's name, as the KB records it.
        fingerprint: The fingerprint of the model's weights, as the KB records it.
        on_gpu: Whether the model ranks on a GPU.
        signature: Two builds with the same signature rank an entry, and make its senses' vectors, in the same way.
    """

    def __init__(
        self,
        ranker: "Ranker | None",
        model: StrPath | None,
        scorer: "str | Scorer",
        encoder: str | None,
        device: str | None,
    ) -> None:
        if ranker is not None and (model, scorer, encoder, device) != (None, "hybrid", None, None):
            raise PrimalError("A ranker has its own model, scorer, encoder and device.\nPass either it or those.")
        folder = BUNDLED_PIECES.parent if model is None else Path(model).absolute()
        # Half of the compact model's work is on text, so a GPU does not make up for the other cores.
        if ranker is None and device in (None, "auto") and scorer != ENCODER_SCORER and _is_compact(folder):
            device = "cpu"
        self._loader = partial(_load, folder, scorer, encoder, device)
        self._is_named = ranker is None and is_found_in_any_process(scorer)
        self._ranker = ranker
        self.scorer_name, self.fingerprint, self.on_gpu = "hybrid", "", False
        if ranker is None and (scorer, encoder, device) == ("hybrid", None, "cpu"):
            with suppress(OSError):  # loading says what is wrong with the folder
                self.fingerprint = model_fingerprint(folder)
        if not self.fingerprint:
            ranker = self.load()
            self.scorer_name, self.fingerprint = ranker.scorer_name, ranker.fingerprint
            self.on_gpu = ranker.model.device.type == "cuda"
        if self._is_named:
            self._loader = partial(self._loader, model_fingerprint(folder))
        scorer_fingerprint = "" if ranker is None else _scorer_fingerprint(ranker, encoder)
        parts = (code_fingerprint(), bundled_fingerprint(), self.fingerprint, self.scorer_name, scorer_fingerprint)
        self.signature = " ".join(parts).encode()

    def load(self) -> "Ranker":
        """The ranker in this process, which the first call loads."""
        if self._ranker is None:
            self._ranker = self._loader()
        return self._ranker

    @cached_property
    def pickled_for_this_machine(self) -> bytes:
        """A pickled `RankerLoader` for workers that can read the model's folder and import the scorer."""
        return self._pickled(self._loader) if self._is_named else self.pickled_for_cluster

    @cached_property
    def pickled_for_cluster(self) -> bytes:
        """A pickled `RankerLoader` that holds the weights, and the scorer's module if that is in the working folder."""
        ranker = self.load()
        module = inspect.getmodule(type(ranker.scorer))
        file = Path(getattr(module, "__file__", None) or "")
        if module is None or "." in module.__name__ or file.resolve().parent != Path.cwd():
            return self._pickled(lambda: ranker)
        cloudpickle.register_pickle_by_value(module)
        try:
            return self._pickled(lambda: ranker)
        finally:
            cloudpickle.unregister_pickle_by_value(module)

    def _pickled(self, loader: RankerLoader) -> bytes:
        try:
            return bytes(cloudpickle.dumps(loader))
        except Exception as error:  # an object's own pickling may raise anything
            raise PrimalError(
                f'The scorer "{self.scorer_name}" cannot be sent to other processes: {error}.\n'
                "Let it be pickled, or rank in one process with `jobs=1`."
            ) from error


@cache
def code_fingerprint() -> str:
    """A digest of the library's source, since another release may rank differently with the same weights."""
    return files_fingerprint(Path(spacy_primal.__file__).parent.rglob("*.py"))


def _is_compact(folder: Path) -> bool:
    with MODEL_FOLDER.reading(folder) as config:
        return msgspec.convert(config.get("preset"), Preset).name == COMPACT.name


def _load(
    folder: Path, scorer: "str | Scorer", encoder: str | None, device: str | None, fingerprint: str | None = None
) -> "Ranker":
    from spacy_primal.ranking.ranker import Ranker

    ranker = Ranker.load(folder, scorer=scorer, encoder=encoder, device=device)
    if fingerprint not in (None, model_fingerprint(folder)):
        raise PrimalError(f"The model at {folder} changed during the build.\nRun the build again.")
    return ranker


def _scorer_fingerprint(ranker: "Ranker", encoder: str | None) -> str:
    """A digest of what the model's fingerprint does not cover. If that cannot be known, it differs on each call."""
    scorer = ranker.scorer
    if not ranker.model.fingerprint:
        return secrets.token_hex()
    if encoder is not None:
        return files_fingerprint(file for file in Path(encoder).rglob("*") if file.is_file()) + encoder
    if ranker.scorer_name in (*ranker.model.scorers, ENCODER_SCORER):
        return ""
    if hasattr(scorer, "fingerprint"):
        return str(scorer.fingerprint)
    return source_fingerprint(ranker.scorer_name, scorer) or secrets.token_hex()
