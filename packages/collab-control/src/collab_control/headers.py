"""A saved model's config.json: its settings, and what it records of its base."""

import json
from collections.abc import Mapping
from copy import copy
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from collab_control.base import Base
from collab_control.config import CollabConfig
from collab_control.errors import CollabError
from collab_control.loading import read_json
from collab_control.references import save_base_reference
from collab_control.runtime_settings import get_freeu, set_freeu
from collab_control.schedules import deserialise_scheduler, is_same_schedule, serialise_scheduler

FORMAT_VERSION = 3
CONFIG = "config.json"
# Settings of a base's denoiser that change neither its layers nor the branch's results.
FREE_SETTINGS = ("sample_size", "dropout", "upcast_attention")
Header = Mapping[str, Any]


def build_header(base: Base, config: CollabConfig, directory: Path) -> Header:
    """This copies the base into `directory` if it cannot be named."""
    base = base.copy_merged()
    reference, revision = save_base_reference(base, directory)
    return {
        "version": FORMAT_VERSION,
        "base": reference,
        "base_revision": revision,
        "base_fingerprint": base.compute_fingerprint(),
        "text_fingerprint": base.compute_text_fingerprint(),
        "model": asdict(config),
        "base_architecture": _describe_architecture(base),
        "freeu": get_freeu(base.denoiser),
        "scheduler": serialise_scheduler(base.scheduler),
    }


def read_header(directory: Path, source: str) -> Header:
    header = read_json(directory / CONFIG)
    if header.get("version") not in range(1, FORMAT_VERSION + 1):
        raise CollabError(
            f"{source}: expected format version 1 to {FORMAT_VERSION}, "
            f"got {header.get('version')}; check the directory, or upgrade collab-control"
        )
    if unknown := header["model"].keys() - {field.name for field in fields(CollabConfig)}:
        raise CollabError(f"{source}: unknown setting {min(unknown)!r}; upgrade collab-control")
    return header


def restore_named_base(base: Base, header: Header, source: str) -> None:
    """Require the weights that the model was trained beside, and restore their settings."""
    override = "; pass it as `base` to use it regardless"
    if base.compute_fingerprint() != header["base_fingerprint"]:
        raise CollabError(
            f"{source}: was trained on other base weights than {base.source}{override}"
        )
    if (
        "text_fingerprint" in header
        and base.compute_text_fingerprint() != header["text_fingerprint"]
    ):
        raise CollabError(
            f"{source}: was trained with another text encoder or tokenizer than that of "
            f"{base.text_encoder_source or base.source}{override}"
        )
    if "scheduler" in header:
        base.scheduler = deserialise_scheduler(header["scheduler"])
    set_freeu(base.denoiser, header.get("freeu"))


def adapt_given_base(base: Base, header: Header, source: str) -> Base:
    """Require the architecture only. For another noise schedule, return a copy with the stored."""
    expected, actual = header.get("base_architecture", {}), _describe_architecture(base)
    for name in expected:
        if _collapse(expected[name]) != _collapse(actual.get(name, expected[name])):
            raise CollabError(
                f"{source}: needs a base with {name}={expected[name]!r}, got {actual[name]!r}"
            )
    if "scheduler" in header:
        trained = deserialise_scheduler(header["scheduler"])
        if not is_same_schedule(trained, base.scheduler):
            base = copy(base)
            base.scheduler = trained
    return base


def _describe_architecture(base: Base) -> dict[str, Any]:
    settings = {
        name: value
        for name, value in base.denoiser.config.items()
        if name[0] != "_" and name not in FREE_SETTINGS
    }
    family = type(base.adapter).__name__.removesuffix("Adapter")
    return json.loads(json.dumps({"family": family, **settings}))


def _collapse(setting: object) -> object:
    """diffusers takes one value for all levels, or a list of one for each."""
    if isinstance(setting, list) and setting and all(each == setting[0] for each in setting):
        return setting[0]
    return setting
