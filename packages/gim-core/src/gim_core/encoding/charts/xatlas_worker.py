"""Run xatlas on each mesh that arrives on standard input. `xatlas_process.py` starts this script.

A request is two uint64 counts, float32 points and uint32 faces. The reply is float32 corner UVs.
"""

import sys

import numpy as np
import xatlas

if __name__ == "__main__":
    read = sys.stdin.buffer.read
    while header := read(16):
        point_count, face_count = np.frombuffer(header, np.uint64).tolist()
        points = np.frombuffer(read(12 * point_count), np.float32).reshape(-1, 3)
        atlas = xatlas.Atlas()
        atlas.add_mesh(points, np.frombuffer(read(12 * face_count), np.uint32).reshape(-1, 3))
        # Its packing is discarded, so make that as cheap as possible.
        packing = xatlas.PackOptions()
        packing.texels_per_unit, packing.rotate_charts = 0.25, False
        atlas.generate(xatlas.ChartOptions(), packing)
        _, faces, uv = atlas[0]
        sys.stdout.buffer.write(uv[faces].reshape(face_count, 3, 2).astype(np.float32).tobytes())
        sys.stdout.buffer.flush()
