"""Train the tables of the `fast` context model on Wikipedia text. No label is used."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from zlib import crc32

import numpy as np
import safetensors.numpy
import torch
import typer
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, normalize

from bundle.data import permitted_corpus, permitted_entries
from bundle.teacher import DEFAULT_CACHE, Teacher
from spacy_primal._compute.arrays import FloatArray, IntArray
from spacy_primal._compute.memo import Memo
from spacy_primal.embeddings.pieces import BUNDLED_PIECES, PieceEmbeddings
from spacy_primal.linking.fast.names import name_cues, name_odds
from spacy_primal.linking.fast.tables import (
    BUNDLED_TABLES,
    FORMAT_VERSION,
    MEANING,
    RARITY_BITS,
    TOPIC,
    fingerprint,
    packed,
)
from spacy_primal.linking.fast.units import EDGE, ROW_BYTES, WHOLE_WORD_ROWS, Codes, unpack, word_rows
from spacy_primal.linking.mentions.grammar import function_words
from spacy_primal.linking.mentions.words import split_words
from spacy_primal.text import expression_key, has_han

BATCH = 512
STEPS = 3000
SLOTS = 6000
"""How many of the commonest pieces get vectors for the words next to them."""
WHOLE_WORDS, WHOLE_WORD_WIDTH = 15_000, 96
"""How many words of each language get vectors of their own, and how many of the columns."""
LEAST_COUNT = 5
"""A rarer piece keeps the first columns of its embedding as its topic vector."""
RARE_SHARE = 1 / 3e4
"""A term in a smaller share of the paragraphs than this is as rare as any."""


class Corpus:
    """The documents of one language as rows and as words."""

    def __init__(self, texts: list[str], rows: Memo[str, bytes]) -> None:
        self.chinese = has_han(texts[0][:200])
        numbers: dict[str, int] = {"": 0}
        documents = [[numbers.setdefault(word, len(numbers)) for word in split_words(text)[0]] for text in texts]
        self.vocabulary = list(numbers)
        self.word_rows = [EDGE, *map(rows.__getitem__, self.vocabulary[1:])]
        self.words = np.array([number for document in documents for number in (*document, 0)])
        pieces, _, _ = unpack(map(self.word_rows.__getitem__, self.words))
        lengths = np.array([len(own) // ROW_BYTES for own in self.word_rows])[self.words]
        self.row_starts = lengths.cumsum() - lengths
        self.pieces = pieces.astype(np.int64)
        in_word = np.array([word[:1].isalnum() for word in self.vocabulary])[self.words].repeat(lengths)
        self.content = self.pieces[in_word]
        """The pieces without punctuation."""
        ends = in_word.cumsum()[self.row_starts[self.words == 0]]
        self.sizes = np.diff(ends, prepend=0)
        self.starts = ends - self.sizes


def _contrast(left: torch.Tensor, right: torch.Tensor, sharpness: float) -> torch.Tensor:
    """The loss of telling each row's partner from the others in the batch."""
    return cross_entropy(sharpness * left @ right.T, torch.arange(len(left)), reduction="sum")


def train_topics(corpora: list[Corpus], start: FloatArray) -> FloatArray:
    """Vectors whose sums match a short passage to a longer one of the same article, which is often its lead."""
    table = torch.nn.EmbeddingBag.from_pretrained(torch.tensor(start), freeze=False, mode="sum", sparse=True)
    optimizer = torch.optim.Adagrad(table.parameters(), lr=0.06, initial_accumulator_value=0.1)
    random = np.random.default_rng(0)
    short, long = 16, 40
    for step in range(STEPS):
        corpus = corpora[step % len(corpora)]
        chance = np.sqrt(corpus.sizes) * (corpus.sizes > short + long)
        chosen = random.choice(len(chance), BATCH, replace=False, p=chance / chance.sum())
        sizes, starts = corpus.sizes[chosen], corpus.starts[chosen]
        first = random.integers(sizes - short - long) * (random.random(BATCH) < 0.5)
        second = random.integers(first + long, sizes - short + 1)
        passages = [corpus.content[(starts + at)[:, None] + np.arange(n)] for at, n in ((second, short), (first, long))]
        left, right = (normalize(table(torch.from_numpy(passage))) for passage in passages)
        optimizer.zero_grad()
        torch.autograd.backward(_contrast(left, right, 10))
        optimizer.step()
    return np.asarray(table.weight.detach())


