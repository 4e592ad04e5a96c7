"""STL stores neither an up axis nor a unit. Slicers assume Z up and millimetres."""

import re
from typing import NamedTuple

import numpy as np

UNITS_PER_METRE = {"mm": 1000.0, "m": 1.0}
_OWN_HEADER = re.compile(rb"GIMDiffusion \S+(?: (mm|m) ([yz])-up)?")


class StlFrame(NamedTuple):
    units: str = "mm"
    up: str = "z"

    def format_header(self) -> str:
        return f"{self.units} {self.up}-up"

    def restore_vertices(self, vertices: np.ndarray) -> np.ndarray:
        """Convert (V, 3) coordinates in this frame to float64 metres, Y up."""
        metres = vertices.astype(np.float64) / UNITS_PER_METRE[self.units]
        return metres[:, [0, 2, 1]] * (1, 1, -1) + 0.0 if self.up == "z" else metres


def parse_stl_frame(header: bytes) -> StlFrame:
    """Only our own files state their frame. Those that predate that are in metres, Y up."""
    if not (match := _OWN_HEADER.match(header)):
        return StlFrame()
    return StlFrame(match[1].decode(), match[2].decode()) if match[1] else StlFrame("m", "y")
