"""A named mesh with its levels of detail and collision hulls."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from gim_core.editing.collision import build_collision_hulls
from gim_core.editing.convex_hulls import Hull
from gim_core.editing.levels_of_detail import MAX_LEVELS, build_levels
from gim_core.errors import GimError
from gim_core.files import PathLike, check_output, stage_output
from gim_core.geometry.node_names import (
    NAME_KEY,
    build_collider_name,
    build_level_name,
    get_asset_name,
    name_part_nodes,
)
from gim_core.geometry.normals import CREASE_DEGREES
from gim_core.geometry.parts import Parts
from gim_core.mesh import Mesh
from gim_core.texture.normal_maps import transfer_normal_map
from gim_core.write import check_export_options
from gim_core.write.glb_scene import SceneObject, encode_scene

Engine = Literal["unreal", "godot"]
MAX_NAME_BYTES = 200
# Windows rejects these characters and names, and engines ignore a file that begins with a dot.
INVALID_NAME = re.compile(
    r'[<>:"/\\|?*]|^[. ]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Asset:
    """Attributes:
    name: That of its nodes and materials.
    levels: The most detailed first. All have the same coordinates and textures.
    hulls: Convex collision shapes, whose nodes are named for the engine `collision`.
    crease_degrees: Edges that bend more than this are shaded sharp.
    """

    name: str
    levels: tuple[Mesh, ...]
    hulls: tuple[Hull, ...] = ()
    collision: Engine | None = None
    crease_degrees: float = CREASE_DEGREES

    @property
    def mesh(self) -> Mesh:
        return self.levels[0]

    def export(
        self,
        path: PathLike,
        *,
        quads: bool = False,
        up: str | None = None,
        units: str | None = None,
    ) -> list[Path]:
        """As `Mesh.export`. Only GLB holds several levels or hulls."""
        path = Path(path)
        if not self._is_joined:
            return self._get_named_level(0).export(
                path, quads=quads, crease_degrees=self.crease_degrees, up=up, units=units
            )
        check_asset_options(len(self.levels), self.collision, suffix=path.suffix)
        check_export_options(path.suffix, quads, up, units=units)
        check_output(path, ".glb")
        content = encode_scene([self.build_scene_object()], self.bake_normals(), self.name)
        with stage_output(path) as temporary:
            temporary.write_bytes(content)
        return [path]

    def bake_normals(self) -> Mesh:
        """`mesh`, with any normal map converted to the normals that `crease_degrees` gives."""
        if self.crease_degrees == CREASE_DEGREES:
            return self.mesh
        return transfer_normal_map(self.mesh, self.mesh, self.crease_degrees)

    def build_scene_object(self) -> SceneObject:
        render_name = build_level_name(self.name, 0, len(self.levels))
        return SceneObject(
            name=self.name,
            meshes=[self._name_nodes(level) for level in range(len(self.levels))],
            colliders={
                build_collider_name(self.collision or "", render_name, index): hull
                for index, hull in enumerate(self.hulls)
            },
            crease_degrees=self.crease_degrees,
        )

    @property
    def _is_joined(self) -> bool:
        """Engines switch levels and attach hulls by node, so each level must be one node."""
        return len(self.levels) > 1 or bool(self.hulls)

    def _get_named_level(self, level: int) -> Mesh:
        mesh = self.levels[level]
        if get_asset_name(mesh.metadata) == self.name:
            return mesh
        return replace(mesh, grouping=mesh.parts, metadata={**mesh.metadata, NAME_KEY: self.name})

    def _name_nodes(self, level: int) -> Mesh:
        mesh = self._get_named_level(level)
        if not self._is_joined:
            return name_part_nodes(mesh)
        name = build_level_name(self.name, level, len(self.levels))
        return replace(mesh, grouping=Parts((name,), np.zeros(len(mesh.faces), np.int64)))


def build_asset(
    mesh: Mesh,
    name: str,
    *,
    lods: int = 1,
    collision: Engine | None = None,
    crease_degrees: float = CREASE_DEGREES,
) -> Asset:
    """Add levels of detail and collision hulls to a finished mesh.

    Args:
        lods: The number of levels, including `mesh`. Each has half the triangles of the previous.
        collision: The engine for which at most 8 convex hulls of at most 32 vertices are named.
    """
    check_asset_options(lods, collision, crease_degrees)
    if not name:
        raise GimError("expected a name for the asset, got an empty string")
    return Asset(
        name=name,
        levels=tuple(build_levels(mesh, lods)),
        hulls=tuple(build_collision_hulls(mesh)) if collision else (),
        collision=collision,
        crease_degrees=crease_degrees,
    )


def check_asset_options(
    lods: int = 1,
    collision: str | None = None,
    crease_degrees: float = CREASE_DEGREES,
    suffix: str = ".glb",
) -> None:
    """Reject options that are invalid for every mesh, before any computation."""
    if not 1 <= lods <= MAX_LEVELS:
        raise GimError(f"expected lods from 1 to {MAX_LEVELS}, got {lods}")
    if collision not in (None, *get_args(Engine)):
        raise GimError(f"expected collision as {' or '.join(get_args(Engine))}; got {collision!r}")
    check_export_options(".glb", crease_degrees=crease_degrees)
    if (lods > 1 or collision) and suffix.lower() != ".glb":
        raise GimError(f"{'lods' if lods > 1 else 'collision'} needs a .glb file, got {suffix}")


def check_name(name: str) -> None:
    """Reject a `name` that is not a file's stem on every system."""
    is_valid = name.isprintable() and 1 <= len(name.encode()) <= MAX_NAME_BYTES
    if not is_valid or INVALID_NAME.search(name):
        raise GimError(
            f'expected a name that is valid as a file name, without <>:"/\\|?* or a dot at either '
            f"end, of 1 to {MAX_NAME_BYTES} bytes; got {name!r}"
        )
