"""A geometry image as a directory of PNG files. pypng handles 16-bit colour, which Pillow lacks."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import png
from PIL import Image

from gim_core.arrays.grouping import label_rows
from gim_core.errors import GimError
from gim_core.geometry.topology import label_points
from gim_core.texture.limits import MAX_RESOLUTION

HEADER, POSITIONS, MASK, ALBEDO = "header.json", "positions.png", "mask.png", "albedo.png"
NORMALS, MAP_FILES = "normals.png", {"orm": "orm.png", "emission_srgb": "emission.png"}
HALF_RANGE = 65535 / 2
MAX_PERTURBATION_ROUNDS = 8


def quantise_points(points: np.ndarray) -> np.ndarray:
    """Round (N, 3) float32 points to 16 bits, so that equal ones stay equal and others distinct.

    Points that rounding had merged would weld parts that only touch. They move by one level.
    """
    point, first = label_points(points)
    exact = (points[first].astype(np.float64).clip(-1, 1) + 1) * HALF_RANGE
    levels, rng = np.rint(exact).astype(np.int64), np.random.default_rng(0)
    for _ in range(MAX_PERTURBATION_ROUNDS):
        label, first = label_rows((levels @ (1 << 32, 1 << 16, 1))[:, None])
        merged = np.flatnonzero(first[label] != np.arange(len(label)))
        if not len(merged):
            break
        levels[merged] = np.rint(exact[merged] + rng.integers(-1, 2, (len(merged), 3))).clip(
            0, 65535
        )
    return levels[point]


def write_pngs(directory: Path, header: str, arrays: Mapping[str, np.ndarray]) -> None:
    mask, positions = arrays["mask"], arrays["positions"]
    levels = np.full(positions.shape, round(HALF_RANGE))
    levels[mask] = quantise_points(positions[mask])
    _write_16_bit_png(directory / POSITIONS, levels)
    if "normals" in arrays:
        normals = arrays["normals"].astype(np.float32).clip(-1, 1)
        _write_16_bit_png(directory / NORMALS, np.rint((normals + 1) * HALF_RANGE))
    Image.fromarray(mask).save(directory / MASK)
    for name, file_name in {"albedo_srgb": ALBEDO, **MAP_FILES}.items():
        if name in arrays:
            Image.fromarray(arrays[name]).save(directory / file_name, compress_level=1)
    (directory / HEADER).write_text(header + "\n", encoding="utf-8")


def read_pngs(directory: Path) -> tuple[str, dict[str, np.ndarray]]:
    """The header, and the arrays by name."""
    header = (directory / HEADER).read_text(encoding="utf-8-sig")
    positions = _read_16_bit_png(directory / POSITIONS)
    mask = _read_8_bit_png(directory / MASK, "L") > 127
    if positions.shape[:2] != mask.shape:
        raise GimError(f"expected {MASK} and {POSITIONS} to be of one size")
    arrays = {
        "mask": mask,
        "positions": positions * mask[..., None],
        "albedo_srgb": _read_8_bit_png(directory / ALBEDO, "RGBA"),
    }
    for name, file_name in MAP_FILES.items():
        if (directory / file_name).exists():
            arrays[name] = _read_8_bit_png(directory / file_name, "RGB")
    if (directory / NORMALS).exists():
        normals = _read_16_bit_png(directory / NORMALS)
        # No level is exactly 0.
        arrays["normals"] = np.where(np.abs(normals) < 1 / HALF_RANGE, 0, normals).astype(
            np.float16
        )
    return header, arrays


def check_image_size(*sizes: int) -> None:
    if max(sizes) > MAX_RESOLUTION:
        raise GimError(f"its images are larger than {MAX_RESOLUTION}×{MAX_RESOLUTION}")


def _write_16_bit_png(path: Path, levels: np.ndarray) -> None:
    with path.open("wb") as file:
        writer = png.Writer(len(levels), len(levels), greyscale=False, bitdepth=16, compression=1)
        writer.write_packed(file, (row.tobytes() for row in levels.astype(">u2")))


def _read_16_bit_png(path: Path) -> np.ndarray:
    """(H, W, 3) float32 in [-1, 1]."""
    width, height, rows, details = png.Reader(bytes=path.read_bytes()).read()
    if details["bitdepth"] != 16 or details["planes"] < 3:
        raise GimError(f"expected {path.name} as 16-bit RGB; save it again with 16 bits a channel")
    check_image_size(width, height)
    levels = np.array([np.frombuffer(row, np.uint16) for row in rows]).reshape(height, width, -1)
    return (levels[..., :3] / HALF_RANGE - 1).astype(np.float32)


def _read_8_bit_png(path: Path, mode: str) -> np.ndarray:
    with Image.open(path) as image:
        check_image_size(*image.size)
        return np.array(image.convert(mode))
