"""Read and check a whole manifest, before any prop is built."""

import unicodedata
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gim_core import GimError
from gim_core.editing import check_name
from gim_core.errors import sanitise_text
from gim_core.read import SUFFIXES
from gimdiff.building.manifest_formats import Entry, read_document
from gimdiff.building.settings import (
    ROW_KEYS,
    SAMPLING_KEYS,
    SET_KEYS,
    Settings,
    check_format,
    get_suffix,
    merge_settings,
    parse_settings,
    resolve_path,
)
from gimdiff.generation.prompts import MAX_MESHES
from gimdiff.output_paths import build_file_stem

SOURCE_SUFFIXES = (*SUFFIXES, ".npz")
SEED_RANGE = 1_000_000


@dataclass(frozen=True)
class PropSpec:
    """Attributes:
    location: The manifest and the line, for messages.
    settings: The row over the defaults. They have a `prompt` and a `seed`, or else a `mesh`.
    """

    name: str
    location: str
    settings: Settings

    @property
    def file_name(self) -> str:
        return self.name + get_suffix(self.settings)


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """`name` is the set's. The rows' paths are relative to `directory`."""

    name: str
    directory: Path
    props: list[PropSpec]
    model: str | None
    layout: str
    atlas_size: int | None
    ignored_columns: list[str]


def read_manifest(path: Path, overrides: Mapping[str, object]) -> Manifest:
    """`overrides` replace the manifest's defaults, and their paths are not relative to it.

    Raises:
        GimError: For the first invalid row. The message lists the lines of any others.
    """
    document = read_document(path)
    defaults: Settings = {"name": path.stem}
    for line_number, values in document.defaults:
        with _prefix_errors(f"{path}, line {line_number}"):
            defaults = merge_settings(defaults, _parse_defaults(values, path.parent))
    defaults = merge_settings(defaults, _parse_defaults(overrides, Path()))
    with _prefix_errors(f"{path}: the set's name"):
        check_name(set_name := defaults.pop("name"))
    set_settings = {key: defaults.pop(key, None) for key in SET_KEYS}
    layout = set_settings.pop("layout") or "files"
    if not 1 <= len(document.rows) <= MAX_MESHES:
        raise GimError(f"{path}: expected 1 to {MAX_MESHES:,} props, got {len(document.rows):,}")

    props, errors, lines_by_name = [], [], dict[str, int]()
    for entry in document.rows:
        try:
            with _prefix_errors(f"{path}, line {entry.line_number}"):
                props.append(prop := _build_prop_spec(path, entry, defaults))
                check_format(prop.settings, layout)
                folded = prop.name.casefold()  # As Windows and macOS compare file names.
                if folded in lines_by_name:
                    raise GimError(
                        f"{prop.name!r} is also the name on line {lines_by_name[folded]}"
                    )
                lines_by_name[folded] = entry.line_number
        except GimError as error:
            errors.append((entry.line_number, error))
    if errors:
        others = ", ".join(str(line_number) for line_number, _ in errors[1:11])
        raise GimError(f"{errors[0][1]}" + f" (also invalid: line {others})" * bool(others))
    return Manifest(
        name=set_name,
        directory=path.parent,
        props=props,
        layout=layout,
        ignored_columns=document.ignored_columns,
        **set_settings,
    )


def _parse_defaults(values: Mapping[str, object], directory: Path) -> Settings:
    settings = parse_settings(values, directory)
    if keys := [key for key in ROW_KEYS if key in settings]:
        raise GimError(
            f"{keys[0]} belongs to one prop, not to the defaults; put it under [[props]]"
        )
    if "model" in settings and (model := resolve_path(settings["model"], directory)).is_dir():
        settings["model"] = str(model)
    return settings


def _build_prop_spec(path: Path, entry: Entry, defaults: Settings) -> PropSpec:
    row = parse_settings(entry.values, path.parent)
    if keys := [key for key in SET_KEYS if key in row]:
        raise GimError(f"{keys[0]} applies to the whole set; move it to the defaults")
    settings = merge_settings(defaults, row)
    if "mesh" in settings:
        source = resolve_path(settings["mesh"], path.parent)
        if source.suffix.lower() not in SOURCE_SUFFIXES:
            raise GimError(f"expected a mesh as {', '.join(SOURCE_SUFFIXES)}; got '{source}'")
        if not source.is_file():
            raise GimError(f"the mesh '{source}' does not exist")
        name = _pop_name(settings, source.stem)
        settings = {k: v for k, v in settings.items() if k not in ("seed", *SAMPLING_KEYS)}
    elif "prompt" in settings:
        name = _pop_name(settings, build_file_stem(settings["prompt"]))
        # Rows with one prompt differ, and no row's seed depends on its position.
        settings.setdefault("seed", zlib.crc32(name.encode()) % SEED_RANGE)
    else:
        raise GimError("expected a prompt or a mesh, got neither")
    settings = merge_settings({"pivot": "bottom"}, settings)
    return PropSpec(name, f"{path}, line {entry.line_number}", settings)


def _pop_name(settings: Settings, default: str) -> str:
    check_name(name := unicodedata.normalize("NFC", settings.pop("name", default)))
    return name


@contextmanager
def _prefix_errors(location: str) -> Iterator[None]:
    try:
        yield
    except GimError as error:
        raise GimError(sanitise_text(f"{location}: {error}")) from error
