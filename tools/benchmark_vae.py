"""Score a VAE on mesh files that it was not trained on, and print a Markdown table.

python tools/benchmark_vae.py DIRECTORY [--vae DIR] [--equal-area] [--coordinates NAME ...]
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np

import gim_core
from gim_core import metrics
from gim_core.read import SUFFIXES, read_surface
from gim_vae import GeometryVAE

COORDINATES = ("cartesian", "cylindrical")


def score_mesh(
    vae: GeometryVAE, path: Path, coordinates: str, equal_area: bool
) -> tuple[float, ...]:
    image = gim_core.encode(
        path, 768, coordinates=coordinates, cell_texels=8, equal_area=equal_area, max_lost_share=1
    )
    start = time.perf_counter()
    result = vae.decode(latents := vae.encode(image), image)
    seconds = time.perf_counter() - start
    # A texel that the decoded mask leaves out still has a position, and still counts.
    decoded = vae.decode_batch(latents[None])[0, :3].detach().permute(1, 2, 0).numpy()
    squares = np.square(decoded - image.positions, dtype=np.float64)[image.mask].mean(axis=1).sum()
    distances = (
        metrics.compute_surface_distance(
            read_surface(path, maps=False), gim_core.decode(x), np.random.default_rng(0)
        )
        for x in (image, result)
    )
    masks = image.mask, image.mask & result.mask, image.mask | result.mask
    return squares, *(mask.sum() for mask in masks), *distances, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--vae")
    parser.add_argument("--equal-area", action="store_true", help="the paper's packing")
    parser.add_argument("--coordinates", nargs="+", choices=COORDINATES, default=COORDINATES)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    vae = GeometryVAE.from_pretrained(arguments.vae).requires_grad_(False)
    paths = sorted(path for path in arguments.directory.rglob("*") if path.suffix in SUFFIXES)
    print("| coordinates | pooled dB | mean dB | IoU | distance | without the VAE | s |")
    print("|---" * 7 + "|")
    for coordinates in arguments.coordinates:
        rows = np.array(
            [score_mesh(vae, path, coordinates, arguments.equal_area) for path in paths]
        )
        squares, texels, both, either, before, after, seconds = rows.T
        cells = [
            f"{10 * np.log10(4 * texels.sum() / squares.sum()):.1f}",
            f"{np.mean(10 * np.log10(4 * texels / squares)):.1f}",
            f"{both.sum() / either.sum():.4f}",
            *(
                f"{np.median(x):.4f}, {x.max():.4f} ({paths[x.argmax()].parent.name})"
                for x in (after, before)
            ),
            f"{np.median(seconds):.2f}",
        ]
        print(f"| {coordinates} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
