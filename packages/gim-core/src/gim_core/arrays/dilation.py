"""Dilate an image's values into its gutters."""

import numpy as np

from gim_core.arrays.jit import compile_kernel


def dilate_image(
    image: np.ndarray, valid: np.ndarray, cell_texels: int | None = None
) -> np.ndarray:
    """Copy into each invalid texel of an (H, W, K) image the nearest valid one.

    With `cell_texels`, values stay inside their own cell, and a cell with none is left as it was.
    """
    source = np.where(valid, np.arange(valid.size, dtype=np.int32).reshape(valid.shape), -1)
    queue = np.empty(valid.size, np.uint32)
    _propagate_sources(source, cell_texels or max(valid.shape), queue)
    # An unfilled texel is its own source.
    np.copyto(source, np.arange(valid.size, dtype=np.int32).reshape(valid.shape), where=source < 0)
    return image.reshape(valid.size, -1).take(source.ravel(), axis=0).reshape(image.shape)


@compile_kernel
def _propagate_sources(source: np.ndarray, cell: int, queue: np.ndarray) -> None:
    """Breadth-first search from every valid texel. `queue` holds 16-bit rows and columns."""
    height, width = source.shape
    size = 0
    for row in range(height):
        for column in range(width):
            if (
                source[row, column] >= 0
                and (
                    source[max(row - 1, 0), column]
                    | source[min(row + 1, height - 1), column]
                    | source[row, max(column - 1, 0)]
                    | source[row, min(column + 1, width - 1)]
                )
                < 0
            ):
                queue[size] = row << 16 | column
                size += 1
    head, has_cells = 0, cell < max(height, width)
    while head < size:
        row, column = int(np.int64(queue[head])) >> 16, int(np.int64(queue[head])) & 0xFFFF
        head += 1
        top, left = (row - row % cell, column - column % cell) if has_cells else (0, 0)
        for to_row, to_column in (
            (row, min(column + 1, left + cell - 1, width - 1)),
            (row, max(column - 1, left)),
            (min(row + 1, top + cell - 1, height - 1), column),
            (max(row - 1, top), column),
        ):
            if source[to_row, to_column] < 0:
                source[to_row, to_column] = source[row, column]
                queue[size] = to_row << 16 | to_column
                size += 1


def find_boundary_texels(mask: np.ndarray) -> np.ndarray:
    """The texels of a mask that lack one of their four neighbours."""
    inner = mask[:-2, 1:-1] & mask[2:, 1:-1]
    inner &= mask[1:-1, :-2]
    inner &= mask[1:-1, 2:]
    boundary = mask.copy()
    boundary[1:-1, 1:-1] &= ~inner
    return boundary
