"""T³Bench's quality protocol (He et al. 2023), and the files that its own scripts read."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
import trimesh
from PIL import Image

import collab_control
from collab_control import load_component
from gim_core import GimError, Mesh
from gim_core.geometry import compute_signed_areas
from gim_core.texture import bake_albedo, rasterise_faces

Scorer = Callable[[str, Sequence[Image.Image]], Sequence[float]]
CAMERA_DISTANCE, VIEW_PIXELS = 2.2, 512
FIELDS_DEGREES = (60, 45, 36, 30, 24)
SMOOTHING_ROUNDS = 3
IMAGE_REWARD = "ImageReward"


def load_scorer(name: str) -> Scorer:
    """The cosine similarity of a CLIP model, from a directory or the hub."""
    if name.startswith(IMAGE_REWARD):
        raise GimError(
            f"scorer={name!r} does not run with transformers 5; expected a CLIP model. "
            "For ImageReward, pass --t3-export and run T³Bench's scripts in their own environment"
        )
    directory = collab_control.resolve_model_directory(
        name, ("config.json", "model.safetensors"), ("*.json", "*.txt")
    )
    model, tokenizer, processor = (
        load_component(directory, "transformers", class_name)
        for class_name in ("CLIPModel", "AutoTokenizer", "CLIPImageProcessorPil")
    )
    model.to(collab_control.select_device())

    @torch.no_grad()
    def compute_cosines(prompt: str, views: Sequence[Image.Image]) -> list[float]:
        tokens = tokenizer(prompt, truncation=True, return_tensors="pt").input_ids
        pixels = processor(list(views), return_tensors="pt").pixel_values
        output = model(tokens.to(model.device), pixels.to(model.device))
        return (output.image_embeds @ output.text_embeds[0]).tolist()

    return compute_cosines


def render_views(
    mesh: Mesh, camera: np.ndarray, pixels: int = VIEW_PIXELS
) -> Iterator[Image.Image]:
    """Unlit on black, at each field of view, from a unit direction in T³Bench's Z-up world.

    Back faces are culled, as T³Bench's renderer (pyrender) culls them for every OBJ material.
    """
    points = (mesh.vertices - mesh.vertices.mean(axis=0))[:, [0, 2, 1]] * (1, -1, 1)
    right = np.cross((0, 0, 1) if abs(camera[2]) < 0.99 else (0, 1, 0), camera)
    right /= np.linalg.norm(right)
    x, y, z = np.stack([right, np.cross(camera, right), camera]) @ points.T / np.abs(points).max()
    nearness, surface = 1 / (CAMERA_DISTANCE - z), mesh.to_surface()
    for field in FIELDS_DEGREES:
        focal, middle = nearness * pixels / 2 / np.tan(np.radians(field / 2)), (pixels - 1) / 2
        screen = np.stack([middle - y * focal, middle + x * focal, nearness], axis=1)
        areas = compute_signed_areas(screen[:, :2][mesh.faces])
        front_faces = np.flatnonzero(areas > 0)
        samples = rasterise_faces(screen, mesh.faces[front_faces], pixels)
        colour = bake_albedo(surface, front_faces, samples, areas[front_faces])[..., :3]
        yield Image.fromarray(colour * (samples.face >= 0)[..., None])


def find_regional_best(scores: np.ndarray, sphere: trimesh.Trimesh) -> float:
    """Average each camera with its neighbours, three times, so that one good view is not enough."""
    for _ in range(SMOOTHING_ROUNDS):
        scores = np.array(
            [scores[[own, *near]].mean() for own, near in enumerate(sphere.vertex_neighbors)]
        )
    return float(scores.max())


def score_mesh(mesh: Mesh | None, prompt: str, scorer: Scorer, pixels: int = VIEW_PIXELS) -> float:
    """A missing mesh is scored as a black image."""
    if mesh is None:
        return scorer(prompt, [Image.new("RGB", (pixels, pixels))])[0]
    sphere = trimesh.creation.icosphere(subdivisions=2)
    best = [
        max(scorer(prompt, list(render_views(mesh, camera, pixels)))) for camera in sphere.vertices
    ]
    return find_regional_best(np.array(best), sphere)


def build_mesh_path(directory: Path, prompt: str) -> Path:
    """T³Bench finds a mesh by its prompt, which must therefore be able to name a directory."""
    name = f"{prompt.replace(' ', '_')}@0"
    if set(name) & set('/\\:*?"<>|[]') or len(name.encode()) > 255 or not name.isprintable():
        raise GimError(f"T³Bench names a directory after each prompt, and {prompt!r} cannot be one")
    return directory / "outputs_mesh_t3/gimdiff_single" / name / "save/it0-export/model.obj"
