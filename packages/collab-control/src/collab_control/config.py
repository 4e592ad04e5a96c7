"""The settings that are stored with a coupled model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypedDict

from collab_control.errors import CollabError

PRECISIONS = ("bfloat16", "float16", "float32")
# The default of diffusers' Flux pipeline.
EMBEDDED_GUIDANCE = 3.5


@dataclass(frozen=True)
class CollabConfig:
    """What is built beside the base, and how it is best sampled.

    Attributes:
        channels: Of the second modality's latents.
        size: Their height and width.
        image_size: Height and width of the base's latents. Both must give one grid of tokens.
        branch: Entries of the base denoiser's configuration that differ in the branch.
        text_attention: Whether the branch reads the prompt too. It then generalises less (4.4).
        joined: An ablation (4.4): no links, and one copy of the base denoises both.
        steps, guidance, guidance_rescale, guidance_stop: What `sample` uses unless told otherwise.
        other_guidance: Likewise, for the second modality; None for the image's `guidance`.
        solver: Likewise, the name of a diffusers scheduler; None for the base's own.
        precision: The dtype that it was trained in, and that `speed_up` samples in.
        embedded_guidance: The scale that a guidance-distilled Flux takes as an input.
        link_rank: If given, each link is a product of two matrices with this inner size.
    """

    channels: int
    size: int
    image_size: int
    branch: Mapping[str, Any] = field(default_factory=dict)
    steps: int = 25
    guidance: float = 7.5
    guidance_rescale: float = 0.0
    solver: str | None = None
    text_attention: bool = False
    joined: bool = False
    other_guidance: float | None = None
    guidance_stop: float = 0.0
    precision: str = "bfloat16"
    embedded_guidance: float = EMBEDDED_GUIDANCE
    link_rank: int | None = None

    def __post_init__(self) -> None:
        if self.channels < 1:
            raise CollabError(f"expected channels of at least 1, got {self.channels}")
        if self.link_rank is not None and self.link_rank < 1:
            raise CollabError(f"expected a link_rank of at least 1, got {self.link_rank}")
        if self.precision not in PRECISIONS:
            raise CollabError(f"expected a precision in {PRECISIONS}, got {self.precision!r}")


class CollabOptions(TypedDict, total=False):
    """The fields of `CollabConfig` that `CollabModel.wrap` takes as keywords."""

    size: int
    image_size: int
    branch: Mapping[str, Any]
    steps: int
    guidance: float
    guidance_rescale: float
    solver: str | None
    text_attention: bool
    joined: bool
    other_guidance: float | None
    guidance_stop: float
    precision: str
    embedded_guidance: float
    link_rank: int | None
