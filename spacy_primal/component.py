"""The `primal_meaning` pipe."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example

from spacy_primal._compute.batching import batches
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.languages import linked_language
from spacy_primal.linking.annotation import register_extensions
from spacy_primal.linking.annotator import ENTS, MATCHES, Annotator
from spacy_primal.linking.context import (
    DEFAULT_CONTEXT,
    check_threshold,
    context_factory,
    language_fault,
    unused_option,
)
from spacy_primal.linking.linker import Linker
from spacy_primal.linking.pipe import extensions
from spacy_primal.linking.pipe.resources import STARTER_KB, Resources
from spacy_primal.linking.pipe.scoring import SCORER_NAME, LinkScorer
from spacy_primal.linking.pipe.training import Training

FACTORY = "primal_meaning"

_LOADED_ON_USE = ("linker", "_recorder")
_LOG = logging.getLogger("spacy_primal")

_TOKENS_IN_A_BATCH = 1000
"""Enough to fill an encoder's batches. Holding more documents at once only gives the garbage collector work."""


@Language.factory(
    FACTORY,
    assigns=[
        "doc.spans",
        "token.ent_kb_id",
        *(f"span._.{name}" for name in (*extensions.NAMES, extensions.ALL_VALUES)),
    ],
    default_config={
        "kb": None,
        "mentions": MATCHES,
        "spans_key": "primal",
        "context": DEFAULT_CONTEXT,
        "space": None,
        "encoder": None,
        "device": None,
        "threshold": None,
        "types": None,
        "under": None,
        "set_ents": False,
        "scorer": {"@scorers": SCORER_NAME},
    },
    default_score_weights={"primal_f": 1.0, "primal_p": 0.0, "primal_r": 0.0},
)
def make_primal_meaning(
    nlp: Language,
    name: str,
    kb: str | None,
    mentions: str,
    spans_key: str,
    context: str,
    space: str | None,
    encoder: str | None,
    device: str | None,
    threshold: float | None,
    types: str | list[str] | None,
    under: str | list[str] | None,
    set_ents: bool,
    scorer: LinkScorer | None,
) -> "PrimalMeaning":
    """Make the pipe from its config."""
    pipe = PrimalMeaning(
        nlp.lang,
        name,
        Resources(kb, space),
        mentions=mentions,
        spans_key=spans_key,
        context=context,
        encoder=encoder,
        device=device,
        threshold=threshold,
        types=types,
        under=under,
        set_ents=set_ents,
        scorer=scorer,
    )
    # spaCy keeps one description for each factory, and `add_pipe` takes it for the new pipe after this call.
    requires = {MATCHES: [], ENTS: ["doc.ents"]}.get(pipe.mentions, ["doc.spans"])
    Language.set_factory_meta(FACTORY, replace(Language.get_factory_meta(FACTORY), requires=requires))
    return pipe


@cache
def _mention_starter_kb() -> None:
    _LOG.warning(
        "primal_meaning is using the starter KB, which knows about a thousand Chinese and English words. Build a real "
        'one with `primal build SOURCE -o my.kb`, and pass config={"kb": "my.kb"} to add_pipe.'
    )


