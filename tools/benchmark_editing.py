"""Measure `pipeline.edit` through GLB files. docs/editing.md has the results.

python tools/benchmark_editing.py [--model DIRECTORY] [--only shape|parts|strength]
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np

import gim_core
from gim_core import Mesh
from gim_core.metrics import compute_distances, sample_faces
from gimdiff import GimDiffusionPipeline
from gimdiff_train.evaluation.appearance import BASIC_COLOURS
from gimdiff_train.evaluation.checks import find_main_colour, list_part_roles
from gimdiff_train.evaluation.support import find_floating_parts

STRENGTHS = (0.1, 0.3, 0.5, 0.7, 0.9, 1.0)
SAMPLE_COUNT, THUMBNAIL_PIXELS, SHEET_COLUMNS = 2000, 160, 12


class Benchmark:
    def __init__(self, pipeline: GimDiffusionPipeline, path: Path, count: int, seed: int) -> None:
        self.pipeline, self.path, self.count, self.seed = pipeline, path, count, seed
        self.shown: list[tuple[Mesh, str]] = []

    def reload_mesh(self, mesh: Mesh, label: str) -> Mesh:
        self.shown.append((mesh, label))
        return gim_core.load_mesh(mesh.export(self.path)[0])

    def generate_sources(self, name: str, count: int) -> Iterator[tuple[str, Mesh, Random]]:
        """Samples of random categories, each with a generator for its edit's choices."""
        assert self.pipeline.categories, "the model must list its categories"
        rng = Random(f"{name} {self.seed}")
        for category in rng.sample(self.pipeline.categories.names, count):
            mesh = self.pipeline(category, rng.randrange(10**6))
            yield category, self.reload_mesh(mesh, category), rng

    def measure_keep_shape(self) -> None:
        """The prompt asks for a basic colour that the source does not have."""
        rows = []
        for category, source, rng in self.generate_sources("shape", self.count):
            colour = rng.choice([x for x in BASIC_COLOURS if x != find_main_colour(source)])
            prompt, seed = f"{colour} {category}", rng.randrange(10**6)
            edited = self.reload_mesh(
                self.pipeline.edit(source, prompt, seed, keep_shape=True), colour
            )
            is_unmoved = np.array_equal(sort_triangles(edited), sort_triangles(source))
            rows.append((is_unmoved, find_main_colour(edited) == colour))
        print_counts("--keep-shape", ["no vertex moves", "the prompt's colour"], rows)

    def measure_keep_parts(self) -> None:
        """One random role of a sample is kept, and the rest is made anew from another seed."""
        if not self.pipeline.can_keep_parts:
            return print("--keep: needs a tiled model")
        rows = []
        for category, source, rng in self.generate_sources("parts", self.count):
            if len(roles := sorted(set(list_part_roles(source)))) < 2:
                continue
            role, seed = rng.choice(roles), rng.randrange(10**6)
            patterns = [role, f"{role}-*"]
            keep = [x for x in source.parts.names if any(fnmatchcase(x, y) for y in patterns)]
            try:
                edited = self.pipeline.edit(source, category, seed, keep=keep)
            except gim_core.GimError:
                rows.append((False, False, is_connected(source)))
                self.shown.append((source, "FAILED"))
                continue
            edited = self.reload_mesh(edited, f"{role}{'' if is_connected(edited) else ' APART'}")
            kept = (sort_triangles(gim_core.finish(x, keep=keep)) for x in (edited, source))
            rows.append((np.array_equal(*kept), is_connected(edited), is_connected(source)))
        print_counts("--keep", ["kept parts unchanged", "connected", "source connected"], rows)

    def measure_strength(self) -> None:
        rows = []
        for _, source, rng in self.generate_sources("strength", self.count // 4):
            seed = rng.randrange(10**6)
            edits = [self.pipeline.edit(source, seed=seed, strength=x) for x in STRENGTHS]
            self.shown += zip(edits, map(str, STRENGTHS), strict=True)
            rows.append([compute_chamfer_distance(source, edited) for edited in edits])
        means = np.mean(rows, axis=0)
        figures = ", ".join(f"{x}: {mean:.2%}" for x, mean in zip(STRENGTHS, means, strict=True))
        rise_count = sum(low < high for row in rows for low, high in pairwise(row))
        print(f"--strength: mean distance at {figures}")
        print(f"--strength: rises in {rise_count} of {len(rows) * (len(means) - 1)} single steps")

    def write_sheet(self, path: Path) -> None:
        images = [gim_core.render(mesh, THUMBNAIL_PIXELS) for mesh, _ in self.shown]
        labels = [label for _, label in self.shown]
        gim_core.build_contact_sheet(images, labels, SHEET_COLUMNS).save(path)


def is_connected(mesh: Mesh) -> bool:
    """Whether all parts form one solid, by evaluation's voxels and not by the editor's own test.

    That test joins parts through the ground too, so one vertex is lowered to be its only contact.
    """
    vertices = mesh.vertices.copy()
    vertices[vertices[:, 1].argmin(), 1] -= 0.05 * np.ptp(mesh.bounds, axis=0).max()
    return not find_floating_parts(replace(mesh, vertices=vertices, grouping=mesh.parts))


def sort_triangles(mesh: Mesh) -> np.ndarray:
    """(F, 9) corners, in an order that does not depend on how a file groups them."""
    triangles = mesh.vertices[mesh.faces].reshape(-1, 9)
    return triangles[np.lexsort(triangles.T)]


def compute_chamfer_distance(source: Mesh, edited: Mesh) -> float:
    """The mean of both directions, as a fraction of the source's diagonal."""
    rng, distances = np.random.default_rng(0), []
    for one, other in ((source, edited), (edited, source)):
        points = sample_faces(one.vertices, one.faces, rng, SAMPLE_COUNT)
        distances.append(compute_distances(points, other.vertices[other.faces]).mean())
    return float(np.mean(distances) / np.linalg.norm(np.ptp(source.bounds, axis=0)))


def print_counts(option: str, names: list[str], rows: list[tuple[bool, ...]]) -> None:
    counts = zip(names, np.sum(rows, axis=0), strict=True)
    print(f"{option}: " + "; ".join(f"{name} {count} of {len(rows)}" for name, count in counts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--model")
    parser.add_argument("--only", choices=("shape", "parts", "strength"))
    parser.add_argument("--count", type=int, default=40, help="sources for each measurement")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sheet", type=Path, help="also render every source and edit")
    options = parser.parse_args()
    pipeline = GimDiffusionPipeline.from_pretrained(options.model)
    with tempfile.TemporaryDirectory() as directory:
        benchmark = Benchmark(pipeline, Path(directory, "mesh.glb"), options.count, options.seed)
        for name, measure in (
            ("shape", benchmark.measure_keep_shape),
            ("parts", benchmark.measure_keep_parts),
            ("strength", benchmark.measure_strength),
        ):
            if options.only in (None, name):
                measure()
    if options.sheet:
        benchmark.write_sheet(options.sheet)


if __name__ == "__main__":
    main()