def train_slots(corpora: list[Corpus], meanings: FloatArray, slot_pieces: IntArray, slot_of: IntArray) -> FloatArray:
    """For each common piece, a vector that predicts the word after it, and then one for the word before it."""
    random = np.random.default_rng(0)
    examples = []
    for corpus in corpora:
        vectors = normalize(torch.tensor(np.array([meanings[unpack([r])[0]].sum(axis=0) for r in corpus.word_rows])))
        content = np.array([w[:1].isalpha() and w.lower() not in function_words("") for w in corpus.vocabulary])
        chance = content * np.sqrt(300 / np.bincount(corpus.words))
        places = np.flatnonzero(random.random(len(corpus.words)) < chance[corpus.words])[1:]
        examples.append((corpus, vectors, places))
    own = torch.nn.Embedding(2 * SLOTS, MEANING, sparse=True)
    torch.nn.init.zeros_(own.weight)
    # A map from the piece's own meaning lets rarer pieces learn from commoner ones.
    maps = torch.zeros(2, MEANING, MEANING, requires_grad=True)
    directions = normalize(torch.tensor(meanings[slot_pieces]))
    sparse = torch.optim.Adagrad(own.parameters(), lr=0.1, initial_accumulator_value=1)
    dense = torch.optim.Adam([maps], lr=2e-3)
    for step in range(STEPS):
        corpus, vectors, places = examples[step % len(examples)]
        at = random.choice(places, BATCH)
        left, right = (
            torch.from_numpy(slot_of[corpus.pieces[rows]])
            for rows in (corpus.row_starts[at] - 1, corpus.row_starts[at + 1])
        )
        slots = own(left) + own(SLOTS + right) + directions[left] @ maps[0] + directions[right] @ maps[1]
        torch.autograd.backward(_contrast(slots, vectors[corpus.words[at]], 8))
        dense.param_groups[0]["lr"] = 2e-3 * (1 - step / STEPS)
        for optimizer in (sparse, dense):
            optimizer.step()
            optimizer.zero_grad()
    return np.asarray((own.weight + (directions @ maps).flatten(0, 1)).detach())


def term_rarity(corpora: list[Corpus]) -> IntArray:
    """The inverse document frequency of hashed terms, over stretches of text as long as a paragraph."""
    shares = np.zeros(1 << RARITY_BITS)
    for corpus in corpora:
        _, units, pairs = unpack(map(corpus.word_rows.__getitem__, corpus.words))
        paragraphs = np.arange(len(pairs)) // 100
        seen = np.unique([paragraphs << RARITY_BITS | terms >> 32 - RARITY_BITS for terms in (units[:-1], pairs)])
        shares = np.maximum(shares, np.bincount(seen % len(shares), minlength=len(shares)) / paragraphs[-1])
    return np.asarray(np.rint(255 * (np.log(4 * shares + RARE_SHARE) / np.log(RARE_SHARE)).clip(0, 1)), np.int64)


def everyday_words(english: Corpus) -> list[int]:
    """The hashes of the words that are written in lower case in more than one use in twenty."""
    counts = Counter(dict(zip(english.vocabulary, np.bincount(english.words).tolist(), strict=True)))
    return [crc32(w.encode()) for w, n in counts.items() if w.islower() and n >= max(3, counts[w.title()] / 20)]


def described_things(data: Path) -> Iterator[tuple[str, bool]]:
    """English descriptions whose own capitals show whether they are of a name, whole and without their subject."""
    for name in ("en-wiki", "assets", "en-chainnet"):
        for entry in permitted_entries(data, name):
            for sense in entry.senses[: 1 if name == "en-chainnet" else None]:
                if odds := name_odds(expression_key(entry.expression), sense):
                    # The expression's own capital is the label, so the cues must not see it.
                    text = sense.description.partition('; "')[0].replace(
                        entry.expression.title(), entry.expression.lower()
                    )
                    yield text, odds > 0
                    yield re.sub(r"^.{,120}? (?:is|are|was|were) ([^.]*).*", r"\1", text, flags=re.DOTALL), odds > 0


def train_namehood(examples: list[tuple[str, bool]], meanings: FloatArray, rows: Memo[str, bytes]) -> FloatArray:
    """See `Tables.namehood`. All languages share the meanings, so what it learns in English holds for them too."""
    sums = [meanings[unpack(map(rows.__getitem__, split_words(text)[0]))[0]].sum(axis=0) for text, _ in examples]
    others = torch.tensor([(*name_cues(text), 1.0) for text, _ in examples])
    inputs = torch.cat([normalize(torch.tensor(np.array(sums))), others], dim=1)
    labels = torch.tensor([float(is_name) for _, is_name in examples])
    weights = torch.zeros(inputs.shape[1], requires_grad=True)
    optimizer = torch.optim.Adam([weights], lr=0.2)
    for _ in range(500):
        loss = binary_cross_entropy_with_logits(inputs @ weights, labels, pos_weight=1 / labels.mean() - 1)
        optimizer.zero_grad()
        torch.autograd.backward(loss + 2e-5 * weights.square().sum())
        optimizer.step()
    right = ((inputs @ weights > 0) == labels).float().mean()
    print(
        f"namehood: {right:.1%} right on its {len(labels):,} training descriptions, {labels.mean():.0%} of them names"
    )
    return np.asarray(weights.detach())


