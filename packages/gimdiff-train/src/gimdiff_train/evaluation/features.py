"""DINOv2 features of renders, and the measures on them that need no CLIP."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

import collab_control
import gim_core
from collab_control.devices import half_precision
from collab_control.loading import load_component
from gim_core import Mesh

DINOV2 = "facebook/dinov2-small"
VIEW_PIXELS = 168
AZIMUTHS_DEGREES = (35, 125)
GREY_SRGB = np.array([[[150, 150, 150, 255]]], np.uint8)
IMAGENET_MEAN, IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Features:
    def __init__(self, source: str = DINOV2) -> None:
        folder = collab_control.locate(source, ("config.json", "model.safetensors"))
        device = collab_control.best_device()
        model = load_component(folder, "transformers", "AutoModel", half_precision(device))
        self.model = model.to(device)

    @torch.no_grad()
    def __call__(self, mesh: Mesh) -> np.ndarray:
        """A unit vector, from untextured views so that colour cannot stand in for shape."""
        grey = replace(mesh, albedo_srgb=GREY_SRGB)
        views = [
            gim_core.render(grey, VIEW_PIXELS, azimuth_degrees=azimuth, smooth=True)
            for azimuth in AZIMUTHS_DEGREES
        ]
        pixels = (np.array(views) / 255 - IMAGENET_MEAN) / IMAGENET_DEVIATION
        batch = torch.from_numpy(pixels).permute(0, 3, 1, 2).to(self.model.device, self.model.dtype)
        feature = self.model(batch).pooler_output.float().mean(dim=0)
        return (feature / feature.norm()).cpu().numpy()


class Gallery:
    """Real objects' features and kinds."""

    def __init__(self, features: Sequence[np.ndarray], kinds: Sequence[str]) -> None:
        self.features, self.kinds = np.array(features), list(kinds)

    def nearest_kind(self, feature: np.ndarray) -> str:
        return self.kinds[int((self.features @ feature).argmax())]


def frechet_distance(one: np.ndarray, other: np.ndarray) -> float:
    """Between the Gaussians of (N, D) and (M, D) features.

    The trace of the root of the covariances' product is a nuclear norm of the centred data, which
    stays exact with fewer samples than dimensions.
    """
    a, b = ((x - x.mean(axis=0)) / np.sqrt(len(x) - 1) for x in (one, other))
    a, b = (np.asarray(np.linalg.qr(x.astype(np.float64), mode="r")) for x in (a, b))
    shift = np.square(one.mean(axis=0) - other.mean(axis=0)).sum()
    return float(
        shift + np.square(a).sum() + np.square(b).sum() - 2 * np.linalg.norm(a @ b.T, "nuc")
    )
