"""The geometry image. docs/formats.md describes it and its files."""

import json
import zipfile
from dataclasses import asdict, dataclass, field
from typing import Any, BinaryIO, get_args

import numpy as np

from gim_core.errors import GimError
from gim_core.files import PathLike, check_output, stage_output
from gim_core.geometry.material_maps import MaterialMaps
from gim_core.image.coordinates import Coordinates, to_cartesian
from gim_core.image.png_io import write_pngs
from gim_core.image.texel_attributes import (
    compute_grid_normals,
    downsample_image,
    label_texel_charts,
)
from gim_core.image.tile_maps import build_tile_maps
from gim_core.image.tiles import TILE_TEXELS, Tile

FORMAT_VERSION = 2
# Each array's trailing dimensions and type.
ARRAY_TYPES = {
    "mask": ((), "bool"),
    "positions": ((3,), "float32"),
    "albedo_srgb": ((4,), "uint8"),
    "orm": ((3,), "uint8"),
    "emission_srgb": ((3,), "uint8"),
    "normals": ((3,), "float16"),
}


@dataclass(frozen=True)
class EncodingReport:
    """What encoding did. The shares are fractions of the source's surface area, from 0 to 1."""

    charts: int
    artist_uv_share: float
    lost_share: float
    overlap_share: float


