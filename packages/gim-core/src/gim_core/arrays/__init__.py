"""Compiled kernels and array algorithms that know nothing of meshes."""

from gim_core.arrays.dilation import dilate_image
from gim_core.arrays.grouping import label_components, label_rows
from gim_core.arrays.jit import compile_kernel

__all__ = ["compile_kernel", "dilate_image", "label_components", "label_rows"]
