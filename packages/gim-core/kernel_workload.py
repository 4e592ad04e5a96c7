"""Call gim-core's common kernels with their usual types, on small inputs. hatch_build.py runs it.

python kernel_workload.py encoding|decoding
"""

import sys
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).with_name("src")))

import gim_core
from gim_core import GeometryImage, MaterialMaps, Mesh, Tile
from gim_core.image.tiles import RING_POINTS, ROW_COUNT, assemble_charts

GENERATOR = np.random.default_rng(0)


def build_texture(resolution: int, channel_count: int) -> np.ndarray:
    return GENERATOR.integers(128, 256, (resolution, resolution, channel_count), np.uint8)


def build_box_mesh() -> Mesh:
    """Six charts of two triangles."""
    u, v = np.array([[-1.0, 1, 1, -1], [-1, -1, 1, 1]])
    sides = [
        np.roll(np.c_[sign * u, v, np.full(4, sign)], axis, axis=1)
        for axis in range(3)
        for sign in (1, -1)
    ]
    faces = (4 * np.arange(6)[:, None, None] + [[0, 1, 2], [0, 2, 3]]).reshape(-1, 3)
    uv = np.concatenate([np.c_[(u + 1.2 + 2.4 * side) / 15, (v + 1.2) / 15] for side in range(6)])
    return Mesh(
        np.concatenate(sides), faces.astype(np.int32), uv.astype(np.float32), build_texture(256, 4)
    )


def build_tiled_image() -> GeometryImage:
    """Two spheres."""
    polar, azimuth = np.mgrid[0 : np.pi : ROW_COUNT * 1j, 0 : 2 * np.pi : 2 * np.pi / RING_POINTS]
    radius = np.sin(polar).round(6)
    sphere = np.dstack([radius * np.sin(azimuth), np.cos(polar), radius * np.cos(azimuth)]) / 3
    positions, mask = assemble_charts(np.stack([sphere - 0.5, sphere + 0.5]), [0, 1], 36)
    tiles = Tile(0, "first"), Tile(1, "second", metalness=1.0, emission=1.0)
    return GeometryImage(positions, mask, build_texture(36, 4), exact_seams=True, tiles=tiles)


def build_generated_image() -> GeometryImage:
    """A noisy tube in two charts."""
    height, angle = np.mgrid[0.8:-0.8:256j, 0 : 2 * np.pi : 256j]
    positions = np.dstack([np.sin(angle) / 4, height, np.cos(angle) / 4])
    positions += GENERATOR.normal(0, 5e-4, positions.shape)
    mask = np.ones((256, 256), bool)
    mask[128] = mask[40, 40] = False
    return GeometryImage(positions.astype(np.float32), mask, build_texture(256, 4))


def run_encoding(directory: Path) -> None:
    box = build_box_mesh()
    maps = MaterialMaps(orm=build_texture(16, 3), tangent_normals=build_texture(16, 3))
    variants = (
        box,
        replace(box, uv=box.uv * 0, albedo_srgb=build_texture(1, 4)),
        replace(box, colours_linear=np.full((24, 4), 0.5, np.float32), maps=maps),
        replace(box, faces=np.r_[box.faces, box.faces[:, ::-1]]),
    )
    for mesh in variants:
        for name in ("box.glb", "box.obj"):
            mesh.export(directory / name)
            image = gim_core.encode(directory / name, 32)
        gim_core.decode(image, faces=100).export(directory / "result.glb")
    gim_core.encode(box.export(directory / "box.stl")[0], 32)
    gim_core.encode(box, 32, coordinates="cylindrical", albedo_resolution=64)
    gim_core.encode(box, 32, cell_texels=8)


def run_decoding(directory: Path) -> None:
    for image in (build_tiled_image(), build_generated_image()):
        for budget in (10_000, 300):
            mesh = gim_core.decode(image, clean=True, faces=budget, size=1.0, ground=True)
        for suffix in (".glb", ".obj", ".ply", ".stl"):
            mesh.export(directory / f"mesh{suffix}")
        mesh = gim_core.finish(mesh, palette="#804020", parts="single")
        asset = gim_core.build_asset(mesh, "asset", lods=2, collision="godot")
        asset.export(directory / "asset.glb")
        gim_core.render(mesh, 32)
        gim_core.render(mesh, 32, smooth=True)
        gim_core.load_mesh(directory / "mesh.glb")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        {"encoding": run_encoding, "decoding": run_decoding}[sys.argv[1]](Path(scratch))
