"""Digests of a base. They use the weights' signs, which training changes and casting does not."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor

from collab_control.protocols import (
    DenoiserNetwork,
    Network,
    TextEncoder,
    Tokenizer,
)

SAMPLE_COUNT = 4096
# The spacing of bfloat16, and that of float16 near zero.
CAST_TOLERANCE: dict[str, Any] = {"rtol": 2**-7, "atol": 2**-24}
# Its token ids show the tokenizer's case folding, splitting and special tokens.
PROBE_PROMPT = "A Child's 12 three-legged STOOLS, unpainted!"


def fingerprint_denoiser(denoiser: DenoiserNetwork) -> str:
    parameters = sorted(denoiser.named_parameters())
    return _compute_digest(_read_signs(each.flatten()[:SAMPLE_COUNT]) for _, each in parameters)


def fingerprint_text_encoders(pairs: Iterable[tuple[TextEncoder, Tokenizer]]) -> str:
    """`pairs` are encoders with their tokenizers.

    Parameter names and order are left out, as they vary with the version of transformers. So is
    the pooler, which is unused and missing from many checkpoints.
    """
    chunks = []
    for encoder, tokenizer in pairs:
        chunks += sorted(
            _read_signs(_sample_evenly(parameter))
            for name, parameter in encoder.named_parameters()
            if "pooler" not in name
        )
        chunks.append(describe_tokenizer(tokenizer))
    return _compute_digest(chunks)


def describe_tokenizer(tokenizer: Tokenizer) -> bytes:
    vocabulary = sorted(tokenizer.get_vocab().items())
    return json.dumps([vocabulary, tokenizer(PROBE_PROMPT, verbose=False).input_ids]).encode()


def is_stored_in(network: Network, directory: Path) -> bool:
    """Whether the files in `directory` hold each of the network's parameters, under any name.

    Casting is tolerated. The files are memory-mapped, and only a sample of values is read.
    """
    stored = defaultdict(list)
    for path in directory.glob("*.safetensors"):
        for weight in load_file(path).values():
            values = _sample_values(weight)
            stored[weight.numel(), _read_signs(values)].append(values)
    for name, parameter in network.named_parameters():
        values = _sample_values(parameter)
        candidates = stored[parameter.numel(), _read_signs(values)]
        if "pooler" not in name and not any(
            values.allclose(x, **CAST_TOLERANCE) for x in candidates
        ):
            return False
    return True


def _sample_values(weight: Tensor) -> Tensor:
    """Those that either digest reads."""
    values = weight.detach().flatten()
    return torch.cat([values[:SAMPLE_COUNT], _sample_evenly(values)]).float().cpu()


def _sample_evenly(weight: Tensor) -> Tensor:
    return weight.flatten()[:: 1 + weight.numel() // SAMPLE_COUNT]


def _read_signs(values: Tensor) -> bytes:
    return values.detach().signbit().cpu().numpy().tobytes()


def _compute_digest(chunks: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(chunks)).hexdigest()[:16]
