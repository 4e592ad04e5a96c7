"""Small meshes with known measures."""

from dataclasses import replace

import numpy as np
import trimesh
from PIL import Image

import gim_core

RED, GREEN, BLUE, YELLOW = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)


def build_quarters_texture(size=64):
    """A texture that reads red, green above blue, yellow."""
    return Image.fromarray(np.uint8([[RED, GREEN], [BLUE, YELLOW]])).resize((size, size), 0)


def build_textured_mesh(vertices, faces, uv, image=None):
    material = trimesh.visual.material.PBRMaterial(
        baseColorTexture=image or build_quarters_texture()
    )
    visual = trimesh.visual.TextureVisuals(np.array(uv, float), material)
    return trimesh.Trimesh(vertices, faces, visual=visual, process=False)


def build_square(width=1.0, height=1.0, at=(0, 0, 0), image=None):
    """Faces +Z, and shows the whole texture upright."""
    uv = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    vertices = np.c_[uv * (width, height), np.zeros(4)] + at
    return build_textured_mesh(vertices, [[0, 1, 2], [0, 2, 3]], uv, image)


def build_patch(point_at, columns, rows, uv_at=lambda u, v: (u, v), keep=lambda u, v: u >= 0):
    """A grid over the unit square, with only the cells whose centre satisfies `keep`."""
    u, v = (x.ravel() for x in np.mgrid[0 : 1 : (columns + 1) * 1j, 0 : 1 : (rows + 1) * 1j])
    a = np.flatnonzero((u < 1) & (v < 1))
    a = a[keep(u[a] + 0.5 / columns, v[a] + 0.5 / rows)]
    b = a + rows + 1
    faces = np.concatenate([np.c_[a, b, b + 1], np.c_[a, b + 1, a + 1]])
    return build_textured_mesh(
        np.stack(point_at(u, v), axis=1).round(12), faces, np.stack(uv_at(u, v), axis=1)
    )


def map_to_plane(u, v):
    return u, v, 0 * u


def build_torus():
    """One UV island that meets itself on all four sides, and circles the Y axis."""

    def point_at(u, v):
        radius = 1 + 0.35 * np.cos(2 * np.pi * v)
        angle = 2 * np.pi * u + 0.3
        return radius * np.sin(angle), 0.35 * np.sin(2 * np.pi * v), radius * np.cos(angle)

    return build_patch(point_at, 32, 16)


def build_tube():
    """Open at both ends, with radius 0.5 and height 1."""
    return build_patch(
        lambda u, v: (np.sin(2 * np.pi * u) / 2, v, np.cos(2 * np.pi * u) / 2), 48, 2
    )


def build_blob(seed):
    """A closed, bumpy mesh of any size, anywhere, without UVs."""
    rng = np.random.default_rng(seed)
    mesh = trimesh.creation.icosphere(2)
    mesh.vertices *= rng.uniform(0.85, 1.15, (len(mesh.vertices), 1)) * rng.uniform(0.4, 1, 3)
    size = 10 ** rng.uniform(-3, 3)
    return mesh.apply_scale(size).apply_translation(rng.normal(0, 5 * size, 3))


def as_trimesh(mesh):
    return trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)


def build_noisy_image(source, noise, seed=0):
    """Simulate a model's output: no exact seams, and a random offset for every cell."""
    image = gim_core.encode(source, 128, cell_texels=8)
    rng = np.random.default_rng(seed)
    drift = rng.normal(0, noise, (16, 16, 3)).repeat(8, 0).repeat(8, 1)
    jitter = rng.normal(0, noise / 4, drift.shape)
    return replace(image, positions=(image.positions + drift + jitter).astype(np.float32))


def build_ball(radius=1.0, at=(0, 0, 0)):
    return trimesh.creation.icosphere(2, radius).apply_translation(at)


def apply_colour(mesh, colour):
    return build_textured_mesh(
        mesh.vertices,
        mesh.faces,
        np.zeros((len(mesh.vertices), 2)),
        Image.new("RGB", (2, 2), colour),
    )


def build_signpost():
    """Parts that tell every axis apart: a red base, a green top, and a blue nose at +X, +Z."""
    boxes = [
        ((2, 1, 1), (0, 0.5, 0), RED),
        ((0.8, 1.8, 0.8), (0, 2.1, 0), GREEN),
        ((0.5,) * 3, (1.5, 2, 1), BLUE),
    ]
    return trimesh.Scene(
        [
            apply_colour(trimesh.creation.box(size).apply_translation(at), colour)
            for size, at, colour in boxes
        ]
    )
