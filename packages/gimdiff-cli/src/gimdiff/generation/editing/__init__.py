"""Edit a mesh by inpainting its latents. docs/editing.md describes it."""

from gimdiff.generation.editing.editor import edit_source
from gimdiff.generation.editing.inpainting import KnownValues
from gimdiff.generation.editing.record import GeneratedImage, attach_latents
from gimdiff.generation.editing.source import EditSource, prepare_source

__all__ = [
    "EditSource",
    "GeneratedImage",
    "KnownValues",
    "attach_latents",
    "edit_source",
    "prepare_source",
]
