"""The material libraries of OBJ files."""

import re
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from gim_core.errors import GimError
from gim_core.geometry.surface import Material, TextureMap, Wrap
from gim_core.read.diagnostics import emit_colour_warning
from gim_core.read.emission import select_emission
from gim_core.read.file_access import FileResolver, read_text
from gim_core.read.mtl_pbr import MAP_KEYWORDS, read_pbr
from gim_core.read.names import describe_encoding, list_decodings
from gim_core.read.number_parsing import NUMBER
from gim_core.read.submesh import as_factor, convert_srgb_to_linear_rgba
from gim_core.read.textures import Textures
from gim_core.read.udim import Tile, has_tile_token

_MAP_OPTION = re.compile(
    rf"-(o|s|t|mm)((?:\s+{NUMBER}){{1,3}})\s+"
    r"|-(blendu|blendv|bm|boost|cc|clamp|colorspace|imfchan|texres|type)\s+(\S+)\s+"
)


@dataclass(frozen=True)
class MaterialBinding:
    """A material, and how its map moves the file's UVs. If `is_tiled`, each UDIM has its own."""

    material: Material = field(default_factory=Material)
    has_colour_map: bool = False
    uv_scale: tuple[float, ...] = (1, 1)
    uv_offset: tuple[float, ...] = (0, 0)
    is_tiled: bool = False


@dataclass(frozen=True)
class _Entry:
    """One `newmtl`: the arguments of each lower-case keyword, and where its maps are sought."""

    directory: Path
    statements: dict[str, str]


class MaterialLibrary:
    """The materials of an OBJ file's `mtllib` lines."""

    def __init__(
        self, resolver: FileResolver, libraries: list[str], names: list[str], reads_maps: bool
    ) -> None:
        """`names` are those after `usemtl`. "" stands for faces that come before any."""
        self._textures, self._reads_maps = Textures(resolver), reads_maps
        entries: dict[str, _Entry] = {}
        paths, missing = _find_libraries(resolver, libraries)
        for path in paths:
            entries |= _parse_library(path)
        by_spelling = {key: entries[name] for name in entries for key in list_decodings(name)}
        by_spelling |= entries
        self._entries = {
            name: by_spelling[key]
            for name in names
            for key in reversed(list_decodings(name))
            if key in by_spelling
        }
        if names == [""] and libraries and len(entries) == 1:  # Scanners often omit `usemtl`.
            (self._entries[""],) = entries.values()
        # `d 0` is transparent only from an exporter that writes `d 1` for opaque.
        self._is_zero_opaque = not any(
            re.match(r"1(\.0*)?(?!\S)", entry.statements.get("d", "")) for entry in entries.values()
        )

        # Blender writes these two for faces that have no material.
        unknown = [name for name in names if name not in {*self._entries, "", "(null)", "None"}]
        failures = [resolver.describe_failure(name, resolver.mesh.parent) for name in missing]
        if unknown:
            cause = f"'{libraries[0]}' lacks it" if libraries else "there is no mtllib"
            cause = (
                f"the library {failures[0]}" if failures else describe_encoding(unknown[0]) or cause
            )
            emit_colour_warning(
                resolver.mesh, f"the material '{unknown[0]}' is taken as white, as {cause}"
            )
        elif not paths and failures and "--allow-directory" in failures[0]:
            emit_colour_warning(resolver.mesh, f"the library {failures[0]}")

    def has_normal_maps(self) -> bool:
        return self._reads_maps and any(
            keyword in entry.statements
            for entry in self._entries.values()
            for keyword in MAP_KEYWORDS["normal"]
        )

    def read_material(
        self, name: str, has_vertex_colours: bool, tile: Tile | None = None
    ) -> MaterialBinding:
        if name not in self._entries:
            return MaterialBinding()
        entry = self._entries[name]
        statements = entry.statements
        is_tiled = any(
            has_tile_token(statements.get(f"map_{key}", "")) for key in ("kd", "d", "ke")
        )
        texture, options = self._read_map(entry, "map_kd", tile)
        mask, mask_options = self._read_map(entry, "map_d", tile)
        has_colour_map = texture is not None
        colour = np.ones(3) if has_colour_map else _parse_colour(statements.get("kd", "1"), "Kd")
        if texture and texture.mode == "RGBA" and texture.getchannel("A").getbbox() is None:
            # An alpha channel that was left unfilled, as in many BMP and TGA files.
            texture, mask = texture.convert("RGB"), None if mask is texture else mask
        # Blender names the colour map again to mean its alpha, not its brightness.
        if mask is not None and mask is not texture:
            texture, options = _attach_alpha(texture, mask), options if texture else mask_options

        alpha = _parse_opacity(statements) or float(self._is_zero_opaque)
        is_blended = alpha < 1 or (texture is not None and _has_holes(texture))
        material = Material(
            as_factor((*colour, alpha)), texture, alpha_mode="blend" if is_blended else "opaque"
        )
        emissive_options: dict[str, str] = {}

        def read_emissive_map() -> Material:
            image, found_options = self._read_map(entry, "map_ke", tile)
            emissive_options.update(found_options)
            return Material(texture_srgb=image)

        # As with Kd, a map replaces the plain colour.
        emissive = "1" if "map_ke" in statements else statements.get("ke", "0")
        if re.fullmatch(rf"{NUMBER}((\s+{NUMBER}){{2}})?", emissive.partition("#")[0].strip()):
            factor = _parse_colour(emissive, "Ke")
            emission = select_emission(material, factor, read_emissive_map, has_vertex_colours)
            if emission and (emission.texture_srgb or "map_ke" not in statements):
                material, options = emission, emissive_options
                has_colour_map = emission.texture_srgb is not None

        if self._reads_maps:
            read_map = partial(self._read_material_map, entry, tile)
            material = replace(material, pbr=read_pbr(statements, read_map))
        wrap, scale, offset = _parse_mapping(options, is_tiled)
        return MaterialBinding(
            replace(material, wrap=wrap), has_colour_map, scale, offset, is_tiled
        )

    def _read_map(
        self, entry: _Entry, keyword: str, tile: Tile | None
    ) -> tuple[Image.Image | None, dict[str, str]]:
        if keyword not in entry.statements:
            return None, {}
        name, options = _parse_map_statement(entry.statements[keyword])
        if _parse_statement_numbers(options.get("mm", "0 1"), "-mm") not in ([0], [0, 1]):
            raise GimError(f"the map option -mm is not supported; bake it into '{name}'")
        return self._textures.load_file(name, entry.directory, tile), options

    def _read_material_map(
        self, entry: _Entry, tile: Tile | None, keyword: str
    ) -> tuple[TextureMap | None, dict[str, str]]:
        name, options = _parse_map_statement(entry.statements[keyword])
        image = self._textures.load_map(
            lambda loader: loader.load_file(name, entry.directory, tile), keyword == "map_ke"
        )
        if image is None:
            return None, options
        wrap, (scale_u, scale_v), (offset_u, offset_v) = _parse_mapping(options, False)
        # The options are for UVs whose origin is the bottom left.
        transform = np.array([[scale_u, 0, offset_u], [0, scale_v, 1 - scale_v - offset_v]], float)
        return TextureMap(image=image, uv_transform=transform, wrap=wrap), options


