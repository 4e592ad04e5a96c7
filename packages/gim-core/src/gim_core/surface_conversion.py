"""Convert a `Surface` to a `Mesh` with the same triangles."""

from dataclasses import replace

import numpy as np

from gim_core.arrays.grouping import compute_group_starts, label_rows
from gim_core.geometry.chart_adjacency import as_int32, find_chart_adjacency, label_charts
from gim_core.geometry.material_maps import is_constant
from gim_core.geometry.parts import Parts
from gim_core.geometry.surface import Material, Slot, Surface, TextureMap
from gim_core.geometry.topology import label_points
from gim_core.mesh import Mesh
from gim_core.texture.material_conversion import convert_pbr_properties, join_orm_factors
from gim_core.texture.repacking import merge_meshes
from gim_core.texture.srgb import convert_linear_to_srgb, convert_srgb_to_linear
from gim_core.texture.texel_usage import UV_TOLERANCE

MAX_UV = 1e6


def import_surface(surface: Surface, parts: Parts | None = None) -> tuple[Mesh, list[str]]:
    """Return the mesh, and what it cannot represent.

    With one material, the UVs and the texture's size are unchanged. The textures of several are
    packed into an atlas. Either way, a material's factor is multiplied into its texture.
    """
    surface = _adopt_map_uvs(surface)
    keys = [_build_material_key(material) for material in surface.materials]
    materials = dict(zip(keys, surface.materials, strict=True))
    indices = {key: index for index, key in enumerate(materials)}
    face_material = np.array([indices[key] for key in keys])[surface.face_material]

    welded = _weld_vertices(surface, face_material, parts)
    order = np.argsort(face_material, kind="stable")
    groups = np.split(
        order, compute_group_starts(np.bincount(face_material, minlength=len(indices)))[1:-1]
    )
    meshes, unaligned = dict[tuple, Mesh](), list[Slot]()
    for (key, material), faces in zip(materials.items(), groups, strict=True):
        if len(faces):
            vertices, corners = np.unique(welded.faces[faces], return_inverse=True)
            subset = _apply_material(
                welded.take_vertices(vertices, corners.reshape(-1, 3)), material
            )
            aligned = _find_aligned_textures(surface, material, faces)
            unaligned += [slot for slot in material.pbr.textures if slot not in aligned]
            meshes[key] = replace(subset, maps=convert_pbr_properties(material.pbr, aligned))
    mesh, losses = merge_meshes(list(_share_orm_maps(meshes).values()))
    if len(meshes) > 1 and mesh.albedo_srgb is not next(iter(meshes.values())).albedo_srgb:
        losses.append(f"{len(meshes)} separate materials (merged into one atlas)")
    losses += [f"{slot} maps with their own UVs" for slot in dict.fromkeys(unaligned)]
    return replace(mesh, faces=mesh.faces[np.argsort(order)], grouping=parts), losses


def _build_material_key(material: Material) -> tuple:
    """Equal for materials that sample alike. Comparing `Material`s would compare their pixels.

    The last entry holds the roughness and metalness factors.
    """
    texture, pbr = material.texture_srgb, material.pbr
    has_alpha = material.factor_linear[3] < 1 or (texture is not None and texture.mode == "RGBA")
    alpha = (material.alpha_mode, material.alpha_cutoff if has_alpha else None)
    base = id(texture), material.factor_linear, material.wrap, material.nearest, alpha
    maps = tuple((slot, x.sampling_key, x.channel) for slot, x in pbr.textures.items())
    scales = pbr.emission_linear, pbr.normal_scale, pbr.occlusion_strength
    return base, maps, scales, (pbr.roughness, pbr.metalness)


def _adopt_map_uvs(surface: Surface) -> Surface:
    """Give each material without a base-colour texture the UVs and the sampler of its first map."""
    uv, materials = surface.uv.copy(), list(surface.materials)
    for index, material in enumerate(materials):
        if material.pbr.textures and material.texture_srgb is None:
            texture = next(iter(material.pbr.textures.values()))
            vertices = surface.faces[surface.face_material == index].ravel()
            uv[vertices] = texture.transform_uv(surface.attributes[texture.uv_name][vertices])
            materials[index] = replace(material, wrap=texture.wrap, nearest=texture.nearest)
    return replace(surface, uv=uv, materials=tuple(materials))


