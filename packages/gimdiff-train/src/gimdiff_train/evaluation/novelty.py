"""How near a sample is to the training set: by its layout (appendix E), and by its shape."""

from typing import Any

import numpy as np

import gim_core
from gim_core import GeometryImage, Mesh
from gimdiff_train.data.dataset import Dataset
from gimdiff_train.evaluation.chamfer import Shape, compute_chamfer_distance

MAX_MASK_TEXELS = 128
SHORTLIST = 3


class Novelty:
    """Brute-force search of training objects. Between masks, Hamming is squared Euclidean."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.objects: list[int] = []
        self.stride = -(-dataset.layout.resolution // MAX_MASK_TEXELS)
        self.texels = len(range(0, dataset.layout.resolution, self.stride)) ** 2
        # Row buffers: they grow in amortised constant time, and numpy reads them without a copy.
        self._masks, self._outlines = bytearray(), bytearray()

    def add(self, index: int, image: GeometryImage, mesh: Mesh) -> None:
        self.objects.append(index)
        self._masks += self._pack_mask(image.mask).tobytes()
        self._outlines += Shape(mesh).compute_outlines()[0].tobytes()

    def __call__(self, image: GeometryImage, mesh: Mesh) -> dict[str, Any]:
        masks = np.frombuffer(self._masks, np.uint8).reshape(len(self.objects), -1)
        rotations = (self._pack_mask(np.rot90(image.mask, count)) for count in range(4))
        differing = np.min([np.bitwise_count(masks ^ bits).sum(axis=1) for bits in rotations], 0)
        shape = Shape(mesh)
        outlines = np.frombuffer(self._outlines, np.float32).reshape(len(self.objects), -1)
        errors = np.min(
            [np.square(outlines - row).sum(axis=1) for row in shape.compute_outlines()], 0
        )
        shortlist = errors.argsort(kind="stable")[:SHORTLIST]
        distance, nearest = min(
            (
                compute_chamfer_distance(
                    shape, Shape(gim_core.decode(self.dataset[index], stitch=False))
                ),
                index,
            )
            for index in (self.objects[row] for row in shortlist)
        )
        return {
            "layout_difference": float(differing.min() / self.texels),
            "nearest_layout": self.dataset.sources[self.objects[differing.argmin()]],
            "chamfer_to_training": distance,
            "nearest_shape": self.dataset.sources[nearest],
        }

    def _pack_mask(self, mask: np.ndarray) -> np.ndarray:
        return np.packbits(mask[:: self.stride, :: self.stride])
