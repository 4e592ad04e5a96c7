"""Results as the server keeps them, and the settings that a tab applies to one."""

import glob
import secrets
import threading
from dataclasses import dataclass, replace
from functools import lru_cache

import gim_core
from gim_core import GimError, Mesh
from gimdiff.ui.messages import record_notes

MAX_STORED_BYTES = 2**30


@dataclass(frozen=True, eq=False, kw_only=True)
class Draft:
    """A mesh with all its triangles and parts, so that settings can change without a new run.

    Attributes:
        stem: Of the names of downloaded files.
        default_faces: The budget if the settings have none. None keeps every triangle.
        is_grounded: Whether the finished mesh stands on the origin.
        geometry_image: The content of an .npz file, for a converted upload.
    """

    mesh: Mesh
    stem: str
    default_faces: int | None = None
    is_grounded: bool = False
    geometry_image: bytes = b""

    def __post_init__(self) -> None:
        # Settings refer to parts by index, so decimation must not regroup them.
        object.__setattr__(self, "mesh", replace(self.mesh, grouping=self.mesh.parts))

    @property
    def byte_count(self) -> int:
        mesh = self.mesh
        arrays = mesh.vertices, mesh.faces, mesh.uv, mesh.albedo_srgb, *mesh.maps.images.values()
        return sum(array.nbytes for array in arrays) + len(self.geometry_image)

    def get_part_names(self, indices: tuple[int, ...]) -> list[str]:
        names = self.mesh.parts.names
        if not all(0 <= index < len(names) for index in indices):
            raise GimError(f"expected part indices from 0 to {len(names) - 1}, got {indices}")
        return [names[index] for index in sorted(set(indices))]


@dataclass(frozen=True)
class Settings:
    """The triangle budget, the longest side in metres, and the indices of dropped parts."""

    faces: int | None = None
    size: float | None = None
    dropped: tuple[int, ...] = ()


@lru_cache(maxsize=4)
def finish_draft(draft: Draft, settings: Settings) -> tuple[Mesh, list[str]]:
    """The mesh that is displayed, downloaded and edited, and the notes on making it."""
    dropped_names = draft.get_part_names(settings.dropped)
    if len(dropped_names) == len(draft.mesh.parts.names):
        raise GimError("every part is dropped; restore at least one")
    with record_notes() as notes:
        mesh = gim_core.finish(
            draft.mesh,
            drop=[glob.escape(name) for name in dropped_names],
            faces=settings.faces or draft.default_faces,
            size=settings.size,
            ground=draft.is_grounded,
        )
    return mesh, notes


class DraftStore:
    """Drafts under unguessable ids. The least recently used are evicted above `max_bytes`."""

    def __init__(self, max_bytes: int = MAX_STORED_BYTES) -> None:
        self._max_bytes = max_bytes
        self._drafts: dict[str, Draft] = {}
        self._lock = threading.Lock()

    def add_draft(self, draft: Draft) -> str:
        draft_id = secrets.token_urlsafe(16)
        with self._lock:
            byte_count = draft.byte_count + sum(x.byte_count for x in self._drafts.values())
            while self._drafts and byte_count > self._max_bytes:
                byte_count -= self._drafts.pop(next(iter(self._drafts))).byte_count
            self._drafts[draft_id] = draft
        return draft_id

    def get_draft(self, draft_id: str) -> Draft:
        with self._lock:
            if draft_id not in self._drafts:
                raise GimError("the server no longer has that result; make it again")
            self._drafts[draft_id] = draft = self._drafts.pop(draft_id)
        return draft
