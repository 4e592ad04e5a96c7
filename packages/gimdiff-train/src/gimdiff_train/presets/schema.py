"""Presets: validated TOML files that hold every setting of a dataset and a run."""

import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import (
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from gim_core import CELL_TEXELS, GimError
from gim_core.files import PathLike
from gim_core.image import TILE_TEXELS
from gimdiff_train.presets.dataset_config import Layout
from gimdiff_train.presets.section import Fraction, Section

PRESETS = Path(__file__).parent
# These may change when a stage is resumed: they affect its speed, or how it is sampled later.
MUTABLE_SETTINGS = {"gradient_checkpointing", "loading_threads", "micro_batch", "mixed_precision"}
MUTABLE_SETTINGS |= {"guidance", "guidance_rescale", "sampling_steps", "solver"}
MUTABLE_SETTINGS |= {"compile", "guidance_stop", "int8", "other_guidance"}


class Captions(Section):
    dropout: Fraction = 0.1
    wordings: PositiveInt = 1
    recolour_share: Fraction = 0.0
    reshape_share: Fraction = 0.0
    held_out_colours: Fraction = 0.0
    list_kinds: bool = False
    embedding_noise: float = Field(default=0.0, ge=0)


class Augment(Section):
    rotations: bool = False
    proportion_noise: float = Field(default=0.0, ge=0, le=1)

    @property
    def rotation_count(self) -> int:
        return 4 if self.rotations else 1


class Schedule(Section):
    steps: PositiveInt = 1000
    batch_size: PositiveInt = 16
    learning_rate: PositiveFloat = 1e-3
    decay_share: Fraction = 0.6
    decay_power: PositiveFloat = 1.0
    optimiser: Literal["adamw", "muon"] = "adamw"
    weight_decay: float = Field(default=0.01, ge=0)
    ema: float = Field(default=0.0, ge=0, lt=1)
    seed: int = Field(default=0, ge=0)
    mixed_precision: bool = True
    # By default, these two are chosen from the device's memory.
    micro_batch: PositiveInt | None = None
    gradient_checkpointing: bool | None = None
    compile: bool = False
    loading_threads: int | None = Field(default=None, ge=0)


class VaeSettings(Schedule):
    design: Literal["pca", "relative", "paper", "tiles"] = "pca"
    latent_channels: int = Field(default=16, gt=3, le=4 * CELL_TEXELS**2)
    width: PositiveInt = 128
    layers: PositiveInt = 2
    boxed: bool = False
    cylindrical_centres: bool = False
    latent_noise: float = Field(default=0.15, ge=0)
    squared_weight: float = Field(default=0.0, ge=0)
    crop: int | None = Field(default=None, gt=0, multiple_of=CELL_TEXELS)
    shuffle_axes: bool = False


class DiffusionSchedule(Schedule):
    timestep_beta: tuple[PositiveFloat, PositiveFloat] = (1.0, 1.0)
    huber_delta: PositiveFloat | None = None
    mesh_share: Fraction | None = None


class BaseSettings(DiffusionSchedule):
    albedo_size: PositiveInt
    pretrained: str | None = None
    text_encoder: str | None = None
    patch_size: PositiveInt = 8
    pixel_scale: PositiveFloat = 1.0
    noise_schedule: Literal["linear", "straight"] = "linear"
    width: PositiveInt = 128
    head_width: PositiveInt = 16
    layers: PositiveInt = 4

    @model_validator(mode="after")
    def _check_settings(self) -> BaseSettings:
        if self.pretrained and self.text_encoder:
            raise ValueError("expected either `pretrained` or `text_encoder`")
        if self.albedo_size % self.patch_size:
            raise ValueError("expected `albedo_size` to be a multiple of `patch_size`")
        if self.width % self.head_width:
            raise ValueError("expected `width` to be a multiple of `head_width`")
        return self

    @property
    def local_directory(self) -> Path | None:
        """`pretrained`, if it is a directory. A run copies it, and so stores no local path."""
        return Path(self.pretrained) if self.pretrained and Path(self.pretrained).is_dir() else None

    @property
    def hub_id(self) -> str | None:
        """`pretrained`, if it is not a directory."""
        return None if self.local_directory else self.pretrained


class Coarse(Section):
    """A first phase at a lower resolution (paper 3.4)."""

    resolution: int = Field(gt=0, multiple_of=CELL_TEXELS)
    steps: PositiveInt
    batch_size: PositiveInt
    micro_batch: PositiveInt | None = None
    gradient_checkpointing: bool | None = None


class CollabSettings(DiffusionSchedule):
    branch: dict[str, Any] = Field(default_factory=dict)
    text_attention: bool = False
    joined: bool = False
    variance_weight: float = Field(default=0.0, ge=0)
    sampling_steps: int = Field(default=25, gt=0, le=1000)
    guidance: float = Field(default=7.5, ge=0)
    other_guidance: float | None = Field(default=None, ge=0)
    guidance_rescale: Fraction = 0.0
    guidance_stop: Fraction = 0.0
    int8: bool = False
    solver: (
        Literal[
            "DDIMScheduler",
            "DPMSolverMultistepScheduler",
            "UniPCMultistepScheduler",
            "FlowMatchEulerDiscreteScheduler",
        ]
        | None
    ) = None


class DecoderSettings(Schedule):
    latent_noise: float = Field(default=0.05, ge=0)


class Replay(Section):
    """Procedural props that `finetune` adds to its dataset, so the model forgets less."""

    props: int = Field(default=0, ge=0)


class Preset(Section):
    layout: Layout
    captions: Captions = Captions()
    augment: Augment = Augment()
    vae: VaeSettings = VaeSettings()
    base: BaseSettings
    coarse: Coarse | None = None
    collab: CollabSettings = CollabSettings()
    decoder: DecoderSettings | None = None
    replay: Replay = Replay()

    @model_validator(mode="after")
    def _check_settings(self) -> Preset:
        if self.coarse and self.layout.resolution % self.coarse.resolution:
            raise ValueError("expected the coarse resolution to divide the layout's")
        if self.vae.crop and self.vae.crop > self.layout.resolution:
            raise ValueError("expected the VAE's crop to fit in the layout's resolution")
        if self.layout.tiled != (self.vae.design == "tiles"):
            raise ValueError('expected layout.tiled = true exactly when vae.design = "tiles"')
        if self.layout.tiled:
            self._check_tiled()
        if self.base.text_encoder:
            self._check_token_grids()
        return self

    @property
    def cell_texels(self) -> int:
        return TILE_TEXELS if self.layout.tiled else CELL_TEXELS

    def _check_token_grids(self) -> None:
        """The links need both networks on one grid, which would otherwise fail after `base`."""
        latent_size = self.layout.resolution // self.cell_texels
        patch_size = self.collab.branch.get("patch_size", self.base.patch_size)
        token_count = self.base.albedo_size // self.base.patch_size
        if not self.collab.joined and latent_size != token_count * patch_size:
            raise ValueError(
                f"expected layout.resolution = {token_count * patch_size * self.cell_texels}, "
                f"for the base's {token_count} tokens per row and collab.branch.patch_size = "
                f"{patch_size}, got {self.layout.resolution}"
            )

    def _check_tiled(self) -> None:
        unsupported = {
            "coarse": self.coarse,
            "decoder": self.decoder,
            "augment.rotations": self.augment.rotations,
            "augment.proportion_noise": self.augment.proportion_noise,
            "captions.recolour_share": self.captions.recolour_share,
            "captions.reshape_share": self.captions.reshape_share,
            "vae.boxed": self.vae.boxed,
            "vae.crop": self.vae.crop,
            "vae.shuffle_axes": self.vae.shuffle_axes,
            "base.pretrained": self.base.pretrained,
            "base.albedo_size other than the resolution": (
                self.base.albedo_size != self.layout.resolution
            ),
        }
        if name := next((name for name, value in unsupported.items() if value), None):
            raise ValueError(f'a tiled layout cannot have {name}; extend "starter" instead')


def load_preset(name_or_file: PathLike) -> Preset:
    """Load a shipped preset by name, or a TOML file."""
    try:
        return Preset.model_validate(_read_sections(name_or_file))
    except ValidationError as error:
        first = error.errors()[0]
        location = ".".join(map(str, first["loc"])) or "the preset"
        raise GimError(f"{name_or_file}: {location}: {first['msg']}") from error


def _read_sections(name_or_file: PathLike) -> dict[str, Any]:
    """A file that `extends` a shipped preset has that one's settings, where it gives no others."""
    shipped = {path.stem: path for path in sorted(PRESETS.glob("*.toml"))}
    path = shipped.get(str(name_or_file), Path(name_or_file))
    if not path.is_file():
        raise GimError(f"{path}: no such preset; expected {', '.join(shipped)} or a TOML file")
    try:
        sections = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise GimError(f"{path}: expected TOML in UTF-8: {error}") from error
    if (parent := sections.pop("extends", None)) is None:
        return sections
    if str(parent) not in shipped:
        raise GimError(f"{path}: extends: expected {', '.join(shipped)}, got {parent!r}")
    inherited = _read_sections(parent)
    return inherited | {
        name: inherited.get(name, {}) | overrides if isinstance(overrides, dict) else overrides
        for name, overrides in sections.items()
    }
