"""A glTF material, with its textures and their UVs."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
from PIL import Image

from gim_core.errors import GimError
from gim_core.geometry.surface import Material, Slot, TextureMap, Wrap
from gim_core.read.emission import select_emission
from gim_core.read.gltf.document import Document, Json, decode_data_uri, decode_uri, get_extension
from gim_core.read.gltf.pbr import get_emission, read_pbr
from gim_core.read.pbr import ReadOptions
from gim_core.read.submesh import as_factor
from gim_core.read.textures import Textures
from gim_core.read.udim import Tile, has_tile_token

_WRAPS: dict[int, Wrap] = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
_ALPHA_MODES: dict[str, Literal["opaque", "mask", "blend"]] = {
    "OPAQUE": "opaque",
    "MASK": "mask",
    "BLEND": "blend",
}
_NEAREST = 9728


@dataclass(frozen=True)
class MaterialBinding:
    """A material and its UVs.

    Attributes:
        uv_transform: The (2, 3) affine map that is applied to `uv_attribute`.
        is_emissive: Whether the colour is the emission, which vertex colours do not multiply.
        is_tiled: Whether each UDIM tile has a material of its own.
    """

    material: Material
    uv_attribute: str
    uv_transform: np.ndarray
    is_emissive: bool
    is_tiled: bool


def read_material(
    document: Document,
    textures: Textures,
    options: ReadOptions,
    index: int | None,
    has_vertex_colours: bool = False,
    tile: Tile | None = None,
) -> MaterialBinding:
    source = {} if index is None else document.get_item("materials", index)
    if glossy := get_extension(source, "KHR_materials_pbrSpecularGlossiness"):
        factor, slot = glossy.get("diffuseFactor"), glossy.get("diffuseTexture", {})
    else:
        metallic = source.get("pbrMetallicRoughness", {})
        factor, slot = metallic.get("baseColorFactor"), metallic.get("baseColorTexture", {})
    material = replace(
        _read_slot(document, textures, slot, tile),
        factor_linear=as_factor(factor or (1, 1, 1, 1)),
        alpha_mode=_ALPHA_MODES[source.get("alphaMode", "OPAQUE")],
        alpha_cutoff=float(source.get("alphaCutoff", 0.5)),
    )
    emissive_slot = source.get("emissiveTexture", {})
    emission = select_emission(
        material,
        get_emission(source),
        lambda: _read_slot(document, textures, emissive_slot, tile),
        has_vertex_colours,
    )
    if emission and (emission.texture_srgb or not emissive_slot):
        material, slot = emission, emissive_slot
    is_emissive, is_tiled = material is emission, _is_tiled(document, slot)
    if options.maps and index is not None:
        material = replace(
            material, pbr=read_pbr(source, partial(_read_map, document, textures, tile))
        )
    return MaterialBinding(
        replace(material, wrap=("clamp", "clamp")) if is_tiled else material,
        *_get_uv_mapping(slot),
        is_emissive,
        is_tiled,
    )


def _read_map(
    document: Document, textures: Textures, tile: Tile | None, reference: Json, slot: Slot
) -> TextureMap | None:
    if not reference:
        return None
    image = textures.load_map(
        lambda loader: _read_image(document, loader, reference, tile), is_colour=slot == "emission"
    )
    if image is None:
        return None
    uv_name, transform = _get_uv_mapping(reference)
    wrap, nearest = _get_sampler(document, reference)
    return TextureMap(
        image=image, uv_name=uv_name, uv_transform=transform, wrap=wrap, nearest=nearest
    )


def _is_tiled(document: Document, slot: Json) -> bool:
    uri = _get_image(document, slot)[1].get("uri", "data:") if slot else "data:"
    return not uri.startswith("data:") and has_tile_token(decode_uri(uri))


def _get_uv_mapping(slot: Json) -> tuple[str, np.ndarray]:
    """The name of a texture reference's UV set, and its (2, 3) transform."""
    transform = get_extension(slot, "KHR_texture_transform")
    uv_set = transform.get("texCoord", slot.get("texCoord", 0))
    return f"TEXCOORD_{uv_set}", _build_uv_transform(transform)


def _read_slot(document: Document, textures: Textures, slot: Json, tile: Tile | None) -> Material:
    """A white material with the texture and the sampler of `slot`, which may be empty."""
    if not slot:
        return Material()
    wrap, nearest = _get_sampler(document, slot)
    return Material(
        texture_srgb=_read_image(document, textures, slot, tile), wrap=wrap, nearest=nearest
    )


def _get_sampler(document: Document, slot: Json) -> tuple[tuple[Wrap, Wrap], bool]:
    """The wrap modes, and whether magnification is by the nearest texel."""
    texture = document.get_item("textures", slot["index"])
    sampler = document.get_item("samplers", texture["sampler"]) if "sampler" in texture else {}
    wrap = _WRAPS[sampler.get("wrapS", 10497)], _WRAPS[sampler.get("wrapT", 10497)]
    return wrap, sampler.get("magFilter") == _NEAREST


def _build_uv_transform(transform: Json) -> np.ndarray:
    """Scale, then rotate, then offset. The rotation is counter-clockwise with v pointing down."""
    cos, sin = np.cos(transform.get("rotation", 0)), np.sin(transform.get("rotation", 0))
    linear = np.array([[cos, sin], [-sin, cos]]) * transform.get("scale", (1, 1))
    return np.column_stack([linear, transform.get("offset", (0, 0))])


def _get_image(document: Document, slot: Json) -> tuple[int, Json]:
    texture = document.get_item("textures", slot["index"])
    objects = (
        texture,
        get_extension(texture, "EXT_texture_webp"),
        get_extension(texture, "EXT_texture_avif"),
    )
    index = next(
        (gltf_object["source"] for gltf_object in objects if "source" in gltf_object), None
    )
    if index is None:
        needs = ", ".join(texture.get("extensions", ())) or "an image that the file lacks"
        raise GimError(f"a texture needs {needs}; export it with PNG or JPEG textures")
    return index, document.get_item("images", index)


def _read_image(
    document: Document, textures: Textures, slot: Json, tile: Tile | None
) -> Image.Image | None:
    index, image = _get_image(document, slot)
    name = f"images[{index}]"
    if "bufferView" in image:
        return textures.load_bytes(index, name, lambda: document.read_view(image["bufferView"]))
    if image["uri"].startswith("data:"):
        return textures.load_bytes(index, name, lambda: decode_data_uri(image["uri"]))
    return textures.load_file(decode_uri(image["uri"]), document.path.parent, tile)
