"""Distil the default sentence encoder into the static piece embeddings. No label is used."""

from collections import Counter
from pathlib import Path

import numpy as np
import torch
import typer
from huggingface_hub import hf_hub_download
from sentencepiece import SentencePieceProcessor, sentencepiece_model_pb2

from bundle.data import WIKI_SETS, permitted_corpus, permitted_entries
from bundle.teacher import DEFAULT_CACHE, Teacher
from spacy_primal._compute.arrays import FloatArray
from spacy_primal.embeddings.pieces import BUNDLED_PIECES, PieceEmbeddings
from spacy_primal.embeddings.sentence_encoder import DEFAULT_ENCODER
from spacy_primal.ranking.training.corpus import split_sentences
from spacy_primal.text import fold, standardize

PIECES = 50_000
FROM_OUR_TEXT = 36_000
"""This many pieces are chosen by their use in the training text. The rest are the encoder's most frequent."""
WIDTH = 128
SENTENCES = 40_000
PIECES_READ = 62
"""The number of pieces that the encoder reads of a text, without its start and end markers."""
EPOCHS = 4
BATCH = 256


def folded_tokenizer(texts: list[str]) -> tuple[bytes, list[str]]:
    """Fold the encoder's SentencePiece model and cut it down to `PIECES`, preferring the pieces of `texts`.

    Returns the serialized model, and the commonest unfolded spelling of each piece.
    """
    model = sentencepiece_model_pb2.ModelProto()  # type: ignore[attr-defined]
    model.ParseFromString(Path(hf_hub_download(DEFAULT_ENCODER, "sentencepiece.bpe.model")).read_bytes())
    special = list(model.pieces[:3])
    scores: dict[str, float] = {}
    spellings: dict[str, str] = {}
    for piece in sorted(model.pieces[3:], key=lambda piece: -piece.score):
        if " " not in (folded := fold(piece.piece)):
            scores[folded] = float(np.logaddexp(scores.get(folded, -np.inf), piece.score))
            spellings.setdefault(folded, piece.piece)
    model.normalizer_spec.name = "identity"  # the text is folded already
    model.normalizer_spec.precompiled_charsmap = b""

    def with_pieces(pieces: list[str]) -> bytes:
        del model.pieces[:]
        model.pieces.extend([*special, *(model.SentencePiece(piece=p, score=scores[p]) for p in pieces)])
        return bytes(model.SerializeToString())

    whole = SentencePieceProcessor(model_proto=with_pieces(list(scores)))
    used = Counter(piece for text in texts for piece in whole.encode(fold(text), out_type=str) if piece in scores)
    letters = Counter(letter for piece, count in used.items() for letter in piece * min(count, 2))
    chosen = [letter for letter, count in letters.items() if count > 1 and letter in scores]
    chosen += [piece for piece, _ in used.most_common()]
    chosen = list(dict.fromkeys(chosen))[:FROM_OUR_TEXT] + sorted(scores, key=lambda piece: -scores[piece])
    kept = list(dict.fromkeys(chosen))[: PIECES - len(special)]
    return with_pieces(kept), [""] * len(special) + [spellings[piece].replace("▁", " ").strip() for piece in kept]


def fit_vectors(start: FloatArray, texts: list[torch.Tensor], targets: FloatArray) -> FloatArray:
    """Train the piece vectors, from `start`, to maximise the cosine between each text's sum and its target vector."""
    table = torch.nn.EmbeddingBag.from_pretrained(torch.tensor(start), freeze=False, mode="sum", sparse=True)
    # Adagrad slows the pieces that it has seen often, and barely moves those that it has seen once.
    optimizer = torch.optim.Adagrad(table.parameters(), lr=0.06, initial_accumulator_value=1e-3)
    random = np.random.default_rng(0)
    for epoch in range(1, EPOCHS + 1):
        cosines = []
        for rows in np.array_split(random.permutation(len(texts)), len(texts) // BATCH):
            starts = torch.tensor([0, *(len(texts[row]) for row in rows[:-1])]).cumsum(0)
            sums = table(torch.cat([texts[row] for row in rows]), starts)
            cosine = torch.cosine_similarity(sums, torch.from_numpy(targets[rows]))
            optimizer.zero_grad()
            torch.autograd.backward(-cosine.sum())
            optimizer.step()
            cosines.append(cosine.mean().item())
        print(f"epoch {epoch}: mean cosine with the encoder {np.mean(cosines):.3f}", flush=True)
    return np.asarray(table.weight.detach())


def main(data: Path, cache: Path = DEFAULT_CACHE, output: Path = BUNDLED_PIECES) -> None:
    """Write the piece embeddings."""
    entries = [entry for name in (*WIKI_SETS, "en-chainnet", "assets") for entry in permitted_entries(data, name)]
    descriptions = [standardize(sense.description) for entry in entries for sense in entry.senses]
    sentences = [s for text in permitted_corpus(data) for s in split_sentences(standardize(text)) if 12 < len(s) < 200]
    tokenizer, spellings = folded_tokenizer(descriptions + sentences)

    teacher = Teacher(cache)
    sample = np.random.default_rng(0).permutation(len(sentences))[:SENTENCES]
    texts = descriptions + [sentences[i] for i in sample] + [standardize(entry.expression) for entry in entries]
    targets = teacher.encode(texts)
    targets -= targets.mean(axis=0)
    axes = np.linalg.eigh(targets.T @ targets).eigenvectors[:, ::-1][:, :WIDTH]

    # A piece starts as the encoder's vector for it alone, weighted by its rarity.
    alone = teacher.encode(spellings)
    start = (alone - alone.mean(axis=0)) @ axes
    ids, lengths = PieceEmbeddings.quantized(tokenizer, start).split([fold(text) for text in texts], PIECES_READ)
    start *= (1e-3 / (1e-3 + np.bincount(ids, minlength=len(start)) / len(ids)))[:, None]
    with torch.sparse.check_sparse_tensor_invariants(False):  # type: ignore[no-untyped-call]
        vectors = fit_vectors(start, list(torch.split(torch.from_numpy(ids), lengths.tolist())), targets @ axes)
    vectors[:3] = 0
    output.write_bytes(PieceEmbeddings.quantized(tokenizer, vectors).to_bytes())


if __name__ == "__main__":
    typer.run(main)
