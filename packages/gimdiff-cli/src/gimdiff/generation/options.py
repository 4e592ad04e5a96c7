"""The options of sampling, and their record in a mesh's metadata."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from gim_core import GimError, Mesh
from gimdiff.defaults import VARIATION_STRENGTH

if TYPE_CHECKING:
    from collab_control import StyleEmbeddings

RECORDED_OPTIONS = ("steps", "guidance", "negative_prompt")


class SamplingOptions(TypedDict, total=False):
    """The keyword arguments of `GimDiffusionPipeline.denoise`. None selects the model's default."""

    steps: int | None
    guidance: float | None
    negative_prompt: str | None
    style: StyleEmbeddings | None
    allow_unknown: bool


class EditRequest(NamedTuple):
    """The arguments of `GimDiffusionPipeline.edit`, with their defaults resolved."""

    prompt: str
    seed: int
    keep_shape: bool
    keep: Sequence[str]
    strength: float


def get_source_prompt(mesh: Mesh) -> str:
    if not isinstance(prompt := mesh.metadata.get("prompt"), str):
        raise GimError("the source holds no prompt of its own; describe the result in one")
    return prompt


def resolve_strength(strength: float | None, keeps_anything: bool) -> float:
    if strength is None:
        return 1.0 if keeps_anything else VARIATION_STRENGTH
    if not 0 < strength <= 1:
        raise GimError(f"expected a strength above 0 and at most 1, got {strength}")
    return strength


def build_metadata(prompt: str, seed: int, sampling: SamplingOptions) -> dict[str, object]:
    """The `request` for `GimDiffusionPipeline.to_mesh`."""
    return {"prompt": prompt, "seed": seed} | {key: sampling.get(key) for key in RECORDED_OPTIONS}
