"""German copies of English entries, by machine translation. No German text with labels may train the bundled model."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import torch
from msgspec.structs import replace
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from spacy_primal.ranking.protocol import Query
from spacy_primal.ranking.training.examples import Example

TRANSLATOR = "google-t5/t5-small"
_CHARACTERS = 200
_TEXTS_AT_ONCE = 96


def _opening(description: str) -> str:
    """The whole sentences among the first `_CHARACTERS`, or else the whole words."""
    start = description[:_CHARACTERS] + " "
    return start[: start.rfind(". ", _CHARACTERS // 5) + 1 or start.rfind(" ")]


def _translations(texts: Iterable[str], cache: Path) -> dict[str, str]:
    """The German for each English text. The cache is a JSON file, which is saved after each batch."""
    known: dict[str, str] = json.loads(cache.read_bytes()) if cache.exists() else {}
    missing = sorted(set(texts) - known.keys(), key=lambda text: (len(text), text))
    if missing:
        tokenizer = AutoTokenizer.from_pretrained(TRANSLATOR)
        model = AutoModelForSeq2SeqLM.from_pretrained(TRANSLATOR, dtype=torch.bfloat16)
        cache.parent.mkdir(parents=True, exist_ok=True)
    for start in range(0, len(missing), _TEXTS_AT_ONCE):
        part = missing[start : start + _TEXTS_AT_ONCE]
        inputs = tokenizer([f"translate English to German: {t}" for t in part], padding=True, return_tensors="pt")
        longest = int(inputs["attention_mask"].sum(1).median())
        outputs = model.generate(**inputs, max_new_tokens=longest + 4, num_beams=1)
        known.update(zip(part, tokenizer.batch_decode(outputs, skip_special_tokens=True), strict=True))
        cache.write_text(json.dumps(known))
    return known


def in_german(examples: Sequence[Example], cache: Path) -> Iterator[Example]:
    """The examples whose expression comes through translation unchanged, with their descriptions in German."""
    german = _translations((_opening(text) for e in examples for text in e.query.descriptions), cache)
    for example in examples:
        expression, english, _ = example.query
        texts = tuple(german[_opening(text)] for text in english)
        name = expression.casefold()
        if all(
            b and (name in _opening(a).casefold()) == (name in b.casefold())
            for a, b in zip(english, texts, strict=True)
        ):
            yield replace(example, query=Query(expression, texts, "de"), positions=())
