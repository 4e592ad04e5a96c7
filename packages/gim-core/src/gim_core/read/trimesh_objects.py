"""trimesh objects that the caller already holds."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from gim_core.errors import GimError
from gim_core.geometry.surface import FIRST_UV_SET, Material, PbrProperties, Slot, TextureMap
from gim_core.read.emission import select_emission
from gim_core.read.pbr import ReadOptions, build_pbr_properties
from gim_core.read.submesh import (
    Submesh,
    as_factor,
    as_rgba,
    build_vertex_colour_material,
    check_indices,
    convert_srgb_to_linear_rgba,
    flip_v,
    instantiate_submesh,
    split_by_label,
    take_vertices,
)
from gim_core.read.textures import Textures

if TYPE_CHECKING:
    import trimesh
    from trimesh.visual import TextureVisuals
    from trimesh.visual.material import PBRMaterial, SimpleMaterial


def read_object(source: object, options: ReadOptions) -> Iterator[Submesh]:
    import trimesh  # Slow to import, and files do not need it.

    textures = Textures()
    if isinstance(source, trimesh.Trimesh):
        yield from _read_submeshes(source, textures, options)
        return
    if not isinstance(source, trimesh.Scene):
        raise GimError("expected a path, a trimesh.Trimesh or a trimesh.Scene")
    matrices = defaultdict(list)
    for node in source.graph.nodes_geometry:
        matrix, name = source.graph[node]
        matrices[name].append(matrix)
    for name, placements in matrices.items():
        if isinstance(source.geometry.get(name), trimesh.Trimesh):
            for submesh in _read_submeshes(source.geometry[name], textures, options):
                yield instantiate_submesh(submesh, np.array(placements))


def _read_submeshes(
    mesh: trimesh.Trimesh, textures: Textures, options: ReadOptions
) -> Iterator[Submesh]:
    vertices, faces, visual = np.asarray(mesh.vertices), np.asarray(mesh.faces), mesh.visual
    if not faces.size:
        return
    check_indices(faces, len(vertices), "vertices")
    submesh = Submesh(vertices, faces, None, None, Material())
    if visual.kind == "texture":
        yield from _read_textured_submeshes(submesh, visual, textures, options)
        return
    colours = None
    if visual.kind == "vertex":
        colours = convert_srgb_to_linear_rgba(visual.vertex_colors / 255)
    elif visual.kind == "face":
        submesh = take_vertices(submesh, faces.ravel(), np.arange(faces.size).reshape(-1, 3))
        colours = convert_srgb_to_linear_rgba(visual.face_colors / 255).repeat(3, axis=0)
    yield replace(submesh, colours_linear=colours, material=build_vertex_colour_material(colours))


def _read_textured_submeshes(
    submesh: Submesh, visual: TextureVisuals, textures: Textures, options: ReadOptions
) -> Iterator[Submesh]:
    if visual.uv is not None and len(visual.uv):
        if len(visual.uv) != len(submesh.vertices):
            raise GimError(f"expected {len(submesh.vertices):,} UVs, got {len(visual.uv):,}")
        submesh = replace(submesh, uv=flip_v(np.asarray(visual.uv)[:, :2]))
    colours = visual.vertex_attributes.get("color")  # Where trimesh keeps glTF's linear COLOR_0.
    if colours is not None:
        colours = np.asarray(colours)
        peak = 1 if colours.dtype.kind == "f" else np.iinfo(colours.dtype).max
        submesh = replace(submesh, colours_linear=as_rgba(colours / peak))
    materials = getattr(visual.material, "materials", [visual.material])
    numbers = np.zeros(len(submesh.faces), int)
    if len(materials) > 1:
        numbers[:] = visual.face_materials
    check_indices(numbers, len(materials), "materials")
    for number, group in split_by_label(submesh, numbers):
        material = _convert_material(materials[number], textures)
        if emission := _read_emission(materials[number], material, textures, colours is not None):
            group, material = replace(group, colours_linear=None), emission
        if options.maps and hasattr(materials[number], "baseColorFactor"):
            material = replace(material, pbr=_read_pbr(materials[number], textures))
        if material.pbr.textures and group.uv is not None:
            group = replace(group, attributes={FIRST_UV_SET: group.uv})
        yield replace(group, material=material)


def _read_pbr(source: PBRMaterial, textures: Textures) -> PbrProperties:
    """An unset factor is 1 only with its texture: trimesh users rarely mean glTF's bare metal."""
    packed, emission = source.metallicRoughnessTexture, source.emissiveTexture
    images: dict[Slot, Image.Image | None] = {
        "normal": source.normalTexture,
        "occlusion": source.occlusionTexture,
        "roughness": packed,
        "metalness": packed,
        "emission": emission,
    }
    maps = {
        slot: TextureMap(image=converted)
        for slot, image in images.items()
        if image is not None and (converted := textures.load_image(image))
    }
    default = PbrProperties() if packed is None else PbrProperties(roughness=1, metalness=1)
    factor = source.emissiveFactor
    return build_pbr_properties(
        maps,
        roughness=default.roughness if source.roughnessFactor is None else source.roughnessFactor,
        metalness=default.metalness if source.metallicFactor is None else source.metallicFactor,
        emission_linear=np.full(3, float(emission is not None)) if factor is None else factor,
    )


def _read_emission(
    source: PBRMaterial | SimpleMaterial,
    base: Material,
    textures: Textures,
    has_vertex_colours: bool,
) -> Material | None:
    factor, image = (
        getattr(source, "emissiveFactor", None),
        getattr(source, "emissiveTexture", None),
    )
    return select_emission(
        base,
        np.full(3, float(image is not None)) if factor is None else np.asarray(factor, float),
        lambda: Material(texture_srgb=None if image is None else textures.load_image(image)),
        has_vertex_colours,
    )


def _convert_material(source: PBRMaterial | SimpleMaterial, textures: Textures) -> Material:
    if hasattr(source, "baseColorFactor"):
        factor, image = source.baseColorFactor, source.baseColorTexture
        return Material(
            factor_linear=as_factor(np.ones(4) if factor is None else factor / 255),
            texture_srgb=None if image is None else textures.load_image(image),
            alpha_mode=(source.alphaMode or "opaque").lower(),  # type: ignore[arg-type]
            alpha_cutoff=0.5 if source.alphaCutoff is None else source.alphaCutoff,
        )
    # A SimpleMaterial is an MTL entry: its image gives the colour, and its default grey does not.
    if isinstance(source.image, Image.Image):
        return Material(texture_srgb=textures.load_image(source.image))
    colour = convert_srgb_to_linear_rgba(source.diffuse[None] / 255)
    return replace(build_vertex_colour_material(colour), factor_linear=as_factor(colour[0]))