def _parse_map_statement(text: str) -> tuple[str, dict[str, str]]:
    """The file's name, and the options before it."""
    options = {}
    while match := _MAP_OPTION.match(text):
        options[match[1] or match[3]] = match[2] or match[4]
        text = text[match.end() :]
    if match := re.search(rf"\s+-bm\s+({NUMBER})$", text):  # Some exporters put it last.
        options["bm"], text = match[1], text[: match.start()]
    return re.sub(r"(\.\w+)\s+#.*", r"\1", text), options


def _parse_mapping(
    options: dict[str, str], is_tiled: bool
) -> tuple[tuple[Wrap, Wrap], tuple[float, ...], tuple[float, ...]]:
    """A map's wrap modes, and the scale and the offset of its UVs."""
    wrap: Wrap = "clamp" if is_tiled or options.get("clamp") == "on" else "repeat"
    scale = (*_parse_statement_numbers(options.get("s", "1"), "-s"), 1)[:2]
    offset = (*_parse_statement_numbers(options.get("o", "0"), "-o"), 0)[:2]
    return (wrap, wrap), scale, offset


def _find_libraries(resolver: FileResolver, libraries: list[str]) -> tuple[list[Path], list[str]]:
    """The files of the `mtllib` lines, and the names that were not found."""
    directory, paths, missing = resolver.mesh.parent, list[Path](), list[str]()
    for line in dict.fromkeys(libraries):
        # A line is one name with spaces in it, or several names.
        is_one_name = line.lower().count(".mtl") < 2
        found = {line: resolver.find_file(line, directory)}
        if not found[line]:
            words = {word: resolver.find_file(word, directory) for word in line.split()}
            found = found if is_one_name and not any(words.values()) else words
        paths += [path for path in found.values() if path]
        missing += [name for name, path in found.items() if not path]
    # Files are often renamed in pairs.
    if not paths and (path := resolver.find_file(f"{resolver.mesh.stem}.mtl", directory)):
        paths.append(path)
    return paths, missing


def _parse_library(path: Path) -> dict[str, _Entry]:
    text = read_text(path)
    if "\0" in text.rstrip("\0\n"):
        raise GimError(
            f"expected text in '{path.name}', got binary data or UTF-16; save it as UTF-8"
        )
    entries, statements = {}, dict[str, str]()
    for line in text.split("\n"):
        keyword, rest, *_ = *line.strip().split(maxsplit=1), "", ""
        if keyword.lower() == "newmtl":
            statements = {}
            entries[" ".join(rest.split())] = _Entry(path.parent, statements)
        elif rest:
            statements[keyword.lower()] = rest
    return entries


def _parse_colour(text: str, keyword: str) -> np.ndarray:
    """(3,) linear values from one or three sRGB numbers."""
    values = _parse_statement_numbers(text, keyword)
    if len(values) == 2:
        raise GimError(f"expected r, g and b after {keyword} in the MTL, got '{text[:60]}'")
    return convert_srgb_to_linear_rgba(np.broadcast_to(values[:3], (1, 3)))[0, :3]


def _parse_opacity(statements: dict[str, str]) -> float:
    if "d" in statements:
        return _parse_statement_numbers(statements["d"].removeprefix("-halo"), "d")[0]
    # Exporters disagree on which way Tr runs, but none means an invisible object by `Tr 1`.
    return 1 - _parse_statement_numbers(statements.get("tr", "0"), "Tr")[0] or 1


def _attach_alpha(texture: Image.Image | None, mask: Image.Image) -> Image.Image:
    alpha = mask.getchannel("A") if _has_holes(mask) else mask.convert("L")
    merged = texture.copy() if texture else Image.new("RGB", mask.size, "white")
    merged.putalpha(alpha.resize(merged.size))
    return merged


def _has_holes(image: Image.Image) -> bool:
    return image.mode == "RGBA" and image.getchannel("A").getextrema() != (255, 255)


def _parse_statement_numbers(text: str, keyword: str) -> list[float]:
    words = text.partition("#")[0].split()
    if not words or not all(re.fullmatch(NUMBER, word) for word in words):
        raise GimError(
            f"expected numbers such as 0.5 after {keyword} in the MTL, got '{text[:60]}'"
        )
    return [float(word) for word in words]
