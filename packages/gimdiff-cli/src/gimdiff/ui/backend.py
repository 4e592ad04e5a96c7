"""The model, shared by all tabs."""

import glob
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from gim_core import GimError, Mesh
from gimdiff.defaults import SAMPLE_FACES, STARTER
from gimdiff.generation.options import get_source_prompt
from gimdiff.generation.prompts import check_request, generate_seed
from gimdiff.output_paths import build_file_stem
from gimdiff.ui.drafts import Draft, Settings, finish_draft
from gimdiff.ui.messages import record_notes

if TYPE_CHECKING:
    from gimdiff.generation.editing import EditSource
    from gimdiff.generation.pipeline import GimDiffusionPipeline


@dataclass(frozen=True, kw_only=True)
class GenerateRequest:
    prompt: str
    seed: int | None = None
    allow_unknown: bool = False


@dataclass(frozen=True, kw_only=True)
class EditRequest(GenerateRequest):
    """`settings` are the source's, and `kept` holds indices of its parts."""

    source_id: str
    settings: Settings
    kept: tuple[int, ...] = ()
    keep_shape: bool = False
    strength: float | None = None


class Backend:
    """Runs one request at a time. The model loads on first use, so uploads work without it."""

    def __init__(self, model: str | None) -> None:
        self.model = model
        # Until a hub id is downloaded, no such directory exists.
        self.model_directory = Path(model or STARTER)
        self.is_loading = False
        self.pipeline: GimDiffusionPipeline | None = None
        self._last_source: tuple[Mesh, EditSource] | None = None
        self._lock = threading.Lock()

    def generate_draft(self, request: GenerateRequest) -> tuple[Draft, list[str]]:
        prompt, seed = request.prompt, _resolve_seed(request.prompt, request.seed)
        with self._lock, record_notes() as notes:
            pipeline = self._load_pipeline()
            mesh = pipeline(
                prompt, seed, allow_unknown=request.allow_unknown, faces=None, ground=False
            )
            caption_notes = _describe_rewriting(pipeline, prompt)
        stem = f"{build_file_stem(prompt)}-{seed}"
        draft = Draft(mesh=mesh, stem=stem, default_faces=SAMPLE_FACES, is_grounded=True)
        return draft, notes or caption_notes

    def edit_draft(self, source: Draft, request: EditRequest) -> tuple[Draft, list[str]]:
        """Edit the source as it is displayed, so that kept triangles are those of its download."""
        source_mesh, _ = finish_draft(source, request.settings)
        prompt = request.prompt.strip() or get_source_prompt(source_mesh)
        seed = _resolve_seed(prompt, request.seed)
        kept_names = source.get_part_names(request.kept)
        if missing := sorted(set(kept_names) - set(source_mesh.parts.names)):
            raise GimError(f"cannot keep {missing[0]!r}, which is dropped or below the budget")
        is_variation = not (kept_names or request.keep_shape)
        with self._lock, record_notes() as notes:
            pipeline = self._load_pipeline()
            if self._last_source is None or self._last_source[0] is not source_mesh:
                self._last_source = source_mesh, pipeline.prepare_source(source_mesh)
            # Without `faces`, only new parts are decimated. A variation's draft is not.
            faces = None if is_variation else request.settings.faces
            mesh = pipeline.edit(
                self._last_source[1],
                prompt,
                seed,
                keep_shape=request.keep_shape,
                keep=[glob.escape(name) for name in kept_names],
                strength=request.strength,
                allow_unknown=request.allow_unknown,
                **({"faces": faces} if faces or is_variation else {}),  # type: ignore[arg-type]
            )
        draft = Draft(
            mesh=mesh,
            stem=f"{build_file_stem(prompt)}-{seed}",
            default_faces=SAMPLE_FACES if is_variation else None,
            is_grounded=is_variation and source.is_grounded,
        )
        return draft, notes

    def _load_pipeline(self) -> GimDiffusionPipeline:
        """A failure is not cached, so the next request retries the download."""
        if self.pipeline is None:
            self.is_loading = True
            try:
                from gimdiff.generation.pipeline import GimDiffusionPipeline, locate_model

                pipeline = GimDiffusionPipeline.from_pretrained(self.model)
                self.model_directory, self.pipeline = locate_model(self.model), pipeline
            except GimError as error:
                raise GimError(f"the model could not be loaded: {error}") from error
            finally:
                self.is_loading = False
        return self.pipeline


def _resolve_seed(prompt: str, seed: int | None) -> int:
    """Also checks the request, before the model is loaded for it."""
    seed = generate_seed() if seed is None else seed
    check_request(prompt, seed)
    return seed


def _describe_rewriting(pipeline: GimDiffusionPipeline, prompt: str) -> list[str]:
    if pipeline.rewriter is None:
        return []
    caption = pipeline.rewriter.rewrite_prompt(prompt, pipeline.model.base)
    return [] if prompt.casefold().endswith(caption) else [f"the model read this as {caption!r}"]
