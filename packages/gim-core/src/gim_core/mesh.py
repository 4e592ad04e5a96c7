"""The mesh that decoding and sampling return."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from gim_core.files import PathLike
from gim_core.geometry.normals import CREASE_DEGREES
from gim_core.geometry.textured_mesh import TexturedMesh
from gim_core.write import write_mesh

if TYPE_CHECKING:
    import trimesh

DECIMATION_ERROR_KEY = "decimation_error"


@dataclass(frozen=True, eq=False)
class Mesh(TexturedMesh):
    """A `TexturedMesh`, which documents the fields, that can be exported."""

    @property
    def decimation_error(self) -> float | None:
        """The 99th percentile of the distances from the vertices before decimation to this mesh.

        It is a fraction of the bounding box's diagonal, or None if the mesh was not decimated.
        """
        error = self.metadata.get(DECIMATION_ERROR_KEY)
        return error if isinstance(error, float) else None

    def export(
        self,
        path: PathLike,
        *,
        quads: bool = False,
        up: str | None = None,
        units: str | None = None,
        crease_degrees: float = CREASE_DEGREES,
    ) -> list[Path]:
        """Write GLB, OBJ, PLY or STL, as the suffix says. Returns every file written.

        Args:
            quads: Whether to join pairs of triangles, in OBJ or PLY.
            up: "y", or "z" in any format but GLB. By default only STL is Z up.
            units: "mm" or "m", in STL. By default it is in millimetres, and the rest in metres.
            crease_degrees: Edges that bend more than this are shaded sharp.

        Warns:
            OpenMeshWarning: An STL is not closed.
        """
        return write_mesh(self, Path(path), quads, up, crease_degrees, units)

    def to_trimesh(self) -> trimesh.Trimesh:
        import trimesh  # Slow to import, and nothing else here needs it.

        material = self.to_surface().materials[0]
        images = {slot: texture.image for slot, texture in material.pbr.textures.items()}
        converted = trimesh.visual.material.PBRMaterial(
            baseColorTexture=material.texture_srgb,
            metallicFactor=material.pbr.metalness,
            roughnessFactor=material.pbr.roughness,
            metallicRoughnessTexture=images.get("roughness"),
            occlusionTexture=images.get("occlusion"),
            normalTexture=images.get("normal"),
            emissiveTexture=images.get("emission"),
            emissiveFactor=[float("emission" in images)] * 3,
        )
        visual = trimesh.visual.TextureVisuals(self.uv * (1, -1) + (0, 1), converted)
        if self.colours_linear is not None:
            visual.vertex_attributes["color"] = self.colours_linear
        return trimesh.Trimesh(self.vertices, self.faces, visual=visual, process=False)
