"""Write components so that they can be shared: readable as the umask allows, and with no paths."""

import json
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import diffusers
import torch

from collab_control.errors import CollabError
from collab_control.loading import describe_mismatch
from collab_control.protocols import Component

PATH_KEY_SUFFIXES = ("name_or_path", "_file")


def check_loadable(name: str, component: Component) -> None:
    """Raise, before anything is written, if `load_component` would not restore it."""
    if type(component).__module__.partition(".")[0] not in ("diffusers", "transformers"):
        raise CollabError(
            f"cannot save {name}: expected a diffusers or transformers class, "
            f"got {type(component).__name__}"
        )
    if isinstance(component, diffusers.ModelMixin):
        with torch.device("meta"):
            expected = type(component).from_config(component.config).state_dict()
        check_layers(name, component.state_dict(), expected)


def check_layers(
    name: str, actual: Mapping[str, torch.Tensor], expected: Mapping[str, torch.Tensor]
) -> None:
    if mismatch := describe_mismatch(actual, expected):
        raise CollabError(f"cannot save {name}, whose configuration lacks its layers: {mismatch}")


def save_component(component: Component, directory: Path) -> None:
    """Save a diffusers or transformers object, without the paths that it was loaded from."""
    component.save_pretrained(directory)
    for path in directory.glob("*config.json"):
        write_json(path, json.loads(path.read_bytes(), object_hook=_remove_paths))
    share_weights(directory)


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")


def share_weights(directory: Path) -> None:
    """Give the weights the mode of config.json. safetensors writes 0600 whatever the umask."""
    for path in directory.glob("*.safetensors"):
        with suppress(PermissionError):  # FAT and some network file systems have no modes.
            shutil.copymode(directory / "config.json", path)


def _remove_paths(config: dict[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for key, value in config.items()
        if not (isinstance(value, str) and key.endswith(PATH_KEY_SUFFIXES))
    }
