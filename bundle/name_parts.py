"""Train the network that tells a whole name from a part of a longer one, and print how well it does.

The text of a Wikipedia link is a whole name. A run of its words that is elsewhere a link to another page is a part.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import typer
from safetensors.numpy import save_file

from benchmarks.measure import print_table
from bundle.linking_data import Text, records
from spacy_primal.linking.fast.name_parts import BUNDLED_NAME_PARTS, Edge, NamePartWeights, edge_features, edges
from spacy_primal.linking.fast.senses import bundled_reader
from spacy_primal.linking.mentions.words import split_words

HIDDEN = 32
EPOCHS = 3
BATCH = 256


class Example(NamedTuple):
    edge: Edge
    is_crossed: bool
    """Whether the link's text goes on across the edge."""
    weight: float
    """A link's parts count for one together, since a KB lists few of the names that Wikipedia has."""
    held_out: bool


def examples(texts: Sequence[Text]) -> Iterator[Example]:
    """The edges of the links, and of the names inside them."""
    targets = defaultdict(set)
    for text in texts:
        for span in text.spans:
            targets[text.text[span.start : span.end]].add(span.id)
    for text in texts:
        for span in text.spans:
            if not (link := text.text[span.start : span.end])[:1].isupper():
                continue
            yield from (Example(edge, False, 1, text.held_out) for edge, _ in edges(text.text, span.start, span.end))
            inside = [
                edge
                for start, end in _runs(link)
                if (name := link[start:end])[0].isupper() and name in targets and span.id not in targets[name]
                for edge, longer_name in edges(text.text, span.start + start, span.start + end)
                if longer_name in link
            ]
            yield from (Example(edge, True, 1 / len(inside), text.held_out) for edge in inside)


def _runs(link: str) -> Iterator[tuple[int, int]]:
    """The offsets of each run of words in a link's text."""
    words, starts = split_words(link)
    for first, stop in combinations(range(len(words) + 1), 2):
        yield starts[first], starts[stop - 1] + len(words[stop - 1])


def trained(features: torch.Tensor, labels: torch.Tensor, weights: torch.Tensor) -> torch.nn.Sequential:
    """The network of `NamePartWeights`."""
    torch.manual_seed(0)
    network = torch.nn.Sequential(
        torch.nn.Linear(features.shape[1], HIDDEN), torch.nn.ReLU(), torch.nn.Linear(HIDDEN, 1)
    )
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    batches = [batch for _ in range(EPOCHS) for batch in torch.split(torch.randperm(len(labels)), BATCH)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, len(batches))
    for batch in batches:
        optimizer.zero_grad()
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            network(features[batch])[:, 0], labels[batch], weights[batch]
        )
        torch.autograd.backward(loss)
        optimizer.step()
        schedule.step()
    return network


def main(data: Path, output: Path = BUNDLED_NAME_PARTS) -> None:
    """Write the weights. `data` is the folder of public sets."""
    found = list(examples(list(records(data / "training" / "en-wikipedia", "articles", Text))))
    vectors = bundled_reader().words
    features = torch.from_numpy(np.stack([edge_features(example.edge, vectors) for example in found]))
    labels = torch.tensor([example.is_crossed for example in found])
    weights = torch.tensor([example.weight for example in found])
    held_out = torch.tensor([example.held_out for example in found])
    network = trained(features[~held_out], labels[~held_out].float(), weights[~held_out])
    arrays = [parameter.detach().numpy().T.astype(np.float16, order="C") for parameter in network.parameters()]
    save_file(dict(zip(NamePartWeights._fields, arrays, strict=True)), output)

    said, crossed = network(features[held_out])[:, 0] > 0, labels[held_out]
    shares = [f"{100 * each.float().mean():.1f}" for each in (crossed, said[crossed], ~said[~crossed])]
    print_table(
        [["Held-out edges", "Inside a name", "Of those, told", "Of the others, told"], [f"{len(said):,}", *shares]]
    )


if __name__ == "__main__":
    typer.run(main)
