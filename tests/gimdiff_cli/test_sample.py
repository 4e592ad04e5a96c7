"""These run the shipped model, so they download its text encoder once."""

import shutil
import socket
import warnings

import numpy as np
import pytest

from command import assert_rejected, assert_success, run_gimdiff
from gim_core import GimError, metrics
from gim_core.read import read_surface
from gim_vae.model import SHIPPED
from gimdiff import GimDiffusionPipeline
from gimdiff.defaults import STARTER
from gimdiff.generation.prompt_rewriting import UnknownCategoryWarning
from gimdiff.generation.prompts import read_prompts
from gimdiff.output_paths import build_file_stem


@pytest.fixture(scope="module")
def pipeline():
    return GimDiffusionPipeline.from_pretrained().to("cpu")


def test_the_weights_that_ship_are_under_24_mb():
    sizes = [path.stat().st_size for root in (STARTER, SHIPPED) for path in root.rglob("*")]
    assert 1e6 < sum(sizes) < 24e6
    assert max(sizes) < 16 * 2**20


def test_the_categories_are_listed():
    categories = assert_success(run_gimdiff("sample", "--list"))
    assert len(categories) >= 100
    assert {"chair", "pine tree"} < set(categories)


def test_a_prompt_for_no_known_category_gets_the_nearest_and_a_warning(pipeline):
    with pytest.warns(UnknownCategoryWarning, match="made 'red .*nearest categories are") as caught:
        strange = pipeline("a red quarterly earnings report", seed=0)
    made = str(caught[0].message).split("'")[3]
    with warnings.catch_warnings(action="error", category=UnknownCategoryWarning):
        assert np.array_equal(pipeline(made, seed=0).vertices, strange.vertices)
        pipeline("a comfy couch to nap on", seed=0)


@pytest.mark.parametrize("category", ["barrel", "anvil", "wardrobe"])
def test_the_prompt_decides_the_proportions(pipeline, category):
    tall, plain, low = (
        np.ptp(pipeline(f"a {word}{category}", seed=0).bounds, axis=0)
        for word in ("tall ", "", "low ")
    )
    assert tall[1] / tall[0] > plain[1] / plain[0] > low[1] / low[0]


def test_a_negative_prompt_needs_no_other_option(pipeline):
    plain, steered = (pipeline.geometry_image("a sofa", 0, negative_prompt=x) for x in ("", "red"))
    assert not np.array_equal(plain.albedo_srgb, steered.albedo_srgb)


def test_a_seed_fixes_the_mesh(pipeline):
    first, again, other = (pipeline("a wooden chair", seed=seed) for seed in (0, 0, 1))
    assert np.array_equal(first.vertices, again.vertices)
    assert np.array_equal(first.albedo_srgb, again.albedo_srgb)
    assert not np.array_equal(first.vertices, other.vertices)


@pytest.mark.parametrize("seed", range(3))
def test_the_prompt_decides_the_shape(pipeline, seed):
    bottle, bed = (np.ptp(pipeline(text, seed).vertices, axis=0) for text in ("a bottle", "a bed"))
    assert bottle[1] > 1.1 * max(bottle[0], bottle[2])
    assert bed[1] < 0.6 * max(bed[0], bed[2])


@pytest.mark.parametrize(("colour", "channel"), [("red", 0), ("green", 1), ("blue", 2)])
def test_the_prompt_decides_the_colour(pipeline, colour, channel):
    image = pipeline.geometry_image(f"a {colour} sofa", seed=0)
    assert image.albedo_srgb[image.mask, :3].mean(axis=0).argmax() == channel


def test_the_command_matches_the_pipeline_and_overwrites_nothing(pipeline, tmp_path):
    (tmp_path / "a-wooden-chair-7.glb").write_text("mine")
    result = run_gimdiff(
        "sample", "a wooden chair", "--seed", 7, "--count", 2, cwd=tmp_path, CUDA_VISIBLE_DEVICES=""
    )
    assert assert_success(result) == [
        "a-wooden-chair-7-2.glb",
        "a-wooden-chair-8.glb",
        "a-wooden-chair-sheet.png",
    ]
    assert "[2/2] seed 8" in result.stderr
    assert (tmp_path / "a-wooden-chair-7.glb").read_text() == "mine"
    pipeline("a wooden chair", seed=8).export(tmp_path / "api.glb")
    assert (tmp_path / "api.glb").read_bytes() == (tmp_path / "a-wooden-chair-8.glb").read_bytes()
    written = read_surface(tmp_path / "api.glb")
    assert written.materials[0].texture_srgb.size == (96, 96)
    assert metrics.compute_surface_area(written) > 0.25


