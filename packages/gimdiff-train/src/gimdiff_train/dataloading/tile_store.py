"""A tiled dataset, encoded once and held on the training device, where batches are gathered.

Only occupied tiles and real tokens are stored: about 50 kB for a procedural prop.
"""

from collections.abc import Sequence
from itertools import batched, chain
from pathlib import Path

import numpy as np
import psutil
import torch
from joblib import Parallel, cpu_count, delayed
from torch import Tensor

from collab_control import Base, TextConditioning
from gim_core import GimError
from gim_core.image import TILE_TEXELS
from gim_vae import GeometryVAE
from gimdiff_train.data.dataset import Dataset
from gimdiff_train.progress import ProgressBar

CHUNK_OBJECTS, ENCODING_BATCH = 1024, 32
# A worker process takes seconds to import torch, which fewer chunks than this do not repay.
MIN_CHUNKS_PER_WORKER = 6
EMPTY_ALBEDO = 128
# Joining the chunks needs the tables twice over.
MAX_MEMORY_FRACTION = 0.48


class TileStore:
    """Row 0 of each table is the empty tile, or the empty prompt.

    Args:
        captions: For each object, the prompts to embed.
        vae_directory: Of the VAE that encodes the geometry; None for the albedo alone.
    """

    def __init__(
        self,
        dataset: Dataset,
        captions: Sequence[Sequence[str]],
        base: Base,
        vae_directory: Path | None,
    ) -> None:
        self.device, self.grid_size = base.denoiser.device, dataset.layout.resolution // TILE_TEXELS
        chunks = list(batched(range(len(dataset)), CHUNK_OBJECTS, strict=False))
        worker_count = max(min(cpu_count() - 2, len(chunks) // MIN_CHUNKS_PER_WORKER), 1)
        encoded = Parallel(worker_count, return_as="generator", batch_size=1)(
            delayed(_encode_tiles)(dataset.select_objects(chunk), vae_directory) for chunk in chunks
        )
        chunk_arrays = []
        for chunk, arrays in zip(ProgressBar(chunks, "encode", delay=5), encoded, strict=True):
            prompts = list(chain.from_iterable(captions[index] for index in chunk))
            tiles = (torch.from_numpy(array).to(self.device) for array in arrays)
            chunk_arrays.append((*tiles, *_embed_prompts(base, prompts)))
            if len(chunk_arrays) == 1:
                self._check_memory(len(chunks) * sum(array.nbytes for array in chunk_arrays[0]))
        present, albedo, latents, states, lengths = zip(*chunk_arrays, strict=True)
        occupied, (empty_states, empty_length) = torch.cat(present), _embed_prompts(base, [""])
        self.tile_rows = occupied.flatten().cumsum(0).view(occupied.shape) * occupied
        self.albedo = torch.cat([torch.full_like(albedo[0][:1], EMPTY_ALBEDO), *albedo])
        self.latents = torch.cat([torch.zeros_like(latents[0][:1]), *latents])
        self.latents[0, :1] = -1
        self.states = torch.cat([empty_states, *states])
        self.token_counts = torch.cat([empty_length, *lengths])
        self.token_starts = self.token_counts.cumsum(0) - self.token_counts
        self.caption_counts = torch.tensor(
            [len(object_captions) for object_captions in captions], device=self.device
        )
        self.caption_starts = 1 + self.caption_counts.cumsum(0) - self.caption_counts

    def gather_albedo(self, objects: Tensor) -> Tensor:
        """(B, 3, R, R) sRGB in [-1, 1], for (B,) object indices."""
        size = self.grid_size
        tiles = self.albedo[self.tile_rows[objects]].unflatten(1, (size, size))
        pixels = tiles.permute(0, 5, 1, 3, 2, 4).reshape(len(objects), 3, size * TILE_TEXELS, -1)
        return pixels / 127.5 - 1

    def gather_latents(self, objects: Tensor) -> Tensor:
        """(B, C, h, w)."""
        rows = self.latents[self.tile_rows[objects]].float()
        return rows.mT.unflatten(2, (self.grid_size, self.grid_size))

    def gather_text(self, captions: Tensor, token_count: int | None) -> TextConditioning:
        """Pad or cut (B,) caption rows to `token_count` tokens; by default, to the longest."""
        counts = self.token_counts[captions]
        offsets = torch.arange(token_count or int(counts.max()), device=self.device)
        mask = offsets < counts[:, None]
        states = self.states[(self.token_starts[captions, None] + offsets) * mask]
        return TextConditioning(states, mask.long())

    def _check_memory(self, byte_count: int) -> None:
        total = psutil.virtual_memory().total
        if self.device.type == "cuda":
            total = torch.cuda.mem_get_info(self.device)[1]
        if byte_count > MAX_MEMORY_FRACTION * total:
            raise GimError(
                f"the encoded dataset needs {byte_count / 1e9:.1f} GB, and at most "
                f"{MAX_MEMORY_FRACTION * total / 1e9:.1f} GB fit on {self.device}; "
                "prepare fewer objects"
            )


def _encode_tiles(dataset: Dataset, vae_directory: Path | None) -> list[np.ndarray]:
    """(N, tiles) occupancy, then (M, 18, 18, 3) uint8 albedo and (M, C) float16 latents."""
    vae, chunk_arrays = vae_directory and GeometryVAE.from_pretrained(vae_directory), []
    for indices in batched(range(len(dataset)), ENCODING_BATCH, strict=False):
        images = [dataset[index] for index in indices]
        present = np.stack([image.mask[::TILE_TEXELS, ::TILE_TEXELS] for image in images])
        blocks = (len(images), present.shape[1], TILE_TEXELS, present.shape[2], TILE_TEXELS, 4)
        albedo = np.stack([image.albedo_srgb for image in images]).reshape(blocks).swapaxes(2, 3)
        latents = np.empty((*present.shape, 0))
        if vae:
            latents = vae.encode_images(images).permute(0, 2, 3, 1).numpy()
        rows = albedo[present][..., :3], latents[present].astype(np.float16)
        chunk_arrays.append((present.reshape(len(images), -1), *rows))
    return [np.concatenate(arrays) for arrays in zip(*chunk_arrays, strict=True)]


def _embed_prompts(base: Base, prompts: Sequence[str]) -> tuple[Tensor, Tensor]:
    """All their (T, D) bfloat16 tokens in a row, and each prompt's token count."""
    device = base.denoiser.device
    # Prompts of one length share a batch, to save padding.
    order = np.argsort([len(prompt) for prompt in prompts], kind="stable")
    states, index_chunks = [], []
    for indices in batched(order.tolist(), 4096 if device.type == "cuda" else 48, strict=False):
        with torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
            text = base.embed([prompts[index] for index in indices])
        assert text.mask is not None
        rows, columns = text.mask.nonzero(as_tuple=True)
        states.append(text.states[rows, columns].bfloat16())
        index_chunks.append(torch.tensor(indices, device=device)[rows])
    prompt_indices = torch.cat(index_chunks)
    return torch.cat(states)[prompt_indices.argsort(stable=True)], prompt_indices.bincount()
