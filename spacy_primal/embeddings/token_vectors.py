"""A sentence encoder's vector for each token of a text, and where in the text the token stands."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from spacy_primal._compute.arrays import FloatArray, IntArray
from spacy_primal.embeddings.sentence_encoder import SentenceEncoder
from spacy_primal.errors import PrimalError


class Tokens(NamedTuple):
    """The tokens that make up a text's vector."""

    vectors: FloatArray
    """One vector for each token, of shape (tokens, width)."""
    starts: IntArray
    """Offsets in characters. A token of the prompt, or one that the tokenizer adds, ends at or before 0."""
    ends: IntArray


class TokenVectors:
    """Reads texts with a transformer or with static embeddings, after the encoder's default prompt."""

    def __init__(self, encoder: SentenceEncoder) -> None:
        from tokenizers import Tokenizer

        model = self._model = encoder.model.eval()
        self._tokenizer = cast(Any, getattr(model, "tokenizer", None))
        self._prompt: str = model.prompts.get(model.default_prompt_name or "") or ""
        self._skips_prompt = bool(self._prompt) and not all(getattr(part, "include_prompt", True) for part in model)
        self._lock = threading.Lock()  # a tokenizer refuses to be used by two threads
        if isinstance(self._tokenizer, Tokenizer):
            self._read = self._static
        elif getattr(self._tokenizer, "is_fast", False):
            self._read = self._contextual
            # The prompt must not take the room of the text, whose last tokens may be a mention.
            wanted = cast(int, model.max_seq_length) + len(self._tokenizer.tokenize(self._prompt))
            self._most_tokens = min(wanted, encoder.token_limit)
        else:
            raise PrimalError(
                f'The encoder "{encoder.name}" cannot say where its tokens stand in a text.\n'
                "Give a transformer or static model that has a tokenizer.json."
            )

    def __call__(self, texts: Sequence[str]) -> list[Tokens]:
        """The tokens of each text, read as one batch."""
        import torch

        with self._lock, torch.inference_mode():
            read = self._read([self._prompt + text for text in texts])
        found = []
        for vectors, offsets in read:
            starts, ends = offsets.T - len(self._prompt)
            first = int(np.argmax(ends > 0)) if self._skips_prompt else 0
            found.append(Tokens(vectors[first:], starts[first:], ends[first:]))
        return found

    def _contextual(self, texts: list[str]) -> list[tuple[FloatArray, IntArray]]:
        tokens = self._tokenizer(
            texts,
            padding=True,
            truncation=True,
            max_length=self._most_tokens,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        offsets, masks = tokens.pop("offset_mapping").numpy(), tokens["attention_mask"].numpy() > 0
        states = self._model[0](dict(tokens.to(self._model.device)))["token_embeddings"].float().cpu().numpy()
        return [(state[mask], spans[mask]) for state, spans, mask in zip(states, offsets, masks, strict=True)]

    def _static(self, texts: list[str]) -> list[tuple[FloatArray, IntArray]]:
        table = self._model[0].get_parameter("embedding.weight").detach()
        return [
            (table[encoded.ids].float().cpu().numpy(), np.array(encoded.offsets, np.int64).reshape(-1, 2))
            for encoded in self._tokenizer.encode_batch(texts, add_special_tokens=False)
        ]
