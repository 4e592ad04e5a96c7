"""Convert many files on every core."""

from gim_core.batch.conversions import decode_files, encode_files
from gim_core.batch.discovery import find_images, find_meshes, is_image_directory, plan_outputs
from gim_core.batch.runner import FileResult, convert_files

__all__ = [
    "FileResult",
    "convert_files",
    "decode_files",
    "encode_files",
    "find_images",
    "find_meshes",
    "is_image_directory",
    "plan_outputs",
]