def test_a_sample_is_ready_for_an_engine(pipeline):
    mesh = pipeline("a wooden chair", seed=0)
    assert 1800 < len(mesh.faces) <= 2000
    assert np.ptp(mesh.bounds, axis=0).max() == pytest.approx(1)
    assert (mesh.bounds[0, 1], *mesh.bounds.sum(axis=0)[::2]) == pytest.approx((0, 0, 0))
    assert (
        mesh.metadata.items() >= {"prompt": "a wooden chair", "seed": 0, "model": "starter"}.items()
    )
    assert len(pipeline("a wooden chair", seed=0, faces=None).faces) > 5000


def test_a_batch_differs_from_single_runs_by_rounding_alone(pipeline):
    prompts, seeds = ["a bed", "a bottle of red wine"], [3, 4]
    for image, *request in zip(
        pipeline.geometry_images(prompts, seeds), prompts, seeds, strict=True
    ):
        alone = pipeline.geometry_image(*request)
        assert (image.mask != alone.mask).mean() < 1e-3
        assert np.abs(image.positions - alone.positions)[image.mask & alone.mask].max() < 1e-3


def test_a_file_of_prompts_gives_what_each_gives_alone(pipeline, tmp_path):
    (tmp_path / "props.txt").write_bytes("\ufeffa bed\r\n\r\n# later\r\n a  bottle \r\n".encode())
    (tmp_path / "out").mkdir()
    options = "--prompts props.txt -o out --seed 5 --quads --size 2 --save-image"
    written = assert_success(
        run_gimdiff("sample", *options.split(), cwd=tmp_path, CUDA_VISIBLE_DEVICES="")
    )
    assert sorted(tmp_path / line for line in written) == sorted((tmp_path / "out").iterdir())
    assert len(written) == 9
    assert written[-1].endswith("props-sheet.png")
    alone = pipeline("a bottle", 5, faces=None, size=2).export(
        tmp_path / "a-bottle-5.obj", quads=True
    )
    for path in alone:
        assert path.read_bytes() == (tmp_path / "out" / path.name).read_bytes()


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("a chair".encode("utf-16"), "save it again as UTF-8"),
        ("a café".encode("cp1252"), "save it again as UTF-8"),
        (b"a chair\n\n???\n", "line 3: the prompt has no words"),
        (b"\n# nothing\n", "no prompts"),
        (b"a" * 2**23, "at most"),
    ],
    ids=range(5),
)
def test_a_bad_file_of_prompts_is_refused_with_the_cause(content, reason, tmp_path):
    (tmp_path / "p.txt").write_bytes(content)
    with pytest.raises(GimError, match=reason):
        read_prompts(tmp_path / "p.txt")


def test_a_prompt_cannot_steer_the_file_name():
    assert build_file_stem("../../etc/a; rm -rf $HOME") == "etc-a-rm-rf-home"
    assert len(build_file_stem("椅" * 500).encode()) < 200


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([""], "no words"),
        (["  "], "no words"),
        (["a chair", "--seed", "-1"], "seed from 0"),
        (["a chair", "-o", "chair.txt"], "ends in .glb"),
        ([], "either a prompt"),
        (["--prompts", "absent.txt"], "absent.txt"),
        (["a chair", "--faces", "2"], "at least 4"),
        (["a chair", "--quads", "-o", "chair.glb"], "only triangles"),
        (["a chair", "--model", "absent"], "no such directory"),
        (["a chair", "--model", "."], "no vae/config.json"),
    ],
)
def test_bad_input_gets_one_line_and_no_file(arguments, reason, tmp_path):
    assert_rejected(run_gimdiff("sample", *arguments, cwd=tmp_path), reason)
    assert not list(tmp_path.iterdir())


def test_an_unreachable_hub_gets_one_line_but_only_on_first_use(pipeline, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "NO_PROXY": "*"}
        fresh = run_gimdiff(
            "sample", "a chair", cwd=tmp_path, HF_HUB_CACHE=str(tmp_path / "c"), **hub
        )
        assert_rejected(fresh, "cannot be downloaded")
        assert assert_success(
            run_gimdiff("sample", "a chair", "-o", "a.glb", cwd=tmp_path, **hub)
        ) == ["a.glb"]


@pytest.mark.parametrize(
    "name",
    [
        "collab/model.safetensors",
        "collab/kinds.safetensors",
        "vae/config.json",
        "base/model_index.json",
    ],
)
def test_a_damaged_model_is_refused_in_one_line(name, tmp_path):
    model = shutil.copytree(STARTER, tmp_path / "model")
    (model / name).write_bytes((model / name).read_bytes()[:50])
    with pytest.raises(GimError, match=r"\A[^\n]*damaged[^\n]*\Z"):
        GimDiffusionPipeline.from_pretrained(model)