def whole_words(corpora: list[Corpus], meanings: FloatArray, teacher: Teacher) -> tuple[IntArray, FloatArray]:
    """The pieces of common words that have several, and the encoder's vectors for them: "parked" is no park."""
    whole: dict[str, Codes] = {}
    split: dict[str, Codes] = {}
    for corpus in corpora:
        ones, others = {}, {}
        for number in np.argsort(-np.bincount(corpus.words), kind="stable"):
            word, ids = corpus.vocabulary[number], unpack([corpus.word_rows[number]])[0]
            if len(word) > 1 and word.isalpha() and (word.islower() or has_han(word)) and ids.all():
                if len(set(ids)) == 1:
                    ones[word] = ids
                elif len(ids) <= WHOLE_WORD_ROWS and has_han(word) == corpus.chinese:
                    others[word] = ids
        whole |= islice(ones.items(), WHOLE_WORDS // 3)
        split |= islice(others.items(), WHOLE_WORDS)
    sums = [torch.tensor(np.array([meanings[ids].sum(axis=0) for ids in words.values()])) for words in (whole, split)]
    known, new = (torch.tensor(teacher.encode(list(words))) for words in (whole, split))
    known, new = known - known.mean(dim=0), new - known.mean(dim=0)
    # Words of one piece show how the encoder's vectors map onto the pieces'.
    mapping = torch.linalg.solve(known.T @ known + 0.3 * torch.eye(known.shape[1]), known.T @ normalize(sums[0]))
    rows = torch.tensor([len(ids) for ids in split.values()])[:, None]
    vectors = normalize((new @ mapping)[:, :WHOLE_WORD_WIDTH]) * sums[1].norm(dim=1, keepdim=True) / rows
    return np.array([np.pad(ids, (0, WHOLE_WORD_ROWS - len(ids))) for ids in split.values()]), np.asarray(vectors)


def main(data: Path, cache: Path = DEFAULT_CACHE, output: Path = BUNDLED_TABLES) -> None:
    """Write the tables."""
    content = BUNDLED_PIECES.read_bytes()
    pieces = PieceEmbeddings.from_bytes(content)
    rows = word_rows(pieces.tokenizer)
    spellings = pieces.tokenizer.id_to_piece(list(range(len(pieces.codes))))
    rows_of_piece = np.array([len(piece) if has_han(piece) else 1 for piece in spellings], np.uint8)
    meanings = pieces.vectors() / rows_of_piece[:, None]

    texts = list(permitted_corpus(data))
    chinese = [has_han(text[:200]) for text in texts]
    corpora = [Corpus([t for t, own in zip(texts, chinese, strict=True) if own == zh], rows) for zh in (False, True)]
    counts = sum(np.bincount(corpus.pieces, minlength=len(meanings)) for corpus in corpora) / rows_of_piece
    topic_ids = np.flatnonzero(counts >= LEAST_COUNT)[1:]
    # Slot 0 is for every rarer piece, and slot 1 for the edge of a text.
    slot_pieces = np.array([1, 0, *np.argsort(-counts[1:], kind="stable")[: SLOTS - 2] + 1])
    slot_of = np.zeros(len(meanings), np.int64)
    slot_of[slot_pieces] = np.arange(SLOTS)

    word_pieces, word_vectors = whole_words(corpora, meanings, Teacher(cache))
    arrays = {
        "format_version": np.array([FORMAT_VERSION]),
        "pieces": fingerprint(content),
        "rows": rows_of_piece,
        "topic_ids": topic_ids.astype(np.uint16),
        **packed("topic", train_topics(corpora, meanings[:, :TOPIC])[topic_ids]),
        "word_pieces": word_pieces.astype(np.uint16),
        **packed("word", word_vectors),
        "slot_of": slot_of.astype(np.uint16),
        **packed("slot", train_slots(corpora, meanings, slot_pieces, slot_of)),
        "rarity": term_rarity(corpora).astype(np.uint8),
        "namehood": train_namehood(list(described_things(data)), meanings, rows),
        "everyday": np.array(everyday_words(corpora[0]), np.uint32),
    }
    safetensors.numpy.save_file(arrays, output)
    output.chmod(0o644)  # safetensors keeps a new file private


if __name__ == "__main__":
    typer.run(main)
