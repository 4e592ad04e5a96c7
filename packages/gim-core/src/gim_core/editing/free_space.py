"""Sample the empty space around a mesh, which its collision hulls should leave empty."""

import numpy as np

from gim_core.arrays.jit import compile_lean_kernel

VOXEL_COUNT, MAX_VOXELS_PER_AXIS, PADDING_VOXELS = 32**3, 96, 2
MAX_PROBES = 2048


def sample_free_space(triangles: np.ndarray) -> tuple[np.ndarray, float]:
    """Return (N, 3) probes, and the fraction of the bounding box's volume that each represents.

    They lie in the bounding box of (F, 3, 3) `triangles`, and are reachable from outside it.
    Many props have no bottom face, so nothing is reachable from below. A narrow gap is not free.
    """
    from scipy import ndimage  # Slow to import.

    low, extent = triangles.min(axis=(0, 1)), np.ptp(triangles, axis=(0, 1))
    voxel_size = max(np.cbrt(extent.prod() / VOXEL_COUNT), extent.max() / MAX_VOXELS_PER_AXIS)
    shape = (extent / voxel_size).astype(np.int64) + 1
    is_surface = np.zeros(shape, bool)
    _mark_voxels((triangles - low) / voxel_size, is_surface)
    padded = np.pad(is_surface, [(PADDING_VOXELS,) * 2, (0, PADDING_VOXELS), (PADDING_VOXELS,) * 2])
    component = ndimage.label(~ndimage.binary_dilation(padded))[0]
    inner = slice(PADDING_VOXELS, -PADDING_VOXELS)
    voxels = np.argwhere(component[inner, :-PADDING_VOXELS, inner] == component[0, -1, 0])
    rng = np.random.default_rng(0)
    chosen = voxels[rng.permutation(len(voxels))[:MAX_PROBES]]
    points = low + (chosen + rng.random(chosen.shape)) * voxel_size
    return points, max(len(voxels) / MAX_PROBES, 1) / shape.prod()


@compile_lean_kernel
def _mark_voxels(triangles: np.ndarray, is_surface: np.ndarray) -> None:
    """Mark the voxels under a barycentric grid whose spacing is below one voxel."""
    for face in range(len(triangles)):
        t, longest = triangles[face], 0.0
        for corner in range(3):
            for axis in range(3):
                longest = max(longest, abs(t[corner, axis] - t[corner - 1, axis]))
        steps = int(longest) + 1
        for i in range(steps + 1):
            for j in range(steps + 1 - i):
                b, c = i / steps, j / steps
                a = 1 - b - c
                x = min(int(a * t[0, 0] + b * t[1, 0] + c * t[2, 0]), is_surface.shape[0] - 1)
                y = min(int(a * t[0, 1] + b * t[1, 1] + c * t[2, 1]), is_surface.shape[1] - 1)
                z = min(int(a * t[0, 2] + b * t[1, 2] + c * t[2, 2]), is_surface.shape[2] - 1)
                is_surface[x, y, z] = True
