"""Which objects are duplicates, and which are held out for validation."""

import string
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image, ImageDraw

import shapes
from gim_core.geometry.surface import normalise_surface
from gim_core.geometry.topology import weld_vertices
from gim_core.read import read_surface
from gimdiff_train import Dataset, prepare
from gimdiff_train.preparation.fingerprints import LENGTH, SHAPE, compute_fingerprint
from gimdiff_train.preparation.selection import select_objects
from gimdiff_train.preparation.sources.discovery import Input
from gimdiff_train.preparation.sources.filename_parsing import derive_caption
from gimdiff_train.preparation.splitting import compute_uniform_hash
from gimdiff_train.presets.dataset_config import Layout

CATEGORIES = [
    "anvil",
    "barrel",
    "boat",
    "candle",
    "drum",
    "easel",
    "gate",
    "harp",
    "jug",
    "kite",
    "lamp",
]


def make_letter_cube(letter, resolution=512):
    texture = Image.new("RGB", (resolution, resolution), "white")
    ImageDraw.Draw(texture).text((resolution // 3, resolution // 3), letter, "black")
    cube = trimesh.creation.box()
    cube.unmerge_vertices()
    uv = np.array(
        [
            np.delete(p, np.abs(n).argmax(), 1)
            for p, n in zip(cube.triangles, cube.face_normals, strict=True)
        ]
    )
    cube.visual = trimesh.visual.TextureVisuals(uv.reshape(-1, 2) + 0.5, image=texture)
    return cube


def fingerprint_source(source):
    surface = normalise_surface(source if hasattr(source, "materials") else read_surface(source))[0]
    return compute_fingerprint(surface, weld_vertices(surface, join_parts=True))


def count_unique(sources):
    inputs = [Input(f"{index}.glb", ("object",)) for index in range(len(sources))]
    return len(select_objects(inputs, np.array([*map(fingerprint_source, sources)]), 0).kept)


def select_distinct(inputs, validation_share):
    return select_objects(
        inputs, np.arange(len(inputs))[:, None] * np.full(LENGTH, 200.0), validation_share
    )


def make_named_inputs(names):
    return [Input(f"{name}.glb", (derive_caption(f"{name}.glb"),)) for name in names]


def test_cubes_with_different_letters_are_all_accepted(tmp_path):
    letters = string.ascii_uppercase[:12]
    for letter in letters:
        make_letter_cube(letter).export(tmp_path / f"{letter}.glb")
        (tmp_path / f"{letter}.txt").write_text(f"a block with the letter {letter}")
    layout = Layout(resolution=32, validation_share=0.5)
    assert prepare(tmp_path, tmp_path / "data", layout, workers=1) == {"accepted": 12}
    data = Dataset(tmp_path / "data")
    assert data.captions == [[f"a block with the letter {letter}"] for letter in letters]
    assert len(data.training) == 12


def test_one_texel_distinguishes_objects():
    plain, marked = make_letter_cube(""), make_letter_cube("")
    marked.visual.material.image.putpixel((7, 9), (0, 0, 0))
    assert count_unique([plain, marked]) == 2


def test_cells_of_a_shared_atlas_distinguish_objects():
    cube = read_surface(make_letter_cube("A"))
    cells = [replace(cube, uv=(cube.uv + cell) / 64) for cell in np.ndindex(4, 4)]
    assert count_unique(cells) == 16


def test_one_vertex_colour_distinguishes_dense_objects():
    plain = trimesh.creation.icosphere(5)
    plain.visual.vertex_colors = shapes.RED
    recoloured = plain.copy()
    recoloured.visual.vertex_colors[100] = (*shapes.BLUE, 255)
    assert count_unique([plain, recoloured]) == 2


def test_a_quantised_copy_is_a_duplicate():
    ring = read_surface(shapes.build_torus())
    step = np.ptp(ring.vertices, axis=0).max() / (2**14 - 1)
    vertices, uv = np.rint(ring.vertices / step) * step, np.rint(ring.uv * 2**14) / 2**14
    assert count_unique([ring, replace(ring, vertices=vertices, uv=uv)]) == 1


def test_a_textured_copy_in_another_format_is_a_duplicate(tmp_path):
    cube = make_letter_cube("A")
    cube.visual.material.diffuse = np.full(4, 255, np.uint8)
    cube.export(tmp_path / "cube.glb")
    cube.visual.material.image = cube.visual.material.image.convert("RGBA")
    cube.faces = np.roll(cube.faces[::-1], 1, axis=1)
    cube.apply_scale(2.54).apply_translation((3, 1, 2)).export(tmp_path / "cube.obj")
    assert count_unique([tmp_path / "cube.glb", tmp_path / "cube.obj"]) == 1


@pytest.mark.parametrize(
    ("captions", "expected"),
    [
        ([("copy", True), ("a stone", False), ("a rock", False)], ("a stone", "a rock")),
        ([("object", True), ("rock", True), ("boulder", True)], ("rock", "boulder")),
    ],
)
def test_a_duplicates_name_is_not_added_to_better_captions(captions, expected):
    inputs = [
        Input(f"{index}.glb", (text,), has_default_caption=is_default)
        for index, (text, is_default) in enumerate(captions)
    ]
    assert [each.captions for each in select_objects(inputs, np.zeros((3, LENGTH)), 0).kept] == [
        expected
    ]


@pytest.mark.parametrize("validation_share", [0.05, 0.3, 0.6])
@pytest.mark.parametrize(
    "inputs",
    [
        make_named_inputs(CATEGORIES),
        make_named_inputs(f"{name}_{number}" for name in CATEGORIES for number in range(3)),
        make_named_inputs(f"{name}/{index}" for index, name in enumerate(CATEGORIES)),
        make_named_inputs("椅桌床船灯猫狗树剑杯桶"),
        [Input(f"{i}.glb", (f"a small red wooden {name}",)) for i, name in enumerate(CATEGORIES)],
        [Input(f"{i}.glb", (f"sign {i}",)) for i in range(11)],
    ],
)
def test_a_categorys_only_object_or_family_stays_in_training(inputs, validation_share):
    selection = select_distinct(inputs, validation_share)
    assert (selection.kept, selection.validation) == (inputs, set())


def test_a_numbered_series_is_split_and_its_variants_stay_together():
    stems = [f"{name}_{number:02}" for name in CATEGORIES for number in range(20)]
    inputs = make_named_inputs(stem + suffix for stem in stems for suffix in ("", "_red", "_lod1"))
    validation = select_distinct(inputs, 0.2).validation
    assert len(validation) / len(inputs) == pytest.approx(0.2, abs=0.06)
    for stem in stems:
        assert len({f"{stem}{suffix}.glb" in validation for suffix in ("", "_red", "_lod1")}) == 1
    training = [each for each in inputs if each.source not in validation]
    assert {each.captions for each in training} == {each.captions for each in inputs}


def test_unique_descriptions_of_known_words_are_held_out():
    pairs = [(first, second) for first in CATEGORIES for second in CATEGORIES]
    inputs = [
        Input(f"{i:032x}.glb", (f"A {a} on top of a {b}.",)) for i, (a, b) in enumerate(pairs)
    ]
    assert len(select_distinct(inputs, 0.2).validation) / 121 == pytest.approx(0.2, abs=0.08)


def test_adding_variants_keeps_the_split():
    def list_held_names(suffixes):
        inputs = [Input(f"{n}{s}.glb", ("prop",)) for n in CATEGORIES for s in suffixes]
        return select_distinct(inputs, 0.4).validation

    before, suffixes = list_held_names([""]), ["", "_blue", "Large_02"]
    assert 0 < len(before) < len(CATEGORIES)
    assert list_held_names(suffixes) == {n.replace(".", f"{s}.") for n in before for s in suffixes}


def test_a_recolour_of_a_training_object_joins_it_with_its_family():
    held = [name for name in CATEGORIES if compute_uniform_hash(name) < 0.4]
    trained = next(name for name in CATEGORIES if name not in held)
    names = [*CATEGORIES, f"{held[0]}_red", f"{held[1]}_red"]
    fingerprints = np.arange(len(names))[:, None] * np.full(LENGTH, 2.0)
    fingerprints[-2, SHAPE] = fingerprints[names.index(trained), SHAPE]
    fingerprints[-1, SHAPE] = fingerprints[names.index(held[0]), SHAPE]
    selection = select_objects(
        [Input(f"{name}.glb", ("prop",)) for name in names], fingerprints, 0.4
    )
    assert (selection.validation, selection.dropped) == ({f"{n}.glb" for n in held[2:]}, {})


@pytest.mark.parametrize(("held_count", "trained_count"), [(3, 3), (19, 1)])
def test_training_keeps_everything_in_a_tiny_or_one_family_dataset(held_count, trained_count):
    held, *_, trained = sorted(CATEGORIES, key=compute_uniform_hash)
    names = [held] * held_count + [trained] * trained_count
    inputs = [
        Input(f"{name}_{string.ascii_lowercase[i]}.glb", ("prop",)) for i, name in enumerate(names)
    ]
    assert not select_distinct(inputs, 0.4).validation
