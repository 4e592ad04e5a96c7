"""A variational autoencoder for geometry images."""

from gim_vae.bounding_box import get_half_extents, replace_half_extents
from gim_vae.loss import compute_reconstruction_loss, compute_reconstruction_scores, vae_loss
from gim_vae.model import GeometryVAE
from gim_vae.tensor_conversion import to_geometry_images, to_tensor

__all__ = [
    "GeometryVAE",
    "compute_reconstruction_loss",
    "compute_reconstruction_scores",
    "get_half_extents",
    "replace_half_extents",
    "to_geometry_images",
    "to_tensor",
    "vae_loss",
]
