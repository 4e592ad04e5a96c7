"""Whether a model follows words of colour and proportion, and whether its seeds differ."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations

import numpy as np

from gim_core import Mesh
from gim_core.geometry import compute_face_areas
from gimdiff_train.evaluation.chamfer import Shape, compute_chamfer_distance
from gimdiff_train.prompt_attributes import COLOURS_SRGB, is_held_out

MeshGenerator = Callable[[str, Sequence[int]], list[Mesh | None]]
COMMONEST, COLOUR_PAIRS, PROPORTION_CATEGORIES = 20, 100, 40
DIFFERENT_CHAMFER = 0.02
# A change of proportion that is smaller than this would not be noticed.
LEAST_CHANGE = 1.1


def find_main_colour(mesh: Mesh, tolerance_srgb: float = np.inf) -> str | None:
    """The colour word that is nearest over the most area, or None where none is that near."""
    resolution = len(mesh.albedo_srgb)
    column, row = (
        (mesh.uv[mesh.faces].mean(axis=1) * resolution).astype(int).clip(0, resolution - 1).T
    )
    offsets = mesh.albedo_srgb[row, column, None, :3] - np.array(list(COLOURS_SRGB.values()))
    gaps = np.c_[np.linalg.norm(offsets, axis=2), np.full(len(offsets), tolerance_srgb)]
    nearest = gaps.argmin(axis=1)
    return [*COLOURS_SRGB, None][
        np.bincount(nearest, compute_face_areas(mesh.vertices, mesh.faces)).argmax()
    ]


def measure_slenderness(mesh: Mesh) -> float:
    x, y, z = np.ptp(mesh.bounds, axis=0)
    return float(y / max(x, z))


def has_three_shapes(meshes: Sequence[Mesh]) -> bool:
    shapes = [Shape(mesh) for mesh in meshes]

    @cache
    def is_different(first: int, second: int) -> bool:
        return compute_chamfer_distance(shapes[first], shapes[second]) >= DIFFERENT_CHAMFER

    trios = combinations(range(len(shapes)), 3)
    return any(all(is_different(*pair) for pair in combinations(trio, 2)) for trio in trios)


def is_varied(generate_meshes: MeshGenerator, category: str) -> bool:
    """Whether seeds 0 to 3 of the category's bare name give three different shapes."""
    return has_three_shapes([mesh for mesh in generate_meshes(f"a {category}", range(4)) if mesh])


def run_probes(
    generate_meshes: MeshGenerator, categories: Sequence[str], held_out_colours: float
) -> dict[str, float]:
    """`categories` has an entry for each training object. A sample without a surface fails."""
    rng, counts = np.random.default_rng(0), Counter(categories)
    names = sorted(counts)
    pairs = [(category, colour) for category in names for colour in COLOURS_SRGB]
    pairs = [pair for pair in pairs if is_held_out(*pair, held_out_colours)] or pairs
    colours = [
        mesh is not None and find_main_colour(mesh) == colour
        for seed, (category, colour) in enumerate(rng.permutation(pairs)[:COLOUR_PAIRS])
        for mesh in generate_meshes(f"a {colour} {category}", [seed])
    ]
    proportions = []
    for seed, category in enumerate(rng.permutation(names)[:PROPORTION_CATEGORIES]):
        (plain,) = generate_meshes(f"a {category}", [seed])
        for word, way in ("tall", 1), ("wide", -1), ("low", -1):
            (mesh,) = generate_meshes(f"a {word} {category}", [seed])
            ratio = measure_slenderness(mesh) / measure_slenderness(plain) if mesh and plain else 1
            proportions.append(ratio**way >= LEAST_CHANGE)
    varied = [is_varied(generate_meshes, category) for category, _ in counts.most_common(COMMONEST)]
    results = {"colour_followed": colours, "proportions_followed": proportions, "varied": varied}
    return {name: float(np.mean(passes)) for name, passes in results.items()}
