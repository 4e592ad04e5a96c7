from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest

import gim_core
from gim_core import GimError
from gimdiff_train import evaluate
from gimdiff_train.evaluation.appearance import classify_colours, convert_to_oklab
from gimdiff_train.evaluation.checks import check_mesh
from gimdiff_train.evaluation.held_out import build_held_out_requests
from gimdiff_train.evaluation.requests import Request, read_requests
from gimdiff_train.procedural import Prop, build_geometry_image, load_categories, primitives
from gimdiff_train.procedural.colours import is_held_out


def build_stool(seat_height=0.48):
    """A red seat, 0.6 m wide, on three steel legs that are 0.5 m tall."""
    prop = Prop(load_categories()["stool"], Random(0))
    prop.add_part("seat", primitives.make_box((0.6, 0.05, 0.6), base=(0, seat_height, 0)), "red")
    bases = [(-0.2, 0, -0.2), (0.2, 0, -0.2), (0, 0, 0.2)]
    prop.add_part(
        "leg", [primitives.make_box((0.05, 0.5, 0.05), base=base) for base in bases], "steel"
    )
    return build_geometry_image(prop)


def check_stool(image=None, options=None, **expectations):
    image = image or build_stool()
    request = Request(prompt="a stool", category="stool", **expectations)
    return check_mesh(request, gim_core.decode(image, **options or {}), image.tiles)


def test_oklab_has_its_reference_values():
    actual = convert_to_oklab(np.array([[255, 255, 255], [255, 0, 0]]))
    np.testing.assert_allclose(actual, [[1, 0, 0], [0.628, 0.2249, 0.1258]], atol=1e-3)


@pytest.mark.parametrize(
    ("expected", "css_colours"),
    [
        ("red", "ff0000 800000 dc143c"),
        ("orange", "ffa500 ff8c00"),
        ("yellow", "ffff00 ffd700"),
        ("green", "008000 00ff00 556b2f"),
        ("blue", "0000ff 000080 87ceeb"),
        ("purple", "800080 663399"),
        ("pink", "ffc0cb ff69b4"),
        ("brown", "8b4513 d2b48c"),
        ("black", "000000 202020"),
        ("grey", "808080 c0c0c0"),
        ("white", "ffffff fffff0"),
    ],
)
def test_shades_are_classified_as_their_basic_colour(expected, css_colours):
    colours = np.array([list(bytes.fromhex(code)) for code in css_colours.split()])
    assert set(classify_colours(convert_to_oklab(colours))) == {expected}


def test_a_correct_mesh_passes_every_check():
    expectations = {"colours": {"seat": "red"}, "materials": {"leg": "steel"}, "colour": "red"}
    results = check_stool(counts={"leg": 3}, size_metres=(0.59, 0.61), **expectations)
    assert list(results.values()) == [True] * 10


@pytest.mark.parametrize(
    ("expectations", "failed"),
    [
        ({"colours": {"seat": "orange"}}, "part_colours_correct"),
        ({"colours": {"seat": "grey", "leg": "red"}}, "part_colours_correct"),
        ({"colours": {"cushion": "red"}}, "part_colours_correct"),
        ({"materials": {"leg": "stone"}}, "part_colours_correct"),
        ({"counts": {"leg": 4}}, "counts_correct"),
        ({"colour": "grey"}, "object_colour_correct"),
        ({"size_metres": (0.7, 1)}, "life_sized"),
        ({"options": {"parts": "single"}}, "parts_named"),
    ],
)
def test_a_wrong_expectation_fails_only_its_own_check(expectations, failed):
    assert [name for name, passed in check_stool(**expectations).items() if not passed] == [failed]


def test_floating_open_and_missing_meshes_fail():
    floating = check_stool(build_stool(seat_height=0.6))
    assert (floating["no_floating_part"], floating["supported"]) == (False, False)
    image = build_stool()
    mask = image.mask.copy()
    mask[5:8, 5:8] = False
    assert not check_stool(replace(image, mask=mask))["parts_closed"]
    assert set(check_mesh(Request(prompt="x", counts={"leg": 3}), None).values()) == {False}


def test_held_out_requests_use_excluded_colours():
    requests = build_held_out_requests(["anvil", "bamboo", "swing", "no such category"])
    assert requests
    for request in requests:
        (colour,) = set(request.colours.values())
        noun = request.prompt.partition(f" with {colour} ")[2]
        keys = [noun, f"a {noun}", f"an {noun}"] if noun else [""]
        assert any(is_held_out(request.category, key, colour) for key in keys)


def test_the_starter_prompts_name_real_categories_and_parts():
    requests = read_requests(Path(__file__).parents[3] / "tools/starter_prompts.toml")
    assert len(requests) == 310
    for request in (each for each in requests if each.section != "unknown"):
        names = {name.replace("_", " ") for name in load_categories()[request.category].tiles}
        assert names >= {*request.colours, *request.materials, *request.counts}, request.prompt


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("general = [", "cannot be read as TOML"),
        ("", "holds no prompts"),
        ('general = ["a mug"]', "array of tables"),
        ('other = [{prompt = "a"}]', r"other\[0\].section"),
        ('wordy = [{prompt = "a", colour = "puce"}]', "got 'puce'"),
        ('general = [{prompt = "a", size_metres = [2, 1]}]', r"\[min, max\]"),
    ],
)
def test_an_invalid_prompt_file_is_rejected(tmp_path, content, message):
    (tmp_path / "prompts.toml").write_text(content)
    with pytest.raises(GimError, match=message):
        read_requests(tmp_path / "prompts.toml")


class StoolPipeline:
    """Always makes the same stool, and refuses a prompt without that word."""

    name = "stool"

    def check_prompts(self, prompts):
        if "stool" not in prompts[0]:
            raise GimError("unknown")

    def denoise(self, prompts, seeds, allow_unknown):
        return None, seeds

    def to_images(self, albedo, latents):
        return [build_stool() for _ in latents]

    def to_mesh(self, image, request):
        return gim_core.decode(image)


def test_refusals_are_recorded_and_each_mean_has_its_own_prompts(tmp_path):
    requests = [
        Request(prompt="a stool", category="stool", section="counts", counts={"leg": 3}),
        Request(prompt="a perch", category="stool", section="counts", counts={"leg": 4}),
        Request(prompt="a dog", section="unknown"),
    ]
    result = evaluate(StoolPipeline(), requests, tmp_path / "out", categories=["perch"])
    expected = {"counts_correct": 0.5, "known_accepted": 0.5, "unknown_refused": 1}
    expected |= {"parts_closed": 1, "varied_categories": 0}
    assert {name: result["summary"][name] for name in expected} == expected
    assert result["summary"]["seconds_finished_mesh"] > 0
    assert result["samples"][1]["failed"] == ["counts_correct", "known_accepted"]
    assert [path.name for path in (tmp_path / "out/sheets").iterdir()] == ["counts-1.png"]
