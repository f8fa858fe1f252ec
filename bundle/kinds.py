"""Train the network that tells people, places and organizations by their descriptions.

Usage: python -m bundle.kinds DATA WORDNET, where WORDNET is the folder of WordNet 3.0's `data.noun`.
"""

import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import safetensors.numpy
import torch
from torch import Tensor, nn

from bundle.kinds_data import Example, Lead, Nouns, chinese_leads, count_name_words, english_leads
from spacy_primal.embeddings.pieces import bundled_pieces
from spacy_primal.linking.document.kinds import READ_PIECES, Kind, KindWeights, read_pieces
from spacy_primal.linking.mentions.name_words import BUNDLED_KINDS

FILTERS, BATCH, RATE, SURE, HELD_OUT = 96, 256, 0.01, 0.8, 20


class Network(nn.Module):
    """What `spacy_primal.linking.document.kinds` computes, for a batch whose padding has the id -1."""

    def __init__(self) -> None:
        super().__init__()
        vectors = torch.from_numpy(bundled_pieces().vectors())
        self.table = torch.cat([vectors, torch.zeros_like(vectors[:1])])
        self.scale = float(1 / vectors.norm(dim=1).mean())
        self.filters = nn.Parameter(torch.randn(3 * vectors.shape[1], FILTERS) / 10)
        self.positions = nn.Parameter(torch.zeros(READ_PIECES, FILTERS))
        self.attention = nn.Parameter(torch.zeros(FILTERS))
        self.outputs = nn.Parameter(torch.randn(FILTERS, len(Kind._fields)) / 10)

    def forward(self, ids: Tensor) -> Tensor:
        """The log-odds of each kind, of the shape (texts, kinds)."""
        vectors = self.table[nn.functional.pad(ids, (1, 1), value=-1)]
        triples = torch.cat([vectors[:, :-2], vectors[:, 1:-1], vectors[:, 2:]], dim=2)
        features = (triples @ (self.filters * self.scale) + self.positions[: ids.shape[1]]).relu()
        shares = (features @ self.attention).masked_fill(ids < 0, -1e9).softmax(dim=1)
        return (shares[:, :, None] * features).sum(dim=1) @ self.outputs

    def weights(self) -> KindWeights:
        """As the library reads them."""
        tensors = (self.filters * self.scale, self.positions, self.attention, self.outputs)
        return KindWeights(*(tensor.detach().numpy() for tensor in tensors))


def batched(examples: list[Example]) -> list[tuple[Tensor, Tensor]]:
    """Pieces and kinds, in batches of texts of like length."""
    shuffled = [examples[at] for at in torch.randperm(len(examples)).tolist()]
    read = sorted(((read_pieces(bundled_pieces(), text), kind) for text, kind in shuffled), key=lambda e: len(e[0]))
    batches = []
    for start in range(0, len(read), BATCH):
        texts, kinds = zip(*read[start : start + BATCH], strict=True)
        padded = [ids + [-1] * (max(len(texts[-1]), 1) - len(ids)) for ids in texts]
        batches.append((torch.tensor(padded), torch.tensor(kinds)))
    return batches


def fit(network: Network, batches: list[tuple[Tensor, Tensor]], epochs: int) -> None:
    """Train in place."""
    optimizer = torch.optim.AdamW(network.parameters(), RATE, weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, epochs * len(batches))
    for _ in range(epochs):
        for at in torch.randperm(len(batches)).tolist():
            ids, kinds = batches[at]
            optimizer.zero_grad()
            nn.functional.cross_entropy(network(ids), kinds).backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            schedule.step()


def examples_of(leads: list[Lead]) -> Iterator[Example]:
    """Each lead whole, and cut down as a short description or a type would be.

    It is also given another lead's noun, so that rare nouns are seen often enough.
    """
    nouns, random = sorted({(lead.head, lead.kind) for lead in leads}), Random(0)
    for lead in leads:
        before, _, after = lead.predicate.partition(lead.head)
        subject = lead.text.removesuffix(lead.predicate)
        yield Example(lead.text, lead.kind)
        yield Example(random.choice([lead.predicate, before + lead.head]), lead.kind)
        noun, kind = random.choice(nouns)
        yield Example(
            random.choice([subject + before + noun + after, before + noun + after, before + noun, noun]), kind
        )


def main(data: Path, wordnet: Path) -> None:
    """Train on English, let that network label the nouns of Chinese leads, and train on both."""
    torch.manual_seed(0)
    network, nouns = Network(), Nouns(wordnet)
    english = list(english_leads(data, nouns))
    kept = [lead for number, lead in enumerate(english) if number % HELD_OUT]
    batches = batched([*nouns.examples(), *examples_of(kept)])
    fit(network, batches, 2)

    @cache
    def sure_kind(noun: str) -> int | None:
        # In running text, a Chinese noun lacks the mark of a word's start.
        shares = network(torch.tensor([bundled_pieces().tokenizer.encode("|" + noun)[2:] or [-1]]))[0].softmax(dim=0)
        return int(shares.argmax()) if shares.max() > SURE else None

    chinese = list(chinese_leads(data, sure_kind))
    fit(network, batches + batched([*examples_of(chinese)]), 4)
    held_out = batched([Example(lead.text, lead.kind) for lead in english[::HELD_OUT]])
    right = torch.cat([network(ids).argmax(dim=1) == kinds for ids, kinds in held_out])
    print(f"{len(english):,} English and {len(chinese):,} Chinese leads; held out: {right.float().mean():.1%} agree")
    words = count_name_words(data, english, nouns)._asdict()
    lists = {name: np.frombuffer(" ".join(sorted(own)).encode(), np.uint8) for name, own in words.items()}
    safetensors.numpy.save_file(network.weights()._asdict() | lists, BUNDLED_KINDS)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
