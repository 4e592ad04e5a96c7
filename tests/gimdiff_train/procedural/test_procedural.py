from collections import Counter
from random import Random

import numpy as np
import pytest

import gim_core
from gimdiff_train import procedural
from gimdiff_train.evaluation.support import find_floating_parts, is_standing
from gimdiff_train.procedural import primitives
from gimdiff_train.procedural.colours import COLOUR_FAMILIES, COLOURS, is_held_out

CATEGORIES = procedural.load_categories()
FAMILIES = sorted({category.family for category in CATEGORIES.values()})
# The area of a regular 16-gon over that of its circle.
POLYGON_RATIO = 8 * np.sin(np.pi / 8) / np.pi


def build_mesh(*shapes):
    prop = procedural.Prop(CATEGORIES["chair"], Random(0))
    prop.add_part("leg", shapes, "wood")
    return gim_core.decode(procedural.build_geometry_image(prop))


def compute_volumes(mesh):
    return np.bincount(mesh.parts.of_face, np.linalg.det(mesh.vertices[mesh.faces])) / 6


@pytest.mark.parametrize("axis", "xyz")
def test_primitives_have_their_analytic_volumes(axis):
    cup = [(2, 0), (2, 3), (1, 3), (1, 1)]
    for shape, expected in (
        (primitives.make_box((1, 2, 3), axis=axis).rotate(10, 20, 30).mirror(axis), 6),
        (primitives.make_cylinder(1, -2, axis=axis), 2 * np.pi * POLYGON_RATIO),
        (primitives.make_lathe(cup, axis=axis), 10 * np.pi * POLYGON_RATIO),
        (primitives.make_extrusion([(0, 0), (0, 2), (3, 0)], 2, axis=axis), 6),
        (primitives.make_loft([(0, 1, 1), (3, 0, 0)], axis=axis, section="square"), 4),
        (primitives.make_rod((0, 0, 0), (3, 4, 0), (1, 2), section="square"), 40),
    ):
        assert compute_volumes(build_mesh(shape)) == pytest.approx([expected], rel=1e-3)
    ring = build_mesh(primitives.make_arc(4, 1, normal=axis, end=180))
    assert compute_volumes(ring) == pytest.approx([4 * np.pi**2 * POLYGON_RATIO], rel=0.02)


def test_support_is_judged_by_surfaces_and_not_by_boxes():
    ring = primitives.make_arc(1, 0.1, (0, 1.1, 0))
    assert find_floating_parts(build_mesh(ring, primitives.make_sphere(0.3, (0, 1.1, 0)))) == [
        "leg-2"
    ]
    assert not find_floating_parts(build_mesh(ring, primitives.make_sphere(0.3, (0, 0.45, 0))))
    post = primitives.make_box((0.2, 1, 0.2), base=(0, 0, 0))
    assert is_standing(build_mesh(post))
    assert not is_standing(build_mesh(post, primitives.make_box((2, 0.2, 0.2), (0.9, 1, 0))))


def test_there_are_enough_categories_and_no_two_share_a_name():
    names = Counter(name for category in CATEGORIES.values() for name in set(category.names))
    assert len(CATEGORIES) >= 250
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("family", FAMILIES)
def test_props_are_solid_and_have_the_counts_that_their_captions_give(family):
    for category in procedural.load_categories(family).values():
        props = [procedural.generate_prop(category, seed) for seed in range(12)]
        for prop in props:
            assert procedural.write_caption(prop, Random(0))
            names = Counter(part.name for part in prop.parts.values())
            for count in prop.counts:
                name = procedural.captions.make_singular(count.labels[0])
                assert names[name] == count.value, (category.name, name)
        mesh = gim_core.decode(procedural.build_geometry_image(props[0]))
        assert (compute_volumes(mesh) > 0).all(), category.name


def test_a_seed_fixes_the_prop():
    first, again, other = (
        procedural.build_geometry_image(procedural.generate_prop(CATEGORIES["chair"], seed))
        for seed in (3, 3, 4)
    )
    assert np.array_equal(first.positions, again.positions)
    assert np.array_equal(first.albedo_srgb, again.albedo_srgb)
    assert not np.array_equal(first.positions, other.positions)


def test_a_caption_names_the_colour_that_its_part_has_and_never_a_held_out_one():
    seen = set()
    for seed in range(1500):
        prop = procedural.generate_prop(CATEGORIES["chair"], seed)
        finish = prop.parts[0].finish
        if finish.required and not finish.main and finish.material.words[0] in COLOUR_FAMILIES:
            seen.add(colour := finish.material.words[0])
            assert colour in procedural.write_caption(prop, Random(seed), plain=True)
            assert finish.material.colour == COLOURS[colour]
    assert seen == {name for name in COLOUR_FAMILIES if not is_held_out("chair", "a seat", name)}
