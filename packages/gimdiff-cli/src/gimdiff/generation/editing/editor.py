"""The stages of an edit, in order."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Unpack

import numpy as np

import gim_core
from gim_core import GimError, Mesh
from gim_core.editing import LATENTS_KEY, PostprocessOptions
from gim_core.geometry import compute_face_areas
from gimdiff.defaults import SAMPLE_FACES
from gimdiff.generation.editing import assembly
from gimdiff.generation.editing.contacts import count_part_groups
from gimdiff.generation.editing.inpainting import build_known_values
from gimdiff.generation.editing.record import GeneratedImage
from gimdiff.generation.editing.source import EditSource
from gimdiff.generation.options import EditRequest, SamplingOptions, build_metadata
from gimdiff.generation.prompts import MAX_SEED

if TYPE_CHECKING:
    from gimdiff.generation.pipeline import GimDiffusionPipeline

# However many faces are kept, new parts get this fraction of their share of the budget.
MIN_BUDGET_FRACTION = 0.5
MIN_PART_FACES = 12
# The sampler starts at one of its steps, so fewer would leave few distinct strengths.
MIN_VARIATION_STEPS = 30
# While new parts float, other seeds are tried. They are far from those that --count uses.
MAX_ATTEMPTS, SEED_STRIDE = 4, 2**30 + 3


def edit_source(
    pipeline: GimDiffusionPipeline,
    source: EditSource,
    request: EditRequest,
    sampling: SamplingOptions,
    clean: bool,
    **options: Unpack[PostprocessOptions],
) -> Mesh:
    """See `GimDiffusionPipeline.edit`."""
    is_kept = _select_faces(pipeline, source.mesh, request.keep)
    kept_tiles = _select_tiles(source, is_kept)
    known = build_known_values(pipeline, source, kept_tiles, request.keep_shape, request.strength)
    effective = sampling.copy()
    if request.keep_shape:  # With the shape given, a prompt may name only colours.
        effective["allow_unknown"] = True
    if request.strength < 1 and sampling.get("steps") is None:
        effective["steps"] = max(pipeline.model.config.steps, MIN_VARIATION_STEPS)

    def generate_image(seed: int) -> GeneratedImage:
        return pipeline.to_images(
            *pipeline.denoise([request.prompt], [seed], known=known, **effective)
        )[0]

    if request.keep_shape:
        image = generate_image(request.seed)
        mesh = assembly.recolour_source(source, image, is_kept)
    elif request.keep:
        seeds = ((request.seed + n * SEED_STRIDE) % (MAX_SEED + 1) for n in range(MAX_ATTEMPTS))
        image, new_parts = _select_connected(
            source, map(generate_image, seeds), is_kept, kept_tiles
        )
        budget = None if options.get("max_error") else options.get("faces", SAMPLE_FACES)
        if budget:
            budget = _compute_remaining_budget(budget, is_kept.sum(), kept_tiles, new_parts)
        mesh = assembly.add_kept_parts(source, gim_core.finish(new_parts, faces=budget), is_kept)
    else:
        image = generate_image(request.seed)
        mesh = assembly.decode_variation(source, image, clean)
        options = PostprocessOptions(faces=SAMPLE_FACES) | options

    metadata = build_metadata(request.prompt, request.seed, sampling)
    metadata["edit"] = {
        "keep_shape": request.keep_shape,
        "keep": list(request.keep),
        "strength": request.strength,
    }
    # The triangles of an encoded source are not those that the latents decode to.
    if source.mesh is source.atlas_mesh or not (request.keep_shape or request.keep):
        metadata[LATENTS_KEY] = image.packed_latents
    return pipeline.add_metadata(gim_core.finish(replace(mesh, metadata={}), **options), metadata)


def _select_faces(
    pipeline: GimDiffusionPipeline, mesh: Mesh, patterns: Sequence[str]
) -> np.ndarray:
    """(F,) whether each face is in a part that one of `patterns` matches."""
    if not patterns:
        return np.zeros(len(mesh.faces), bool)
    if not pipeline.can_keep_parts:
        raise GimError(
            "this model has no tile for each part, so it can keep the whole shape but not a part"
        )
    is_kept = np.isin(mesh.parts.names, gim_core.finish(mesh, keep=patterns).parts.names)
    if is_kept.all():
        raise GimError(f"all {len(is_kept)} parts are kept, so nothing is left to change")
    return is_kept[mesh.parts.of_face]


def _select_tiles(source: EditSource, is_kept: np.ndarray) -> np.ndarray:
    """The indices of the tiles that have most of their area under the (F,) mask `is_kept`."""
    if not is_kept.any():
        return np.empty(0, np.int64)
    areas = compute_face_areas(source.mesh.vertices, source.mesh.faces)
    balance = np.bincount(source.find_face_tiles(), np.where(is_kept, areas, -areas))
    if not (balance > 0).any():
        raise GimError("this model merges the kept parts into larger ones; keep those as well")
    return np.flatnonzero(balance > 0)


def _select_connected(
    source: EditSource,
    images: Iterable[GeneratedImage],
    is_kept: np.ndarray,
    kept_tiles: np.ndarray,
) -> tuple[GeneratedImage, Mesh]:
    """The first image, with its new parts, that holds together as the source does; or the best."""
    expected_count, candidates = count_part_groups(source.mesh), []
    for image in images:
        if len(image.tiles or ()) > len(kept_tiles):
            new_parts = assembly.decode_new_parts(source, image, kept_tiles)
            count = count_part_groups(assembly.add_kept_parts(source, new_parts, is_kept))
            candidates.append((count, image, new_parts))
            if count <= expected_count:
                break
    if not candidates:
        raise GimError("the model added nothing to the kept parts; try another seed or prompt")
    return min(candidates, key=lambda candidate: candidate[0])[1:]


def _compute_remaining_budget(
    budget: int, kept_face_count: int, kept_tiles: np.ndarray, new_parts: Mesh
) -> int:
    part_count = len(new_parts.parts.names)
    share = budget * part_count / (part_count + len(kept_tiles))
    return int(
        max(budget - kept_face_count, MIN_BUDGET_FRACTION * share, MIN_PART_FACES * part_count)
    )
