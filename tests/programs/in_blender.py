"""Runs inside Blender: import each file named after `--`, and describe and render it beside it."""

import json
import sys
from pathlib import Path

import bpy
import numpy as np

# The importer of Debian 12's Blender uses a name that its numpy has dropped.
if "bool" not in vars(np):
    np.bool = bool


def describe_object(blender_object):
    points = np.array(
        [blender_object.matrix_world @ vertex.co for vertex in blender_object.data.vertices]
    )
    shader = blender_object.active_material.node_tree.nodes["Principled BSDF"]
    return {
        "bounds": [points.min(axis=0).tolist(), points.max(axis=0).tolist()],
        "corner_counts": np.bincount(
            [len(face.vertices) for face in blender_object.data.polygons], minlength=5
        ).tolist(),
        "metallic": shader.inputs["Metallic"].default_value,
        "roughness": shader.inputs["Roughness"].default_value,
        "textured": [socket.name.split()[0] for socket in shader.inputs if socket.is_linked],
        "properties": {
            key: str(value) for key, value in (blender_object.parent or blender_object).items()
        },
    }


def render_front(path):
    """Four metres across, under an even white sky, so that a surface shows its own colour."""
    scene = bpy.context.scene
    bpy.ops.object.camera_add(location=(0, -10, 1.5), rotation=(np.pi / 2, 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 4
    scene.world = bpy.data.worlds.new("white")
    scene.world.color = (1, 1, 1)
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 16, False
    scene.view_settings.view_transform = "Standard"
    scene.render.resolution_x = scene.render.resolution_y = 80
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)


for name in sys.argv[sys.argv.index("--") + 1 :]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    (bpy.ops.import_scene.gltf if name.endswith(".glb") else bpy.ops.wm.obj_import)(filepath=name)
    bpy.context.view_layer.update()
    found = {
        blender_object.name: describe_object(blender_object)
        for blender_object in bpy.data.objects
        if blender_object.type == "MESH"
    }
    Path(f"{name}.json").write_text(json.dumps(found))
    render_front(f"{name}.png")