@dataclass(frozen=True, eq=False)
class GeometryImage:
    """A surface as images.

    Attributes:
        positions: (R, R, 3) float32 in [-1, 1], in `coordinates`; 0 outside the mask.
        mask: (R, R) bool, true on the charts.
        albedo_srgb: (A, A, 4) uint8 colour and alpha, over the same square.
        centre, scale: A source point is `centre + scale * point` for a Cartesian point.
        exact_seams: Whether charts that meet hold identical points, as `encode` arranges.
            Otherwise `decode` has to search for the seams.
        report: Present on images that came from `encode`.
        tiles: Present in the tiled layout, with an entry for each tile that holds a part.
        maps: Occlusion, roughness, metalness and emission, each square.
        normals: (N, N, 3) float16 object-space shading normals over the same square, or None.
            `decode` turns them into a normal map.
    """

    positions: np.ndarray
    mask: np.ndarray
    albedo_srgb: np.ndarray
    coordinates: Coordinates = "cartesian"
    centre: tuple[float, ...] = (0.0, 0.0, 0.0)
    scale: float = 1.0
    exact_seams: bool = False
    report: EncodingReport | None = None
    tiles: tuple[Tile, ...] | None = None
    maps: MaterialMaps = field(default_factory=MaterialMaps)
    normals: np.ndarray | None = None

    def __post_init__(self) -> None:
        if self.maps.tangent_normals is not None:
            raise GimError("expected object-space normals, got maps.tangent_normals")
        for name, array in self.arrays.items():
            channels, dtype = ARRAY_TYPES[name]
            resolution = len(self.mask if name == "positions" else array)
            shape = (resolution, resolution, *channels)
            if array.shape != shape or array.dtype != dtype or not array.size:
                raise GimError(
                    f"expected {name} as {dtype} {shape}, got {array.dtype} {array.shape}"
                )
        check_coordinates(self.coordinates)
        if len(self.centre) != 3 or not np.isfinite([*self.centre, self.scale]).all():
            raise GimError(
                f"expected a finite scale and a finite 3D centre, got {self.scale}, {self.centre}"
            )
        if self.scale <= 0 or not np.isfinite(self.positions).all():
            raise GimError("expected a positive scale and finite positions")
        if self.normals is not None and not _is_finite_float16(self.normals):
            raise GimError("expected finite normals")
        if self.tiles is not None:
            self._check_tiles(self.tiles)

    def _check_tiles(self, tiles: tuple[Tile, ...]) -> None:
        grid_size, remainder = divmod(self.resolution, TILE_TEXELS)
        if remainder:
            raise GimError(
                f"expected a tiled image's resolution to be a multiple of {TILE_TEXELS}, "
                f"got {self.resolution}"
            )
        gutters = slice(TILE_TEXELS - 1, None, TILE_TEXELS)
        if self.mask[gutters].any() or self.mask[:, gutters].any():
            raise GimError("expected the mask to be false in each tile's last row and column")
        rows = self.mask.reshape(grid_size, TILE_TEXELS, -1).any(axis=1)
        occupied = np.flatnonzero(rows.reshape(-1, TILE_TEXELS).any(axis=1)).tolist()
        if (indices := [tile.index for tile in tiles]) != occupied:
            raise GimError(f"expected tiles with the mask's indices {occupied}, got {indices}")

    @property
    def resolution(self) -> int:
        return len(self.mask)

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        """The arrays that a file stores, by name."""
        required = {"mask": self.mask, "positions": self.positions, "albedo_srgb": self.albedo_srgb}
        return (
            required
            | self.maps.images
            | ({} if self.normals is None else {"normals": self.normals})
        )

    def get_material_maps(self) -> MaterialMaps:
        """`maps`, or in a tiled image without any, those that the tiles' factors give."""
        if self.tiles and not self.maps.images:
            return build_tile_maps(self.tiles, self.resolution, self.albedo_srgb)
        return self.maps

    def compute_normals(self) -> np.ndarray:
        """(R, R, 3) float32 unit x, y, z; 0 outside the mask.

        They are the stored `normals` if there are any, and otherwise those of the positions.
        """
        if self.normals is None:
            return compute_grid_normals(self.get_cartesian_positions(), self.mask)
        normals = downsample_image(self.normals, self.resolution)
        lengths = np.linalg.norm(normals, axis=2, keepdims=True)
        return normals / np.maximum(lengths, 1e-12) * self.mask[..., None]

    def compute_chart_index(self) -> np.ndarray:
        """(R, R) int32 index of each texel's chart, from the largest down; -1 outside the mask."""
        return label_texel_charts(self.mask)

    def get_cartesian_positions(self) -> np.ndarray:
        """(R, R, 3) float32 x, y, z in [-1, 1], whatever `coordinates` is."""
        return self.positions if self.coordinates == "cartesian" else to_cartesian(self.positions)

    def format_header(self) -> str:
        """Everything but the images, as JSON. An image without maps or normals is version 1."""
        is_plain = not self.maps.images and self.normals is None
        return json.dumps(
            {
                "format": "geometry-image",
                "version": 1 if is_plain else FORMAT_VERSION,
                "coordinates": self.coordinates,
                "centre": self.centre,
                "scale": self.scale,
                "exact_seams": self.exact_seams,
                "report": self.report and asdict(self.report),
            }
            | ({} if self.tiles is None else {"tiles": [vars(tile) for tile in self.tiles]})
            | ({} if is_plain else {"emission_strength": self.maps.emission_strength})
        )

    def write(self, file: BinaryIO) -> None:
        """Write the .npz format to an open file."""
        # np.savez_compressed's fixed level takes twice as long, for a file that is 2% smaller.
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, array in {"header": np.array(self.format_header()), **self.arrays}.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                    np.save(entry, array, allow_pickle=False)

    def save(self, path: PathLike) -> None:
        """Write a .npz file."""
        check_output(path, ".npz")
        with stage_output(path) as temporary, temporary.open("wb") as file:
            self.write(file)

    def save_pngs(self, directory: PathLike) -> None:
        """Write a new directory of PNG files, with 16 bits for each coordinate."""
        with stage_output(directory) as temporary:
            temporary.mkdir()
            write_pngs(temporary, self.format_header(), self.arrays)


def _is_finite_float16(values: np.ndarray) -> bool:
    """`np.isfinite` takes ten times as long. Infinity and NaN have every exponent bit set."""
    return bool((values.view(np.uint16) & 0x7FFF).max() < 0x7C00)


def check_coordinates(coordinates: str) -> None:
    if coordinates not in get_args(Coordinates):
        raise GimError(f"expected cartesian or cylindrical coordinates, got {coordinates!r}")


def parse_header(text: str) -> dict[str, Any]:
    """Turn `GeometryImage.format_header` back into constructor arguments, except `maps`."""
    header = json.loads(text)
    if header["version"] > FORMAT_VERSION:
        raise GimError(
            f"format version {header['version']} is newer than {FORMAT_VERSION}; upgrade gim-core"
        )
    return {
        "coordinates": header["coordinates"],
        "centre": tuple(header["centre"]),
        "scale": header["scale"],
        "exact_seams": header["exact_seams"],
        "report": header["report"] and EncodingReport(**header["report"]),
        "tiles": tuple(Tile(**tile) for tile in header["tiles"]) if "tiles" in header else None,
    }
