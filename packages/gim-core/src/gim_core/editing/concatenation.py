"""Parts of several meshes in one, on one atlas (paper 4.1)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gim_core.arrays.grouping import compute_group_starts
from gim_core.diagnostics import emit_warning
from gim_core.errors import DataLossWarning, GimError, format_losses
from gim_core.geometry.node_names import SOURCES_KEY
from gim_core.geometry.parts import Parts
from gim_core.mesh import Mesh
from gim_core.texture.repacking import merge_meshes
from gim_core.texture.texel_usage import erase_unused_texels

# A sample's latents, which describe its own atlas and no other.
LATENTS_KEY = "latents"


def combine(meshes: Mapping[str, Mesh]) -> Mesh:
    """Gather meshes where they stand. Part `part-1` of mesh `chair` becomes `chair_part-1`.

    Warns:
        DataLossWarning: The textures do not fit in one atlas, so the largest were downsampled.
    """
    mesh, losses = combine_meshes(meshes)
    if losses:
        emit_warning(format_losses("combine", losses), DataLossWarning, stacklevel=2)
    return mesh


def combine_meshes(meshes: Mapping[str, Mesh]) -> tuple[Mesh, list[str]]:
    """As `combine`, but return what was lost instead of warning."""
    if not meshes:
        raise GimError("expected at least one mesh to combine, got none")
    sources = list(meshes.values())
    has_atlas = any(SOURCES_KEY in source.metadata for source in sources)
    merged, losses = merge_meshes(sources, split_regions=has_atlas)
    starts = compute_group_starts(np.array([len(source.parts.names) for source in sources]))
    parts = Parts(
        tuple(f"{name}_{part}" for name, source in meshes.items() for part in source.parts.names),
        np.concatenate([source.parts.of_face + starts[i] for i, source in enumerate(sources)]),
    )
    entries = {
        name: {key: value for key, value in source.metadata.items() if key != LATENTS_KEY}
        for name, source in meshes.items()
    }
    metadata = {SOURCES_KEY: entries}
    return replace(merged, grouping=parts, metadata=metadata), losses


def select_faces(mesh: Mesh, is_kept: np.ndarray) -> Mesh:
    """Keep the faces under an (F,) mask, and none of the others' texels or sources' metadata."""
    if is_kept.all():
        return mesh
    selected = erase_unused_texels(mesh.take(is_kept))
    if SOURCES_KEY not in mesh.metadata:
        return selected
    metadata = _prune_sources(mesh.metadata, mesh.parts.names, selected.parts.names)
    repacked, losses = merge_meshes([selected], split_regions=True, force_atlas=True)
    if not losses and repacked.albedo_srgb.size < selected.albedo_srgb.size:
        selected = replace(repacked, grouping=selected.parts)
    return replace(selected, metadata=metadata)


def _prune_sources(
    metadata: Mapping[str, Any], old_names: Sequence[str], new_names: Sequence[str]
) -> Mapping[str, Any]:
    """Remove each source without a part in `new_names`, recursively.

    A source whose parts were renamed cannot be shown to remain, so it is removed too.
    """
    sources = metadata.get(SOURCES_KEY)
    if not isinstance(sources, Mapping):
        return metadata
    old, new = (_group_by_source(sources, names) for names in (old_names, new_names))
    remaining = {name: entry for name, entry in sources.items() if name in new}
    for name, entry in remaining.items():
        if old[name] != new[name] and isinstance(entry, Mapping):
            remaining[name] = _prune_sources(entry, old[name], new[name])
    return {**metadata, SOURCES_KEY: remaining}


def _group_by_source(sources: Mapping[str, Any], names: Sequence[str]) -> dict[str, list[str]]:
    """Each source's part names, without its prefix. "a_b_leg" is from "a_b" rather than "a"."""
    groups: dict[str, list[str]] = {}
    for name in names:
        prefix = name.rpartition("_")[0]
        while prefix and prefix not in sources:
            prefix = prefix.rpartition("_")[0]
        groups.setdefault(prefix, []).append(name[len(prefix) + 1 :])
    return groups
