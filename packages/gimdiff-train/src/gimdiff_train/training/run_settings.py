"""The preset that each stage was begun with, stored so that resuming needs no `--preset`."""

import json
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from gim_core import GimError
from gim_core.files import stage_output
from gimdiff_train.presets.schema import MUTABLE_SETTINGS, Preset
from gimdiff_train.training.checkpoint import get_checkpoint_path, read_header

FORMAT_VERSION = 1
# A downloaded model also holds pickles and version control, which are never read.
UNUSED_FILES = (".*", "*.bin", "*.ckpt", "*.pt")


def store_preset(run: Path, stage_name: str, preset: Preset, *, keep_text_encoder: bool) -> None:
    """Write `preset` beside the stage's checkpoint, with null for each local directory.

    With `keep_text_encoder`, an unfinished base keeps a copy of its local text encoder, which its
    checkpoint does not hold.
    """
    sections, copies = preset.model_dump(mode="json"), _locate_copies(run)
    base = sections["base"]
    local = [name for name in copies if base[name] and Path(base[name]).is_dir()]
    needs_copy = keep_text_encoder and stage_name == "base" and "text_encoder" in local
    if needs_copy and not copies["text_encoder"].exists():
        copy_model(Path(base["text_encoder"]), copies["text_encoder"])
    base |= dict.fromkeys(local)
    content = {"version": FORMAT_VERSION, "local": local, "preset": sections}
    path = _get_preset_path(run, stage_name)
    path.parent.mkdir(parents=True, exist_ok=True)
    with stage_output(path) as temporary:
        temporary.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")


def remove_text_encoder(run: Path, stage_name: str) -> None:
    """Delete `store_preset`'s copy once the stage is exported, as the base then contains it."""
    if (copy := get_checkpoint_path(run, stage_name).with_name("text_encoder")).exists():
        shutil.rmtree(copy)


def restore_preset(run: Path, stage_names: Sequence[str], default: Preset) -> Preset:
    """The preset of the last begun stage in `stage_names`, or `default` if none is begun."""
    for name in reversed(stage_names):
        if (path := _get_preset_path(run, name)).exists():
            try:
                return _replace_sections(default, _read_sections(path, run))
            except GimError:
                raise
            except (ValueError, KeyError, TypeError) as error:
                raise GimError(f"{path}: is damaged; pass --preset to replace it") from error
    paths = (get_checkpoint_path(run, name) for name in stage_names)
    configuration = {
        key: value
        for path in paths
        if path.exists()
        for key, value in read_header(path)["recipe"].items()
    }
    return _replace_sections(default, _recover_sections(run, configuration, default))


def copy_model(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    with stage_output(destination) as temporary:
        shutil.copytree(source, temporary, ignore=shutil.ignore_patterns(*UNUSED_FILES))


def _get_preset_path(run: Path, stage_name: str) -> Path:
    return get_checkpoint_path(run, stage_name).with_name("preset.json")


def _locate_copies(run: Path) -> dict[str, Path]:
    """For each setting of `base` that can be a local directory, the run's copy."""
    text_encoder = get_checkpoint_path(run, "base").with_name("text_encoder")
    return {"pretrained": run / "base", "text_encoder": text_encoder}


def _read_sections(path: Path, run: Path) -> dict[str, Any]:
    content = json.loads(path.read_text(encoding="utf-8"))
    if content["version"] > FORMAT_VERSION:
        raise GimError(f"{path}: format version {content['version']} needs a newer gimdiff")
    for name, copy in _locate_copies(run).items():
        if name in content["local"] and copy.is_dir():
            content["preset"]["base"][name] = str(copy)
    return content["preset"]


def _recover_sections(
    run: Path, configuration: Mapping[str, Any], default: Preset
) -> dict[str, Any]:
    """The sections in the checkpoints of a release that stored no preset.

    A setting that such a release lacked takes the schema's default, which is how it behaved.
    `MUTABLE_SETTINGS` were not recorded, and take `default`'s values.
    """
    if configuration.get("pretrained") or "coarse.steps" in configuration:
        raise GimError(
            f"{run}: has a pretrained base or a coarse phase, whose settings its checkpoints "
            "do not fully record; pass the --preset that it was begun with"
        )
    sections: dict[str, dict[str, Any]] = defaultdict(dict)
    for key, value in configuration.items():
        name, _, setting = key.partition(".")
        if setting:
            sections[name][setting] = value
    for name, settings in sections.items():
        if section := getattr(default, name):
            settings |= section.model_dump(include=MUTABLE_SETTINGS)
    if "albedo_size" in configuration and "base" not in sections:
        # The base is finished, so only its albedo_size is read. Any size divides by 1.
        sections["base"] = {"albedo_size": configuration["albedo_size"], "patch_size": 1}
    return sections


def _replace_sections(preset: Preset, sections: Mapping[str, Any]) -> Preset:
    """Validate each section alone, as those of other stages need not agree with it."""
    section_types = get_type_hints(Preset)
    return preset.model_copy(
        update={
            name: TypeAdapter(section_types[name]).validate_python(settings)
            for name, settings in sections.items()
        }
    )
