"""Runs under a Python with bpy, libigl and scipy, for `benchmark_omages.py`.

Each line of standard input is a GLB file's path. The reply is a line with the CPU seconds of
omages' encoder for position and colour, then for all of its maps; or "failed".
"""

import os
import sys
import time
from types import ModuleType
from unittest.mock import MagicMock

import bpy
import igl
import numpy as np

# Its modules import these for plotting and training, and its encoder uses none.
UNUSED_MODULES = ["skimage", "einops", "mcubes", "matplotlib", "matplotlib.image"]
UNUSED_MODULES += ["matplotlib.pyplot", "PIL", "xgutils.vis"]
UNUSED_MODULES += [f"xgutils.{name}" for name in ("geoutil", "nputil", "sysutil")]


class Log2(int):
    """omages takes a resolution's exponent, which is not an integer for 768."""

    def __rpow__(self, base: int) -> int:
        return int(self)


def adapt_smooth_shading() -> None:
    """Blender 4.1 removed the `use_auto_smooth` argument, which omages sets to false."""
    operator_type = type(bpy.ops.object.shade_smooth)
    call = operator_type.__call__
    operator_type.__call__ = lambda self, *values, use_auto_smooth=False, **options: call(
        self, *values, **options
    )


def adapt_import(bpyutil: ModuleType) -> None:
    """Blender 5 imports into the collection that omages then links to, which is an error."""
    load_glb = bpyutil.load_glb

    def load_into_scene(path: str) -> object:
        bpy.context.view_layer.active_layer_collection = bpy.context.view_layer.layer_collection
        return load_glb(path)

    bpyutil.load_glb = load_into_scene


def adapt_libigl() -> None:
    """Since version 2.6, this function returns a count before the labels."""
    label_faces = igl.facet_components
    igl.facet_components = lambda faces: label_faces(faces)[1]


def main() -> None:
    checkout, resolution = sys.argv[1:]
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Blender and omages both print.
    sys.path.insert(0, checkout)
    sys.modules.update({name: MagicMock() for name in UNUSED_MODULES})
    from xgutils import bpyutil, omgutil

    adapt_smooth_shading()
    adapt_import(bpyutil)
    adapt_libigl()
    bake, seconds = omgutil.baking_obj, {}

    def bake_and_time(blender_object: object, resolution: int, bake_target: str) -> np.ndarray:
        start = time.process_time()
        image = bake(blender_object, resolution, bake_target)
        seconds[bake_target] = time.process_time() - start
        return image

    omgutil.baking_obj = bake_and_time
    for line in sys.stdin:
        start = time.process_time()
        try:
            omgutil.objamage_encoderv2(line.strip(), Log2(resolution), use_uint16=True)
        except Exception as error:  # It fails in many ways, as on a mesh without UVs.
            print("failed", type(error).__name__, repr(str(error)[:80]), file=replies)
            continue
        total = time.process_time() - start
        others = sum(seconds[name] for name in ("objnormal", "metal", "rough"))
        print(total - others, total, file=replies)


main()
