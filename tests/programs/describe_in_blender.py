"""Runs inside Blender: import the files named after `--` into one scene, and describe each."""

import json
import sys
from pathlib import Path

import bpy
import numpy as np

# The importer of Debian 12's Blender uses a name that its numpy has dropped.
if "bool" not in vars(np):
    np.bool = bool


def describe_object(blender_object):
    entry = {"properties": sorted(blender_object.keys())}
    if blender_object.type == "MESH":
        mesh = blender_object.data
        points = np.array([blender_object.matrix_world @ vertex.co for vertex in mesh.vertices])
        points = points[:, [0, 2, 1]] * (1, 1, -1)  # Back to Y up.
        nodes = [node for material in mesh.materials for node in material.node_tree.nodes]
        entry |= {
            "bounds": [points.min(axis=0).tolist(), points.max(axis=0).tolist()],
            "vertex_count": len(points),
            "face_count": len(mesh.polygons),
            "materials": [material.name for material in mesh.materials],
            "image_widths": [node.image.size[0] for node in nodes if node.type == "TEX_IMAGE"],
        }
    return entry


bpy.ops.wm.read_factory_settings(use_empty=True)
for name in sys.argv[sys.argv.index("--") + 1 :]:
    earlier = set(bpy.data.objects)
    bpy.ops.import_scene.gltf(filepath=name)
    bpy.context.view_layer.update()
    found = {each.name: describe_object(each) for each in set(bpy.data.objects) - earlier}
    Path(f"{name}.blender.json").write_text(json.dumps(found))
