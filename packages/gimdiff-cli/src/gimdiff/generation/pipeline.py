"""Text to mesh."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import torch
from PIL import Image
from safetensors import SafetensorError
from torch import Tensor

import collab_control
import gim_core
from collab_control import CollabError, CollabModel, IPAdapter, StyleEmbeddings, select_half_dtype
from gim_core import GeometryImage, GimError, Mesh
from gim_core.editing import LATENTS_KEY, PostprocessOptions, check_options
from gim_core.files import PathLike
from gim_vae import GeometryVAE
from gimdiff.defaults import SAMPLE_FACES, SAMPLE_METRES, STARTER
from gimdiff.generation.categories import Categories
from gimdiff.generation.editing import (
    EditSource,
    GeneratedImage,
    KnownValues,
    attach_latents,
    edit_source,
    prepare_source,
)
from gimdiff.generation.options import (
    EditRequest,
    SamplingOptions,
    build_metadata,
    get_source_prompt,
    resolve_strength,
)
from gimdiff.generation.prompt_rewriting import PromptRewriter
from gimdiff.generation.prompts import check_request, generate_seed
from gimdiff.generation.streaming import WORKER_COUNT, map_in_background
from gimdiff.generation.style_image import open_style_image
from gimdiff.generation.threads import ThreadScaler, limit_threads

MODEL_FILES = ("vae/config.json", "vae/*.safetensors", "collab/config.json", "collab/*.safetensors")
OPTIONAL_FILES = ("base/*.json", "base/*.safetensors", "base/*.txt", "decoder/*", "collab/kinds.*")
DTYPES = (torch.float32, torch.bfloat16, torch.float16)
# An unreadable file, invalid JSON, a missing key, and invalid weights.
LOADING_ERRORS = (OSError, ValueError, KeyError, SafetensorError)
# A larger branch's operations are long enough to use every thread.
LARGE_PARAMETER_COUNT = 10**8


class MeshJob(NamedTuple):
    """The arguments of `GimDiffusionPipeline.to_mesh`."""

    image: GeometryImage
    metadata: Mapping[str, Any]
    clean: bool
    options: PostprocessOptions


def locate_model(source: PathLike | None, revision: str | None = None) -> Path:
    """The directory of the starter model, of a run, or of a hub id."""
    return collab_control.resolve_model_directory(
        source or STARTER, MODEL_FILES, OPTIONAL_FILES, revision=revision
    )


class GimDiffusionPipeline:
    """Denoises an albedo texture and a geometry image together, then meshes them."""

    def __init__(
        self,
        model: CollabModel,
        vae: GeometryVAE,
        name: str = "custom",
        categories: Categories | None = None,
    ) -> None:
        """`name` is the model's in the metadata of exported files."""
        if vae.config.latent_channels != model.config.channels:
            raise GimError(
                f"the VAE has {vae.config.latent_channels} latent channels and the diffusion "
                f"model {model.config.channels}; they are from different runs"
            )
        self.model, self.vae, self.name = model.eval(), vae.eval(), name
        self.categories = categories
        self.rewriter: PromptRewriter | None = None
        self._requested_dtype: torch.dtype | None = None

    @property
    def default_options(self) -> PostprocessOptions:
        """Only a tiled model generates an object's size; any other's samples are scaled."""
        size = None if self.vae.is_tiled else SAMPLE_METRES
        return {"faces": SAMPLE_FACES, "size": size, "ground": True}

    @property
    def can_keep_parts(self) -> bool:
        """Whether `edit` takes `keep`, which needs a tile for each part."""
        return self.vae.is_tiled

    @classmethod
    def from_pretrained(
        cls,
        source: PathLike | None = None,
        device: str | None = None,
        *,
        compile: bool = False,
        dtype: torch.dtype | None = None,
        revision: str | None = None,
    ) -> GimDiffusionPipeline:
        """Load the starter model, a directory that `gimdiff train` wrote, or a hub id.

        Args:
            device: By default CUDA, else MPS, else the CPU.
            compile: Compiles on the first call, in about a minute. It speeds up a large model.
            dtype: By default, a model on a latent base such as Stable Diffusion runs in its
                training precision where the device has it. One on a pixel base, such as the
                starter, runs in float32.
            revision: A branch, tag or commit, if `source` is a hub id.
        """
        if dtype is not None and dtype not in DTYPES:
            raise GimError(f"expected a dtype in {DTYPES}, got {dtype!r}")
        try:
            directory = locate_model(source, revision)
            has_tuned_decoder = (directory / "decoder").is_dir()
            with limit_threads():
                vae = GeometryVAE.from_pretrained(
                    directory / ("decoder" if has_tuned_decoder else "vae")
                )
                model = CollabModel.from_pretrained(directory / "collab")
            pipeline = cls(model, vae, _get_model_name(source), Categories.read(directory))
            pipeline.rewriter = PromptRewriter.read(directory)
        except (CollabError, GimError) as error:
            raise GimError(str(error)) from error
        except LOADING_ERRORS as error:
            cause = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
            raise GimError(f"{source or STARTER}: the model is damaged ({cause})") from error
        target_device = _resolve_device(device)
        if model.base.vae is not None:
            collab_control.speed_up(model, target_device, dtype=dtype)
        elif dtype is not None:
            model.to(dtype)
        if compile:
            model.enable_region_compilation()
        pipeline._requested_dtype = dtype
        model.enable_cuda_graphs()
        return pipeline.to(target_device)

    def to(self, device: str | torch.device) -> GimDiffusionPipeline:
        self.model.to(device)
        self.vae.to(device)
        return self

    def style(
        self,
        picture: PathLike | Image.Image,
        strength: float = 0.6,
        adapter: PathLike | None = None,
    ) -> StyleEmbeddings:
        """Encode an image as the `style` of later calls, with an IP-Adapter (paper 4.2).

        `adapter` is a .safetensors file, or a copy of the published repository.
        """
        picture = open_style_image(picture)
        with _as_gim_error():
            return IPAdapter.from_pretrained(self.model.base, adapter)(picture, strength)

    def __call__(
        self,
        prompt: str,
        seed: int | None = None,
        *,
        steps: int | None = None,
        guidance: float | None = None,
        negative_prompt: str | None = None,
        style: StyleEmbeddings | None = None,
        allow_unknown: bool = False,
        clean: bool = True,
        **options: Unpack[PostprocessOptions],
    ) -> Mesh:
        """Generate an asset: 2,000 triangles, Y up, and standing on the origin.

        One seed always gives one mesh on one machine; without a seed, each call differs. `steps`
        and `guidance` default to the model's own. `clean` and `options` are `gim_core.decode`'s,
        and `faces=None` keeps every triangle. See `denoise` for `allow_unknown`.
        """
        check_options(**options)
        seed = generate_seed() if seed is None else seed
        sampling = SamplingOptions(
            steps=steps,
            guidance=guidance,
            negative_prompt=negative_prompt,
            style=style,
            allow_unknown=allow_unknown,
        )
        image = self.geometry_image(prompt, seed, **sampling)
        return self.to_mesh(image, build_metadata(prompt, seed, sampling), clean, **options)

    def prepare_source(self, source: PathLike | Mesh) -> EditSource:
        """Read a mesh for any number of edits. One without matching latents is encoded.

        Raises:
            GimError: The model cannot represent the mesh.
        """
        with self._limit_threads():
            return prepare_source(self, source)

    def edit(
        self,
        source: PathLike | Mesh | EditSource,
        prompt: str | None = None,
        seed: int | None = None,
        *,
        keep_shape: bool = False,
        strength: float | None = None,
        steps: int | None = None,
        guidance: float | None = None,
        negative_prompt: str | None = None,
        style: StyleEmbeddings | None = None,
        allow_unknown: bool = False,
        clean: bool = True,
        **options: Unpack[PostprocessOptions],
    ) -> Mesh:
        """Generate again what is not kept, in the source's units and position.

        Args:
            prompt: Describes the whole result. By default, it is the source's.
            keep_shape: Keep every triangle, and change only colours and materials.
            strength: In (0, 1], how far the rest may depart from the source. The default is 1 if
                anything is kept, and otherwise 0.5.
            options: As for `__call__`, but `keep` names the parts that stay as they are. Kept
                triangles are decimated only if `faces` or `max_error` is given.
        """
        check_options(**options)
        keep = options.pop("keep", None)
        patterns = [keep] if isinstance(keep, str) else list(keep or ())
        strength = resolve_strength(strength, keep_shape or bool(patterns))
        if not isinstance(source, EditSource):
            source = self.prepare_source(source)
        request = EditRequest(
            get_source_prompt(source.mesh) if prompt is None else prompt,
            generate_seed() if seed is None else seed,
            keep_shape,
            patterns,
            strength,
        )
        sampling = SamplingOptions(
            steps=steps,
            guidance=guidance,
            negative_prompt=negative_prompt,
            style=style,
            allow_unknown=allow_unknown,
        )
        return edit_source(self, source, request, sampling, clean, **options)

    def geometry_image(
        self, prompt: str, seed: int | None = None, **sampling: Unpack[SamplingOptions]
    ) -> GeometryImage:
        """Generate the images from which `__call__` makes its mesh."""
        seed = generate_seed() if seed is None else seed
        return self.geometry_images([prompt], [seed], **sampling)[0]

    def geometry_images(
        self, prompts: Sequence[str], seeds: Sequence[int], **sampling: Unpack[SamplingOptions]
    ) -> list[GeometryImage]:
        """Denoise several together. Each is what its seed gives alone, but for rounding."""
        return list(self.to_images(*self.denoise(prompts, seeds, **sampling)))

    def denoise(
        self,
        prompts: Sequence[str],
        seeds: Sequence[int],
        *,
        steps: int | None = None,
        guidance: float | None = None,
        negative_prompt: str | None = None,
        style: StyleEmbeddings | None = None,
        allow_unknown: bool = False,
        known: KnownValues | None = None,
    ) -> tuple[Tensor, Tensor]:
        """(B, 3, A, A) albedo in [-1, 1], and the geometry's latents. `known` is for an edit.

        Raises:
            UnknownCategoryError: The model lists its categories, a prompt is far from all of
                them, and `allow_unknown` is false.

        Warns:
            UnknownCategoryWarning: In place of that error, for a model with a `rewriter`.
        """
        if isinstance(prompts, str) or not len(prompts) == len(seeds) > 0:
            raise GimError("expected a list of prompts, and a seed for each")
        for prompt, seed in zip(prompts, seeds, strict=True):
            check_request(prompt, seed)
        if not allow_unknown:
            self.check_prompts(prompts)
        if self.rewriter:
            with self._limit_threads():
                prompts = [self.rewriter.rewrite_prompt(x, self.model.base) for x in prompts]
        generators = [torch.Generator().manual_seed(seed) for seed in seeds]
        with _as_gim_error(), self._limit_threads() as scaler:
            # With the cell grid's 9 tokens, rounding would depend on the thread count.
            callback = scaler.update_thread_count if scaler and self.vae.is_tiled else None
            return collab_control.sample(
                self.model,
                prompts,
                generators,
                steps,
                guidance,
                negative_prompts=negative_prompt or "",
                style=style,
                callback_on_step_end=callback,
                **(known or KnownValues()),
            )

    def check_prompts(self, prompts: Sequence[str]) -> None:
        """Raise `UnknownCategoryError` for the first prompt that `denoise` would reject."""
        if self.categories and not self.rewriter:
            with self._limit_threads():
                for prompt in dict.fromkeys(prompts):
                    self.categories.check_prompt(prompt, self.model.base)

    @torch.no_grad()
    def to_images(self, albedo: Tensor | None, latents: Tensor) -> list[GeneratedImage]:
        precision = self.model.config.precision
        dtype = self._requested_dtype or select_half_dtype(latents.device, precision)
        casts = self.vae.config.design == "paper" and dtype != torch.float32
        autocast = torch.autocast(latents.device.type, dtype) if casts else nullcontext()
        with autocast, self._limit_threads():
            images = self.vae.decode_images(latents, albedo)
        return [attach_latents(*pair, self.vae) for pair in zip(images, latents, strict=True)]

    def to_mesh(
        self,
        image: GeometryImage,
        request: Mapping[str, Any],
        clean: bool = True,
        **options: Unpack[PostprocessOptions],
    ) -> Mesh:
        """Decode with a sample's defaults, and note the `request` that made the image."""
        mesh = gim_core.decode(image, clean=clean, **(self.default_options | options))
        packed_latents = image.packed_latents if isinstance(image, GeneratedImage) else None
        return self.add_metadata(mesh, {**request, LATENTS_KEY: packed_latents})

    def add_metadata(self, mesh: Mesh, request: Mapping[str, Any]) -> Mesh:
        """Record the model's name, and each entry of `request` that is not None."""
        recorded = {key: value for key, value in request.items() if value is not None}
        return replace(mesh, metadata={**recorded, "model": self.name, **mesh.metadata})

    def stream_meshes(
        self, jobs: Iterable[MeshJob], batch_size: int = 1
    ) -> Iterator[tuple[MeshJob, Mesh | GimError]]:
        """Yield each job with its mesh, or with the error that prevented one, in order.

        Meshing runs on other threads, so a lazy `jobs` denoises its next `batch_size` images
        meanwhile. Memory does not grow with the number of jobs.
        """

        def run_job(job: MeshJob) -> Mesh | GimError:
            try:
                return self.to_mesh(job.image, job.metadata, job.clean, **job.options)
            except GimError as error:
                return error

        return map_in_background(run_job, jobs, max(batch_size, WORKER_COUNT))

    @property
    def is_small_cpu_model(self) -> bool:
        """Whether it is a small transformer. Convolutions' rounding depends on the threads."""
        model = self.model
        return (
            model.device.type == "cpu"
            and not model.base.adapter.is_convolutional
            and model.base.vae is None
            and model.branch.num_parameters() <= LARGE_PARAMETER_COUNT
        )

    def _limit_threads(self) -> AbstractContextManager[ThreadScaler | None]:
        return limit_threads() if self.is_small_cpu_model else nullcontext()


def _get_model_name(source: PathLike | None) -> str:
    """Exported files get shared, so they hold a directory's name and not its path."""
    if not source:
        return "starter"
    return Path(source).resolve().name if Path(source).is_dir() else str(source)


def _resolve_device(name: str | None) -> torch.device:
    try:
        return torch.empty(0, device=name or collab_control.select_device()).device
    except (RuntimeError, AssertionError) as error:
        raise GimError(f"cannot use the device {name!r}; expected cpu, cuda or mps") from error


@contextmanager
def _as_gim_error() -> Iterator[None]:
    try:
        yield
    except CollabError as error:
        raise GimError(str(error)) from error
