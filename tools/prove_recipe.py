"""Train the `paper` preset at a small size on six objects, and generate them from their captions.

    python tools/prove_recipe.py DIRECTORY [--only STAGE ...] [--preset FILE] [--guidance X]

It needs no network, and uses a GPU if there is one. Repeat the command to resume. It prints a
Markdown table, writes DIRECTORY/result.png, and fails unless most samples of each caption match.
"""

import argparse
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from recipe_base import train_base
from recipe_objects import build_objects

import collab_control
import gim_core
from gim_core import GeometryImage, Mesh, Surface
from gim_core.files import stage_output
from gim_core.geometry import normalise_surface
from gim_core.metrics import compute_surface_distance
from gimdiff import GimDiffusionPipeline
from gimdiff_train import Preset, load_preset, prepare, train
from gimdiff_train.data.dataset import Dataset
from gimdiff_train.dataloading.image_transforms import build_albedo_tensor
from gimdiff_train.presets.schema import Augment

STAGES = ("prepare", "base", "vae", "collab", "report")
SEED_COUNT, SHOWN_SEED_COUNT, RENDER_PIXELS = 8, 4, 128
# For the 99th percentile of the distance to the source, as a fraction of its diagonal.
MAX_DISTANCE = 0.05
# For the mean absolute error of the albedo inside the charts, in sRGB levels of 255.
MAX_COLOUR_ERROR = 20


def write_dataset(objects: Mapping[str, Mesh], directory: Path, preset: Preset) -> None:
    meshes = directory / "meshes"
    meshes.mkdir(parents=True, exist_ok=True)
    for index, (caption, mesh) in enumerate(objects.items()):
        mesh.export(meshes / f"{index}.glb")
        (meshes / f"{index}.txt").write_text(caption, encoding="utf-8")
    outcomes = prepare(meshes, directory / "data", preset, workers=1)
    if outcomes["accepted"] != len(objects):
        sys.exit(f"expected {len(objects)} objects in {directory / 'data'}, got {dict(outcomes)}")


def write_base(objects: Mapping[str, Mesh], directory: Path, preset: Preset) -> None:
    dataset = Dataset(directory / "data")
    atlases = [build_albedo_tensor(dataset[i], preset.base.albedo_size) for i in dataset.training]
    base = train_base(objects, torch.stack(atlases), collab_control.select_device())
    with stage_output(directory / "run/base") as temporary:
        base.save_pretrained(temporary)


def measure_distance(source: Surface, mesh: Mesh) -> float:
    return compute_surface_distance(source, mesh, np.random.default_rng(0), samples=2000)


def measure_colour_error(expected: GeometryImage, actual: GeometryImage) -> float:
    """A memorised object also has its training image's packing."""
    difference = actual.albedo_srgb[..., :3].astype(int) - expected.albedo_srgb[..., :3]
    return float(np.abs(difference[expected.mask]).mean())


def report_samples(objects: Mapping[str, Mesh], directory: Path, guidance: float | None) -> bool:
    """Return whether each caption mostly gives its object."""
    pipeline = GimDiffusionPipeline.from_pretrained(directory / "run", dtype=torch.float32)
    dataset = Dataset(directory / "data")
    sources = [normalise_surface(mesh.to_surface())[0] for mesh in objects.values()]
    renders, labels, all_match = [], [], True

    def decode_image(image: GeometryImage) -> Mesh:
        """As `gimdiff sample` does, but in the units of `sources`."""
        return pipeline.to_mesh(
            replace(image, centre=(0, 0, 0), scale=1), {}, size=None, ground=False
        )

    print("| caption | encoded | through the VAE | generated, median | worst | colour | matches |")
    print("|---" * 7 + "|")
    for index, (caption, source) in enumerate(zip(objects, sources, strict=True)):
        image = dataset[index]
        restored = pipeline.vae.decode(pipeline.vae.encode(image), image)
        generated = pipeline.geometry_images(
            [caption] * SEED_COUNT, range(SEED_COUNT), guidance=guidance
        )
        meshes = [decode_image(each) for each in (image, restored, *generated)]
        distances = np.array([[measure_distance(x, mesh) for x in sources] for mesh in meshes])
        own = distances[:, index]
        matches = (distances[2:].argmin(axis=1) == index) & (own[2:] <= MAX_DISTANCE)
        colour_errors = np.array([measure_colour_error(image, each) for each in generated])
        matches &= colour_errors <= MAX_COLOUR_ERROR
        all_match &= bool(matches.mean() > 0.5)
        cells = [f"{value:.3f}" for value in (*own[:2], np.median(own[2:]), own[2:].max())]
        cells.append(f"{colour_errors.mean():.1f}")
        print(f"| {caption} | {' | '.join(cells)} | {matches.sum()} of {SEED_COUNT} |", flush=True)
        shown = source, *meshes[1 : 2 + SHOWN_SEED_COUNT]
        renders += [gim_core.render(each, RENDER_PIXELS, smooth=True) for each in shown]
        labels += [caption, "through the VAE", *(f"seed {n}" for n in range(SHOWN_SEED_COUNT))]
    sheet = gim_core.build_contact_sheet(renders, labels, 2 + SHOWN_SEED_COUNT)
    sheet.save(directory / "result.png", optimize=True)
    return all_match


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--only", nargs="+", choices=STAGES, default=STAGES)
    parser.add_argument("--preset", default=Path(__file__).with_suffix(".toml"))
    parser.add_argument("--guidance", type=float, help="for the albedo, in the report")
    arguments = parser.parse_args()
    directory, objects = arguments.directory, build_objects()
    preset, run = load_preset(arguments.preset), directory / "run"
    base_settings = preset.base.model_copy(update={"pretrained": str(run / "base")})
    preset = preset.model_copy(update={"base": base_settings})
    run.mkdir(parents=True, exist_ok=True)
    if "prepare" in arguments.only and not (directory / "data").exists():
        write_dataset(objects, directory, preset)
    if "base" in arguments.only and not (run / "base").exists():
        write_base(objects, directory, preset)
    if "vae" in arguments.only:
        train("vae", directory / "data", run, preset)
    if "collab" in arguments.only:
        # Rotated atlases would be four times as many images to memorise.
        train("collab", directory / "data", run, preset.model_copy(update={"augment": Augment()}))
    return int(
        "report" in arguments.only and not report_samples(objects, directory, arguments.guidance)
    )


if __name__ == "__main__":
    sys.exit(main())
