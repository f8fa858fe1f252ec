"""Chooses the torch device that the networks run on."""

import re

import torch

from spacy_primal.errors import PrimalError


def choose_device(name: str | None) -> torch.device:
    """The named device; with no name or `auto`, a GPU if there is one."""
    if name is None or name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if not re.fullmatch(r"cpu|cuda(:(0|[1-9]\d?))?", name):
        raise PrimalError(f'"{name}" is no device.\nUse auto, cpu, cuda or cuda:N.')
    device = torch.device(name)
    if device.type == "cuda":
        if (device.index or 0) >= torch.cuda.device_count():
            raise PrimalError(f'torch finds no GPU {name}.\nUse `device="cpu"`, or install a CUDA build of torch.')
        # cuDNN's default keeps ten bits of each LSTM weight, and scores would then depend on the batch.
        torch.backends.cudnn.allow_tf32 = False
    return device
