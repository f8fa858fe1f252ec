"""Training the towers and the words' vectors to tell a place's own description from others."""

import time
from collections import defaultdict
from collections.abc import Mapping
from math import log
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from spacy_primal.linking.fast.shapes import ROLE, TOPIC
from spacy_primal.linking.fast.spelling import Case
from spacy_primal.linking.fast.training.examples import BATCH, Batch, Task
from spacy_primal.linking.fast.training.towers import Towers, WordTable, pooled
from spacy_primal.linking.fast.training.vocabulary import Vocabulary

TOWER_RATE, WORD_RATE = 3e-3, 0.08
STEPS_IN_A_CHECKPOINT = 1000
_WORDS_ROUNDED = 512
"""torch compiles a kernel for each shape that it meets, so a batch's words come in few numbers."""
_FIRST_SQUARES = 3e-8
"""Adagrad starts from this sum of squared gradients, so that a word which it has seen once barely moves."""


class Trainer:
    """The towers, the words' vectors and their optimizers."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        torch.manual_seed(0)
        self.vocabulary = vocabulary
        self.towers = Towers()
        self.scale = float(1 / np.median(np.linalg.norm(vocabulary.vectors[: vocabulary.known], axis=1)))
        """What the piece embeddings are multiplied by."""
        start = torch.from_numpy(vocabulary.vectors) * self.scale
        self._start = start
        self.topics, self.roles = start.clone(), start[:, :ROLE].clone()
        self.step = 0
        self._squares = torch.full((2, vocabulary.known), _FIRST_SQUARES)
        self._optimizer = torch.optim.AdamW(self.towers.parameters(), TOWER_RATE, (0.9, 0.98), fused=True)

    def save(self, path: Path) -> None:
        """Write a checkpoint."""
        known = self.vocabulary.known
        state = {
            "towers": self.towers.state_dict(),
            "optimizer": self._optimizer.state_dict(),
            "topics": self.topics[:known].clone(),
            "roles": self.roles[:known].clone(),
            "squares": self._squares,
            "step": self.step,
        }
        torch.save(state, draft := path.with_suffix(".draft"))
        draft.replace(path)

    def load(self, path: Path) -> None:
        """Go on from a checkpoint."""
        state, known = torch.load(path), self.vocabulary.known
        self.towers.load_state_dict(state["towers"])
        self._optimizer.load_state_dict(state["optimizer"])
        self.topics[:known], self.roles[:known] = state["topics"], state["roles"]
        self._squares, self.step = state["squares"], state["step"]

    def train(self, tasks: Mapping[str, tuple[Task, float]], steps: int, checkpoint: Path) -> None:
        """Train until step `steps`, on tasks that are drawn in proportion to the number beside each."""
        names, shares = list(tasks), np.array([share for _, share in tasks.values()])
        losses: defaultdict[str, list[float]] = defaultdict(list)
        started = time.process_time()
        while self.step < steps:
            random = np.random.default_rng(self.step)
            name = names[random.choice(len(names), p=shares / shares.sum())]
            pace = min((self.step + 1) / 100, 1, 2 * (1 - self.step / steps))
            losses[name].append(self._update(tasks[name][0](random), pace))
            self.step += 1
            if self.step % STEPS_IN_A_CHECKPOINT == 0 or self.step == steps:
                self.save(checkpoint)
                means = ", ".join(f"{name} {np.mean(losses.pop(name)):.2f}" for name in names if name in losses)
                print(f"step {self.step}, {time.process_time() - started:.0f} s: {means}", flush=True)

    def shared(self, forms: Tensor) -> WordTable:
        """What these words' piece embeddings add to their vectors."""
        added = self.towers.words(self._start.index_select(0, forms))
        return WordTable(added[:, :TOPIC], added[:, TOPIC:])

    def _update(self, batch: Batch, pace: float) -> float:
        """Take one step, at the share `pace` of the learning rates, and give the loss."""
        vocabulary = self.vocabulary
        parts = (batch.window, batch.wide, batch.descriptions)
        is_used = np.zeros(len(vocabulary.form_of), np.bool_)
        for part in (0, *parts):
            is_used[part] = True
        spellings = np.flatnonzero(is_used)
        numbers = np.empty(len(is_used), np.int64)
        numbers[spellings] = np.arange(len(spellings))
        spellings = np.pad(spellings, (0, -len(spellings) % _WORDS_ROUNDED))
        forms = torch.from_numpy(vocabulary.form_of[spellings])
        topics, roles = (table.index_select(0, forms).requires_grad_() for table in (self.topics, self.roles))
        capitals = torch.from_numpy(vocabulary.capital_of[spellings]).float()
        with torch.autocast("cpu", torch.bfloat16):
            shared = self.shared(forms)
            table = WordTable(topics + shared.topics, roles + shared.roles + capitals[:, None] * self.towers.capital)
            loss = self._loss(batch, table, *(torch.from_numpy(numbers[part]) for part in parts))
        self._optimizer.zero_grad()
        torch.autograd.backward(loss)
        self._optimizer.param_groups[0]["lr"] = TOWER_RATE * pace
        self._optimizer.step()

        # Adagrad with one sum for each row. Words with no vector of their own keep that of their pieces.
        is_known = forms < vocabulary.known
        rows = forms * is_known
        for vectors, used, squares in zip((self.topics, self.roles), (topics, roles), self._squares, strict=True):
            if (gradient := used.grad) is not None:
                squares.index_add_(0, rows, torch.linalg.vector_norm(gradient, dim=1).square() * is_known / TOPIC)
                rates = WORD_RATE * pace * is_known * (squares[rows] * TOPIC).rsqrt()
                vectors.index_add_(0, rows, gradient.mul_(-rates[:, None]))
        return loss.item()

    def _loss(self, batch: Batch, table: WordTable, window: Tensor, wide: Tensor, descriptions: Tensor) -> Tensor:
        """The sum of three losses: against the batch's other descriptions, of what is a name, and against the rivals.

        The words are given as rows of `table`. A query is a place's vector, and a key is a description's.
        """
        towers, terms = self.towers, self.vocabulary.term_of
        near_read = torch.from_numpy((terms[batch.window] != batch.own_terms[:, None, None]) & (batch.window > 0))
        wide_read = torch.from_numpy((terms[batch.wide] != batch.own_terms[:, None]) & (batch.wide > 0))
        topics, fits, usage, name_logits = towers.description(table, descriptions)
        near = towers.context.near_topic(table, window, near_read)
        fit_scale, near_scale, wide_scale = towers.log_scales.exp()
        fit_offset, topic_offset = towers.offsets
        queries = near_scale * near + wide_scale * pooled(table, wide, wide_read)
        keys, offset = topics, topic_offset
        if batch.case is not None:
            fit = fit_scale * towers.context(table, window, near, torch.from_numpy(batch.case))
            queries, keys, offset = (
                torch.cat([queries, fit], 1),
                torch.cat([topics, fits], 1),
                fit_offset + topic_offset,
            )

        own = (queries * keys[:BATCH]).sum(dim=1) + offset
        same = torch.from_numpy(batch.labels[:BATCH, None] == batch.labels[:BATCH]).fill_diagonal_(False)
        totals = (queries @ keys[:BATCH].T).float().masked_fill(same, -50).logsumexp(dim=1) + offset
        # With the second term a score is the log of how much likelier the context is with that sense than with any.
        loss: Tensor = (totals - own).mean() + 0.05 * (totals - log(BATCH)).square().mean()
        if batch.case is not None:
            case = torch.from_numpy(batch.case)
            errors = softplus(torch.where(case == Case.CAPITAL, -1, 1) * name_logits[:BATCH])
            loss = loss + 0.5 * (errors * (case != Case.UNKNOWN)).mean()
        if len(batch.rival_of):
            examples = torch.from_numpy(batch.rival_of)
            rival = (queries[examples] * keys[BATCH:]).sum(dim=1) + offset + usage[BATCH:]
            loss = loss + 2 * softplus(rival - own[examples] - usage[examples]).sum() / BATCH
        return loss
