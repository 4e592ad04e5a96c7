"""Collaborative Control: couple a frozen text-to-image model to a second modality."""

from collab_control.base import Base
from collab_control.config import CollabConfig
from collab_control.devices import has_bfloat16, select_device, select_half_dtype, speed_up
from collab_control.errors import CollabError
from collab_control.hub import resolve_model_directory
from collab_control.ip_adapter import IPAdapter, StyleEmbeddings
from collab_control.loading import load_component
from collab_control.loss import denoising_loss
from collab_control.model import CollabModel, LinkLayer
from collab_control.protocols import DenoiserNetwork, Scheduler, TextEncoder, Tokenizer
from collab_control.sampler import denoise, sample
from collab_control.schedules import add_noise, compute_clean_latents, compute_training_timesteps
from collab_control.text_encoding import TextConditioning, load_text_encoder

__all__ = [
    "Base",
    "CollabConfig",
    "CollabError",
    "CollabModel",
    "DenoiserNetwork",
    "IPAdapter",
    "LinkLayer",
    "Scheduler",
    "StyleEmbeddings",
    "TextConditioning",
    "TextEncoder",
    "Tokenizer",
    "add_noise",
    "compute_clean_latents",
    "compute_training_timesteps",
    "denoise",
    "denoising_loss",
    "has_bfloat16",
    "load_component",
    "load_text_encoder",
    "resolve_model_directory",
    "sample",
    "select_device",
    "select_half_dtype",
    "speed_up",
]
