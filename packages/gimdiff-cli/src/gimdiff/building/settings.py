"""The keys of a manifest, and the checks on their values."""

import re
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from gim_core import GimError
from gim_core.editing import (
    ALTERNATIVES,
    RESOLUTIONS,
    PostprocessOptions,
    check_asset_options,
    check_name,
    check_options,
    is_palette_path,
    parse_palette,
)
from gim_core.write import SUFFIXES, check_export_options
from gimdiff.building import values
from gimdiff.generation.prompts import check_request
from gimdiff.tables import PROMPT_HEADINGS, normalise_heading

type Settings = dict[str, Any]

LAYOUTS = ("files", "atlas", "scene")
SET_KEYS, ROW_KEYS = ("model", "layout", "atlas_size"), ("prompt", "mesh")
SAMPLING_KEYS = ("steps", "guidance", "negative_prompt")
PARSERS: dict[str, Callable[[str, object], object]] = {
    **dict.fromkeys(("name", "prompt", "mesh", "model", "negative_prompt"), values.parse_text),
    **dict.fromkeys(("seed", "faces", "lods", "steps", "atlas_size"), values.parse_integer),
    **dict.fromkeys(
        ("pivot", "collision", "parts", "format", "up", "units", "layout"), values.parse_keyword
    ),
    **dict.fromkeys(("height", "size"), values.parse_length),
    **dict.fromkeys(("guidance", "crease"), values.parse_number),
    **dict.fromkeys(("ground", "quads"), values.parse_boolean),
    **dict.fromkeys(("keep", "drop"), values.parse_names),
    "max_error": values.parse_fraction,
    "palette": lambda name, value: value,
}
ALIASES = {
    **dict.fromkeys(PROMPT_HEADINGS, "prompt"),
    **dict.fromkeys(("triangles", "tris", "triangle_budget", "budget"), "faces"),
    **dict.fromkeys(("file", "path", "source"), "mesh"),
    **dict.fromkeys(("prop", "prop_name", "asset", "asset_name"), "name"),
    **{f"{key}_{unit}": key for key in ("height", "size") for unit in values.METRES_PER_UNIT},
}


def resolve_key(heading: str) -> str | None:
    """The setting that a TOML key or a column's heading names."""
    key = normalise_heading(heading)
    return key if key in PARSERS else ALIASES.get(key)


def suggest_key(heading: str) -> str | None:
    """The setting of which `heading` is probably a misspelling."""
    similar = get_close_matches(normalise_heading(heading), [*PARSERS, *ALIASES], 1, cutoff=0.8)
    return similar[0] if similar else None


def parse_settings(entries: Mapping[str, object], directory: Path) -> Settings:
    """Convert and check `entries`. A palette's path is relative to `directory`."""
    settings: Settings = {}
    for heading, value in entries.items():
        if (key := resolve_key(heading)) is None:
            advice = f"did you mean {hint!r}?" if (hint := suggest_key(heading)) else None
            raise GimError(f"unknown key {heading!r}; {advice or 'expected ' + ', '.join(PARSERS)}")
        if key in settings:
            raise GimError(f"{key} is given twice, the second time as {heading!r}")
        if value is not None:
            settings[key] = PARSERS[key](key, _append_unit(heading, key, value))
    if (palette := settings.get("palette")) is not None:
        if is_palette_path(palette):
            palette = resolve_path(str(palette), directory)
        elif not isinstance(palette, list | tuple):
            palette = values.parse_text("palette", palette)
        settings["palette"] = parse_palette(palette)
    _check_settings(settings)
    return settings


def merge_settings(defaults: Settings, overrides: Settings) -> Settings:
    """An override also removes its alternative, as `max_error` removes a default `faces`."""
    pairs = ALTERNATIVES.items()
    replaced = {key for pair in pairs if not overrides.keys().isdisjoint(pair) for key in pair}
    return {key: value for key, value in defaults.items() if key not in replaced} | overrides


def resolve_path(text: str, directory: Path) -> Path:
    """A manifest that was written on Windows also works elsewhere."""
    return directory / text.replace("\\", "/")


def select_postprocess_options(settings: Settings) -> PostprocessOptions:
    options: Any = {k: v for k, v in settings.items() if k in PostprocessOptions.__annotations__}
    if settings.get("faces") == 0 or (settings.get("quads") and "faces" not in settings):
        options["faces"] = None
    return options


def select_asset_options(settings: Settings) -> Settings:
    """The keyword arguments of `gim_core.build_asset`."""
    options = {key: settings[key] for key in ("lods", "collision") if key in settings}
    if options.get("collision") == "none":
        del options["collision"]
    return options | ({"crease_degrees": settings["crease"]} if "crease" in settings else {})


def select_export_options(settings: Settings) -> Settings:
    return {key: settings[key] for key in ("quads", "up", "units") if key in settings}


def get_suffix(settings: Settings) -> str:
    return "." + settings.get("format", "obj" if settings.get("quads") else "glb")


def check_format(settings: Settings, layout: str) -> None:
    """Reject a prop's merged `settings` if its file format cannot hold them."""
    suffix = get_suffix(settings)
    check_export_options(suffix, **select_export_options(settings))
    check_asset_options(**select_asset_options(settings), suffix=suffix)
    if layout != "files" and suffix != ".glb":
        raise GimError(f"layout {layout} needs the format glb, got {suffix[1:]}")


def _append_unit(heading: str, key: str, value: object) -> object:
    """Apply the unit of a heading such as "Height (cm)" to a `value` that has none."""
    if key not in ("height", "size", "max_error") or not str(value)[-1:].isdigit():
        return value
    unit = re.search(r"[(\[](?:in )?\s*(.*?)\s*[)\]]|[_ ](m|cm|mm|in|ft)$", heading.lower())
    return f"{value} {unit[1] or unit[2] or ''}".strip() if unit else value


def _check_settings(settings: Settings) -> None:
    for pair in (*ALTERNATIVES.items(), ROW_KEYS):
        if settings.keys() >= set(pair):
            raise GimError(f"expected either {pair[0]} or {pair[1]}, got both")
    check_options(**select_postprocess_options(settings))
    check_asset_options(**select_asset_options(settings))
    check_request(settings.get("prompt", "any"), settings.get("seed", 0))
    if "name" in settings:
        check_name(settings["name"])
    formats = [suffix[1:] for suffix in SUFFIXES]
    for key, choices in (("layout", LAYOUTS), ("atlas_size", RESOLUTIONS), ("format", formats)):
        if key in settings and settings[key] not in choices:
            expected = ", ".join(map(str, choices))
            raise GimError(f"expected {key} as {expected}; got {settings[key]!r}")
    for key, minimum in (("steps", 1), ("guidance", 0)):
        if settings.get(key, minimum) < minimum:
            raise GimError(f"expected {key} of at least {minimum}, got {settings[key]}")
