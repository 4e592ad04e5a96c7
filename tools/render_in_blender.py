"""Runs inside Blender for `compare_materials.py`: render each glTF file under a moving sun."""

import json
import sys

import bpy
import numpy as np
from mathutils import Vector

# The importer of Debian 12's Blender uses a name that its numpy has dropped.
if "bool" not in vars(np):
    np.bool = bool

SAMPLE_COUNT, SUN_STRENGTH, SUN_RADIANS, SKY_LEVEL = 32, 3.0, 0.2, 0.3
# Directions from the object, with Blender's Z up and its front at -Y.
CAMERA_DIRECTION = Vector((0.5, -1, 0.45)).normalized()
SUN_DIRECTIONS = [(-1, -0.6, 0.3), (-0.3, -0.6, 1), (1, -0.4, 0.5), (0.2, -1, -0.5)]


def point_from(blender_object: bpy.types.Object, direction: Vector) -> None:
    blender_object.rotation_euler = direction.to_track_quat("Z", "Y").to_euler()


def render_file(path: str, bounds: np.ndarray, pixels: int) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=path)
    for light in [entry for entry in bpy.data.objects if entry.type == "LIGHT"]:
        bpy.data.objects.remove(light)
    scene, diagonal = bpy.context.scene, float(np.linalg.norm(bounds[1] - bounds[0]))
    x, y, z = bounds.mean(axis=0)
    bpy.ops.object.camera_add(location=Vector((x, -z, y)) + CAMERA_DIRECTION * 2 * diagonal)
    scene.camera = bpy.context.object
    point_from(scene.camera, CAMERA_DIRECTION)
    camera = scene.camera.data
    camera.type, camera.ortho_scale = "ORTHO", 0.85 * diagonal
    camera.clip_start, camera.clip_end = diagonal, 3 * diagonal
    scene.world = bpy.data.worlds.new("sky")
    scene.world.color = (SKY_LEVEL,) * 3
    bpy.ops.object.light_add(type="SUN")
    sun = bpy.context.object
    sun.data.energy, sun.data.angle = SUN_STRENGTH, SUN_RADIANS

    scene.render.engine, scene.cycles.samples = "CYCLES", SAMPLE_COUNT
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.render.threads_mode, scene.render.threads = "FIXED", 1
    scene.render.film_transparent = scene.render.use_persistent_data = True
    scene.render.dither_intensity, scene.view_settings.view_transform = 0, "Standard"
    scene.render.resolution_x = scene.render.resolution_y = pixels
    for frame, direction in enumerate(SUN_DIRECTIONS):
        point_from(sun, Vector(direction))
        scene.render.filepath = f"{path}-{frame}.png"
        bpy.ops.render.render(write_still=True)


text, *paths = sys.argv[sys.argv.index("--") + 1 :]
settings = json.loads(text)
for name in paths:
    render_file(name, np.array(settings["bounds"]), settings["pixels"])
