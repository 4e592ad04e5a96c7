"""Each tile's oriented bounding box. Within it, all boxes are one shape, as are all cylinders.

An error in the shape code then shrinks with the part, so a thin, slanted leg stays a leg.
"""

import torch
from torch import Tensor
from torch.nn.functional import normalize, one_hot

from gim_core.image import RING_POINTS, ROW_COUNT

MIN_HALF_EXTENT = 1e-3
# The world's axes replace a part's own if their box has less than this fraction of the volume.
ALIGNED_VOLUME_RATIO = 0.9


def fit_boxes(charts: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Split (N, ROW_COUNT, RING_POINTS, 3) charts into boxes and what lies within them.

    Returns (N, 3) centres and half extents, (N, 3, 3) frames whose rows are the box's axes, and
    (N, ROW_COUNT × RING_POINTS, 3) points in [-1, 1].
    """
    points = charts.flatten(1, 2)
    frames = _estimate_frames(charts)
    aligned = align_frames(frames)
    own, world = (_measure_boxes(points @ each.mT)[1].prod(dim=1) for each in (frames, aligned))
    frames = torch.where((world < ALIGNED_VOLUME_RATIO * own)[:, None, None], aligned, frames)
    local = points @ frames.mT
    centres, half_extents = _measure_boxes(local)
    local = (local - centres[:, None]) / half_extents[:, None]
    return (centres[:, None] @ frames)[:, 0], half_extents, frames, local


def build_frames(first: Tensor, sweep: Tensor) -> Tensor:
    """(N, 3, 3) rotations whose second row is along `sweep`, and whose first is near `first`."""
    sweep = normalize(sweep, dim=1)
    first = normalize(first - sweep * (first * sweep).sum(dim=1, keepdim=True), dim=1)
    return torch.stack([first, sweep, torch.linalg.cross(first, sweep)], dim=1)


def align_frames(frames: Tensor) -> Tensor:
    """The nearest frames whose axes are the world's."""
    sweep = one_hot(frames[:, 1].abs().argmax(dim=1), 3)
    first = one_hot((frames[:, 0].abs() - 2 * sweep).argmax(dim=1), 3)
    signs = torch.where(frames < 0, -1.0, 1.0)
    return build_frames(first * signs[:, 0], sweep * signs[:, 1])


def _estimate_frames(charts: Tensor) -> Tensor:
    """The rings' first Fourier mode spans the section's plane.

    The middle rings count most, as the modes of a closed loop would otherwise cancel.
    """
    angles = torch.arange(RING_POINTS, device=charts.device) * (2 * torch.pi / RING_POINTS)
    window = torch.hann_window(ROW_COUNT, periodic=False, device=charts.device)
    ring = torch.einsum("r,nrpk->npk", window, charts)
    first, second = angles.cos() @ ring, angles.sin() @ ring
    sweep = torch.linalg.cross(normalize(second, dim=1), normalize(first, dim=1))
    degenerate = (sweep.norm(dim=1) < 1e-3)[:, None, None]
    return torch.where(degenerate, torch.eye(3, device=charts.device), build_frames(first, sweep))


def _measure_boxes(points: Tensor) -> tuple[Tensor, Tensor]:
    low, high = points.mT.contiguous().aminmax(dim=2)
    return (low + high) / 2, ((high - low) / 2).clamp(min=MIN_HALF_EXTENT)