class PrimalMeaning(Pipe):
    """Finds mentions of a KB's expressions, and gives each its ranked senses and the one that is meant.

    Make it with `nlp.add_pipe("primal_meaning", config={"kb": "wiki.kb"})`. The config's keys are `kb`, `space`, and
    the arguments from `mentions` on.

    Args:
        lang: The pipeline's language. The entries in it are used, and those with no language.
        name: The pipe's name in the pipeline.
        resources: The KB and the semantic space, from the paths `kb` and `space` of the config.
        mentions: `matches` finds the KB's expressions in the text, `ents` links `doc.ents`, and any other name links
            that span group.
        spans_key: The key in `doc.spans` of the linked spans.
        context: The context model, as `Linker` takes it.
        encoder: The hub name or folder of the encoder of `sentence-transformers`.
        device: Where that encoder runs: `cpu`, `cuda` or `cuda:N`. None takes a GPU if there is one.
        threshold: Give no link below this confidence. By default, `fast` and `sentence-transformers` ask 0.4 of
            a match that nobody marked, unless its likeliest sense is the primal.
        types: Link only to entities that have one of these types, or a narrower one.
        under: Link only to entities that have one of these ids, or lie under one through `broader` or their types.
        set_ents: Also add the linked spans to `doc.ents`, where they overlap no entity.
        scorer: The function behind `score`, and so behind `nlp.evaluate`.
    """

    def __init__(
        self,
        lang: str | None,
        name: str,
        resources: Resources,
        *,
        mentions: str,
        spans_key: str,
        context: str,
        encoder: str | None,
        device: str | None,
        threshold: float | None,
        types: str | Sequence[str] | None = None,
        under: str | Sequence[str] | None = None,
        set_ents: bool,
        scorer: LinkScorer | None,
    ) -> None:
        context_factory(context)
        check_threshold(threshold)
        self.name = name
        self.lang = lang
        self.mentions = ENTS if mentions == "doc.ents" else mentions
        self.spans_key = spans_key
        self.context = context
        self.encoder = encoder
        self.device = device
        self.threshold = threshold
        self.types = types
        self.under = under
        self.set_ents = set_ents
        self.scorer = scorer
        self._untrained = resources
        register_extensions()

    _training: Training | None = None

    @property
    def _resources(self) -> Resources:
        return self._training.resources() if self._training else self._untrained

    @property
    def kb(self) -> KnowledgeBase:
        """The KB that the pipe links to."""
        return self._resources.kb

    @cached_property
    def linker(self) -> Linker:
        """The linker, which is loaded for the first text."""
        if self._resources.kb_path == STARTER_KB:
            _mention_starter_kb()
        if fault := language_fault(self.kb, self.lang):
            _LOG.warning('%s A pipeline of the language "xx" uses them all.', fault)
        if fault := unused_option(self.context, self._resources.space, self.encoder):
            _LOG.warning(fault)  # no error, since a saved pipeline may be loaded with another context model
        linker = Linker(
            self.kb,
            context=self.context,
            space=self._resources.space,
            encoder=self.encoder,
            device=self.device,
            threshold=self.threshold,
            types=self.types,
            under=self.under,
        )
        linker.finder = linker.finders[linked_language(self.lang)]  # a language that the KB lacks is no error here
        return linker

    @cached_property
    def _recorder(self) -> extensions.Recorder:
        return extensions.Recorder(self.linker.kb, self.spans_key)

    def __call__(self, doc: Doc) -> Doc:
        """Link one document.

        Args:
            doc: It is annotated in place, and given back.
        """
        self._link([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Link documents, a batch at a time.

        Args:
            stream: The documents, which are annotated in place and yielded in order.
            batch_size: The most documents in a batch.
        """
        for docs in batches(stream, len, _TOKENS_IN_A_BATCH, batch_size):
            try:
                self._link(docs)
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def _link(self, docs: Sequence[Doc]) -> None:
        Annotator(self.name, self.mentions, self.spans_key, self.set_ents).link(docs, self.linker, self._recorder)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None, complete: bool = False
    ) -> None:
        """Open the KB, and let a copy of it learn from the examples. Nothing that it has learned is reset.

        Args:
            get_examples: Gives examples whose gold entities or spans have a `kb_id`, which is `NIL` for no link.
            nlp: Passed by spaCy, and not used.
            complete: The examples have all of their mentions marked, so any other match deserves no link.
        """
        self._use(self._resources)
        self._training = Training(self._untrained, self.lang, complete=complete)
        self._training.add(get_examples())
        if self._training.lacks_ids:
            _LOG.warning("%s has nothing to learn, since no entity or span of the examples has a kb_id.", self.name)
        self.linker  # noqa: B018

    def update(
        self, examples: Iterable[Example], *, losses: dict[str, float] | None = None, **options: Any
    ) -> dict[str, float]:
        """Take the labels of examples that `initialize` has not seen. They are learned before the pipe is saved.

        Args:
            examples: As for `initialize`. Seeing one again changes nothing.
            losses: Given back as it is, since the pipe does not learn by gradient descent.
            **options: Passed by spaCy, and not used.
        """
        self._training = self._training or Training(self._untrained, self.lang)
        self._training.add(examples)
        if self._training.is_stale:
            self._unload()
        return {} if losses is None else losses

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        """What the config's `scorer` makes of the examples.

        Args:
            examples: Linked documents, each with its gold document.
            **options: Passed on to the scorer, together with `spans_key`.
        """
        return {} if self.scorer is None else self.scorer(examples, **{"spans_key": self.spans_key} | options)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save a copy of the KB, and of the semantic space if there is one.

        Args:
            path: The pipe's folder.
            exclude: `"kb"` and `"space"` leave those out.
        """
        self._resources.to_disk(Path(path), exclude)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Use the copies that `to_disk` saved.

        Args:
            path: The pipe's folder.
            exclude: `"kb"` and `"space"` are then read from their configured paths.
        """
        return self._use(self._resources.from_disk(Path(path), exclude))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """What `to_disk` saves, as bytes.

        Args:
            exclude: `"kb"` and `"space"` leave those out.
        """
        return self._resources.to_bytes(exclude)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Use what `to_bytes` gave.

        Args:
            bytes_data: Those bytes.
            exclude: `"kb"` and `"space"` are then read from their configured paths.
        """
        return self._use(self._resources.from_bytes(bytes_data, exclude))

    def _use(self, resources: Resources) -> Self:
        self._untrained, self._training = resources, None
        self._unload()
        return self

    def _unload(self) -> None:
        for name in _LOADED_ON_USE:
            vars(self).pop(name, None)

    def __reduce__(self) -> tuple[Any, ...]:
        state = {name: value for name, value in vars(self).items() if name not in _LOADED_ON_USE}
        return _unpickle, (state | {"_untrained": self._resources, "_training": None},)


def _unpickle(state: dict[str, Any]) -> PrimalMeaning:
    pipe = PrimalMeaning.__new__(PrimalMeaning)
    vars(pipe).update(state)
    register_extensions()
    return pipe
