"""Bring an output directory up to date with a manifest."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from gim_core import GimError
from gim_core.files import PathLike
from gimdiff.building.fingerprints import Fingerprints
from gimdiff.building.manifest import Manifest, PropSpec, read_manifest
from gimdiff.building.prop_generation import BuiltProp, generate_props
from gimdiff.building.set_outputs import (
    get_sheet_name,
    list_shared_files,
    update_shared_files,
    update_sheet,
)
from gimdiff.building.state import BuildState, open_state
from gimdiff.defaults import BUILD_BATCH_SIZE

if TYPE_CHECKING:
    from gimdiff.generation.pipeline import GimDiffusionPipeline


@dataclass(frozen=True)
class PropResult:
    """Attributes:
    status: "kept" means that the row needs building, but that would replace an edited file.
    message: A summary of the mesh, or else the reason for `status`.
    """

    name: str
    status: Literal["built", "unchanged", "kept", "failed"]
    message: str = ""
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class BuildReport:
    """`results` has an entry for each row, in order. `warnings` concern the whole set."""

    results: list[PropResult]
    written_paths: list[Path]
    warnings: list[str]


def build_props(
    manifest_path: PathLike,
    output_directory: PathLike,
    *,
    batch_size: int = BUILD_BATCH_SIZE,
    device: str | None = None,
    allowed_directories: Iterable[PathLike] = (),
    on_result: Callable[[PropResult], None] = lambda result: None,
    loading_context: Callable[[], AbstractContextManager[object]] = nullcontext,
    **defaults: object,
) -> BuildReport:
    """Build the props of a TOML or CSV manifest whose rows or source files have changed.

    A file that no build wrote, or that was edited since, is never replaced.

    Args:
        batch_size: How many prompts to denoise at once.
        allowed_directories: Other directories from which meshes may reference textures.
        on_result: Called for each row that is not "unchanged", as soon as its result is known.
        loading_context: Entered while the model loads.
        defaults: Keys of the manifest, which replace its defaults but not its rows' values.

    Raises:
        GimError: A row is invalid. Nothing has been written then.
    """

    def load_pipeline(model: str | None) -> GimDiffusionPipeline:
        with loading_context():
            from gimdiff.generation.pipeline import GimDiffusionPipeline

            return GimDiffusionPipeline.from_pretrained(model, device)

    if batch_size < 1:
        raise GimError(f"expected a batch_size of at least 1, got {batch_size}")
    manifest = read_manifest(Path(manifest_path), defaults)
    specs, fingerprints = {spec.name: spec for spec in manifest.props}, Fingerprints(manifest)
    with open_state(Path(output_directory), manifest.name) as state:
        results = {x.name: x for x in _list_skipped_props(manifest, state, fingerprints)}
        for result in results.values():
            if result.status == "kept":
                on_result(result)
        pending = [spec for spec in manifest.props if spec.name not in results]
        directories = list(allowed_directories)
        props = generate_props(manifest, pending, load_pipeline, batch_size, directories)
        with closing(props):  # After an error, this stops the workers at once.
            for name, prop in props:
                results[name] = _store_prop(specs[name], prop, manifest, state, fingerprints)
                on_result(results[name])
        if manifest.layout != "files":
            update_shared_files(manifest, state)
        update_sheet(manifest, state)
        warnings = list(_list_set_warnings(manifest, state))
    return BuildReport([results[name] for name in specs], state.written_paths, warnings)


def _list_skipped_props(
    manifest: Manifest, state: BuildState, fingerprints: Fingerprints
) -> Iterator[PropResult]:
    """The props that are up to date, or whose files must not be replaced."""
    edited_shared_files = state.list_edited(list_shared_files(manifest))
    for spec in manifest.props:
        record = state.get_record("prop", spec.name)
        if fingerprints.is_current(spec, record) and state.is_intact(record["files"]):
            yield PropResult(spec.name, "unchanged")
            continue
        own_files = [spec.file_name] * (manifest.layout != "scene")
        if spec.file_name in record.get("files", ()):
            own_files += record["files"]
        if edited := state.list_edited(own_files) + edited_shared_files:
            yield _build_kept_result(spec, state.directory / edited[0])


def _build_kept_result(spec: PropSpec, path: Path) -> PropResult:
    reason = f"not built, as {path} was edited or is not from a build; move or delete it to rebuild"
    return PropResult(spec.name, "kept", reason)


def _store_prop(
    spec: PropSpec,
    prop: BuiltProp | GimError,
    manifest: Manifest,
    state: BuildState,
    fingerprints: Fingerprints,
) -> PropResult:
    if isinstance(prop, GimError):
        return PropResult(spec.name, "failed", f"{spec.location}: {prop}")
    if edited := state.list_edited(prop.files):  # An OBJ's companion, or an edit during the build.
        return _build_kept_result(spec, state.directory / edited[0])
    sources = [_get_portable_name(path, manifest.directory) for path in prop.source_paths]
    record = {
        "key": fingerprints.compute_prop_key(spec),
        "sources": {name: fingerprints.get_source_digest(name) for name in sources},
        "files": state.write_files(prop.files),
        **prop.measurements,
    }
    state.set_record("prop", spec.name, {})  # The old record must not describe the new blobs.
    for category, content in prop.blobs.items():
        state.set_blob(category, spec.name, content)
    state.set_record("prop", spec.name, record)
    return PropResult(spec.name, "built", prop.summary, prop.warnings)


def _get_portable_name(path: Path, directory: Path) -> str:
    """Relative to `directory`, so that a moved project stays up to date."""
    path, directory = path.parent.resolve() / path.name, directory.resolve()
    return os.path.relpath(path, directory) if path.anchor == directory.anchor else str(path)


def _list_set_warnings(manifest: Manifest, state: BuildState) -> Iterator[str]:
    if manifest.ignored_columns:
        yield f"ignored the columns {', '.join(map(repr, manifest.ignored_columns))}"
    if state.list_edited([sheet_name := get_sheet_name(manifest)]):
        yield f"{state.directory / sheet_name} was edited, so it is no longer updated"
    current = set(state.get_record("atlas").get("files", ()) if manifest.layout != "files" else ())
    for spec in manifest.props:
        current.update(state.get_record("prop", spec.name).get("files", ()))
    known = current.union(state.get_record("outputs").get("files", ()))
    existing = sorted(name for name in known if (state.directory / name).exists())
    if existing != state.get_record("outputs").get("files", []):
        state.set_record("outputs", "", {"files": existing})
    if obsolete := [name for name in existing if name not in current]:
        yield f"the manifest no longer makes {', '.join(obsolete)}; delete them if they are unused"