def _find_aligned_textures(
    surface: Surface, material: Material, faces: np.ndarray
) -> dict[Slot, TextureMap]:
    """The maps whose UVs on (N,) `faces` are the base colour's."""
    vertices = surface.faces[faces].ravel()
    return {
        slot: texture
        for slot, texture in material.pbr.textures.items()
        if np.allclose(
            texture.transform_uv(surface.attributes[texture.uv_name][vertices]),
            surface.uv[vertices],
            atol=UV_TOLERANCE,
            equal_nan=True,
        )
    }


def _share_orm_maps(meshes: dict[tuple, Mesh]) -> dict[tuple, Mesh]:
    """Put materials that differ only in roughness and metalness back on their one texture."""
    families: dict[tuple, list[tuple]] = {}
    for key, mesh in meshes.items():
        if mesh.texture_size != (1, 1) and is_constant(mesh.maps.get_image("orm")):
            families.setdefault(key[:-1], []).append(key)
    shared = dict(meshes)
    for keys in families.values():
        if len(keys) > 1 and (maps := join_orm_factors([meshes[key] for key in keys])):
            shared |= {key: replace(meshes[key], maps=maps) for key in keys}
    return shared


def _weld_vertices(surface: Surface, face_material: np.ndarray, parts: Parts | None) -> Mesh:
    """Merge the vertices that a file repeats for their normals. The mesh has no texture yet."""
    uv = np.nan_to_num(surface.uv).clip(-MAX_UV, MAX_UV)
    attributes = [surface.vertices, uv]
    if surface.colours_linear is not None:
        attributes.append(surface.colours_linear)
    # Closed components that merely touch stay apart.
    chart = label_charts(len(uv), surface.faces)
    boundary = find_chart_adjacency(surface.vertices, surface.faces).ends[0]
    attributes.append(np.where(np.isin(chart, chart[boundary]), -1, chart)[:, None])
    point = label_points(np.hstack(attributes, dtype=np.float64))[0]

    group = label_rows(np.c_[face_material, parts.of_face if parts else face_material])[0]
    corners = surface.faces.ravel()
    vertex, first = label_rows((group.repeat(3) << 32 | point[corners])[:, None])
    mesh = Mesh(
        surface.vertices,
        as_int32(surface.faces),
        uv.astype(np.float32),
        np.full((1, 1, 4), 255, np.uint8),
        colours_linear=surface.colours_linear,
    )
    return mesh.take_vertices(corners[first], vertex.reshape(-1, 3))


def _apply_material(mesh: Mesh, material: Material) -> Mesh:
    levels, factor = np.arange(256) / 255, np.array(material.factor_linear)
    alpha = {
        "opaque": np.ones(256),
        "mask": levels * factor[3] >= material.alpha_cutoff,
        "blend": levels * factor[3],
    }[material.alpha_mode]
    lookup = np.vstack(
        [convert_linear_to_srgb(convert_srgb_to_linear(levels) * factor[:3, None]), alpha]
    )
    lookup = np.rint(255 * lookup).astype(np.uint8)

    texture, colours = material.texture_srgb, mesh.colours_linear
    albedo = np.array(texture.convert("RGBA") if texture else mesh.albedo_srgb)
    for channel in np.flatnonzero((lookup != np.arange(256)).any(axis=1)):
        albedo[..., channel] = lookup[channel][albedo[..., channel]]
    if colours is not None and material.alpha_mode != "blend":
        cutoff = material.alpha_cutoff if material.alpha_mode == "mask" else 0
        colours = np.c_[colours[:, :3], colours[:, 3] >= cutoff].astype(np.float32)
    mesh = replace(mesh, albedo_srgb=albedo, colours_linear=colours)
    is_textured = texture or material.pbr.textures
    return replace(mesh, wrap=material.wrap, nearest=material.nearest) if is_textured else mesh
