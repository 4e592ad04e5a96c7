"""Small props made of boxes, and access to the contents of exported files."""

import json
from dataclasses import replace

import numpy as np
import trimesh

import gim_core

BROWN = (130, 85, 45)


def build_box(extents=(1, 1, 1), centre=(0, 0, 0), colour=BROWN, resolution=16):
    """Every side has the whole texture. `colour` may be an image of that resolution."""
    box = trimesh.creation.box(extents)
    corners = box.vertices[box.faces]
    axes = (np.abs(box.face_normals).argmax(axis=1)[:, None] + (1, 2)) % 3
    uv = np.take_along_axis(corners / extents + 0.5, axes[:, None], axis=2).reshape(-1, 2)
    side = np.repeat(box.face_normals @ (1, 2, 3), 3)
    table, faces = np.unique(np.c_[corners.reshape(-1, 3), uv, side], axis=0, return_inverse=True)
    albedo = np.full((resolution, resolution, 4), 255, np.uint8)
    albedo[..., :3] = colour
    uv = ((table[:, 3:5] * (resolution - 1) + 0.5) / resolution).astype(np.float32)
    return gim_core.Mesh(table[:, :3] + centre, faces.reshape(-1, 3).astype(np.int32), uv, albedo)


def build_table():
    """1.6 by 0.8 by 1 metres, with a top of 0.1 and legs of 0.1."""
    boxes = {"top": build_box((1.6, 0.1, 1), (0, 0.75, 0))}
    for index, (x, z) in enumerate([(-0.7, -0.4), (-0.7, 0.4), (0.7, -0.4), (0.7, 0.4)]):
        boxes[f"leg-{index + 1}"] = build_box((0.1, 0.7, 0.1), (x, 0.35, z))
    table = gim_core.combine(boxes)
    return replace(table, grouping=replace(table.parts, names=tuple(boxes)), metadata={})


def build_sphere(colour=BROWN, subdivisions=3):
    """Of radius 1, with UVs that are projected along z."""
    sphere = trimesh.creation.icosphere(subdivisions)
    uv = (0.5 + 0.45 * sphere.vertices[:, :2]).astype(np.float32)
    albedo = build_box(colour=colour).albedo_srgb
    return gim_core.Mesh(np.array(sphere.vertices), sphere.faces.astype(np.int32), uv, albedo)


def read_gltf_json(path):
    content = path.read_bytes()
    return json.loads(content[20 : 20 + int.from_bytes(content[12:16], "little")])


def list_names(path, collection="nodes"):
    return [entry["name"] for entry in read_gltf_json(path)[collection]]


def load_nodes(path):
    """Each node's mesh in world space, by name, as trimesh reads it."""
    scene = trimesh.load_scene(path, process=False)
    placements = {name: scene.graph[name] for name in scene.graph.nodes_geometry}
    return {
        name: scene.geometry[key].copy().apply_transform(matrix)
        for name, (matrix, key) in placements.items()
    }


def sample_face_colours(node):
    """(F, 3) the base colour at the centre of each face of a mesh from `load_nodes`."""
    image = np.asarray(node.visual.material.baseColorTexture.convert("RGB"))
    u, v = node.visual.uv[node.faces].mean(axis=1).T
    return image[((1 - v) * image.shape[0]).astype(int), (u * image.shape[1]).astype(int)]
