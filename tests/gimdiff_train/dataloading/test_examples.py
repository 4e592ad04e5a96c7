import numpy as np
import pytest
import torch
import trimesh

import gim_core
import shapes
from collab_control import Base, TextConditioning
from coupled import FAMILIES
from gim_vae import GeometryVAE, to_geometry_images, to_tensor
from gimdiff_train.dataloading import augmentation, prompt_embedding
from gimdiff_train.dataloading.image_transforms import build_albedo_tensor
from gimdiff_train.dataloading.sampling import sample_stream
from gimdiff_train.dataloading.tensor_cache import TensorCache
from gimdiff_train.presets.schema import Captions


def test_recolouring_changes_only_the_main_colour():
    albedo = torch.tensor([0.5, 0.3, 0.1])[:, None, None].repeat(1, 4, 4)
    albedo[:, 0] = torch.tensor([0.1, 0.1, 0.9])[:, None]
    recoloured = augmentation.recolour_albedo(albedo, torch.ones(4, 4, dtype=torch.bool), "green")
    assert torch.equal(recoloured[:, 0], albedo[:, 0])
    assert (recoloured[:, 2, 2] * 255).round().tolist() == list(augmentation.COLOURS_SRGB["green"])


def test_prompt_variants_name_their_colour_and_never_contradict_the_caption():
    rng = np.random.default_rng(0)
    variants = [
        augmentation.sample_variant("a chair", "chair", Captions(recolour_share=0.5), rng)
        for _ in range(50)
    ]
    assert len(set(variants)) > 20
    for prompt, colour, _ in variants:
        assert "chair" in prompt
        assert (
            colour in prompt
            if colour
            else not augmentation.contains_any_word(prompt, augmentation.COLOURS_SRGB)
        )
    assert all(
        augmentation.sample_variant("a red chair", "", Captions(recolour_share=1), rng).colour
        is None
        for _ in range(5)
    )


def test_an_epoch_has_every_object_once_and_the_next_another_order():
    objects = list(range(0, 60, 2))
    stream = [each.index for each in sample_stream(objects, 0, range(60))]
    assert sorted(stream[:30]) == sorted(stream[30:]) == objects
    assert stream[:30] != stream[30:]


def test_captions_are_sampled_evenly_and_a_tenth_is_dropped():
    rng = np.random.default_rng(0)
    sampled = [
        prompt_embedding.sample_prompt(["a", "b"], Captions(), rng)[0].caption for _ in range(2000)
    ]
    assert [sampled.count(text) / 2000 for text in ("a", "b", "")] == pytest.approx(
        [0.45, 0.45, 0.1], abs=0.03
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_a_prompt_tables_rows_are_what_the_base_embeds(family):
    base, texts = Base.from_pipeline(FAMILIES[family]()), ["a cat", "", "a big dog"]
    table = prompt_embedding.PromptTable([["a big dog"], ["a cat"]], Captions(), base.embed)
    rows = table.compute_rows([table.find_item(prompt_embedding.Prompt(x, x, 0)) for x in texts])
    actual = TextConditioning.stack_rows([prompt_embedding.restore_text(x, 0, None) for x in rows])
    expected = base.embed(texts)
    if expected.mask is not None:
        expected = expected._replace(states=expected.states * expected.mask[..., None])
    torch.testing.assert_close(actual.to(dtype=torch.float32), expected, atol=0.02, rtol=0)


def test_a_prompt_table_has_each_pair_of_caption_and_category_once():
    captions, settings = [["cat", "pet"], ["dog", "pet"], ["cat", "pet"]], Captions(wordings=5)
    table = prompt_embedding.PromptTable(captions, settings, None)
    assert (table.item_count, table.row_count) == (5, 25)
    for texts in captions:
        for caption in texts:
            item = table.find_item(prompt_embedding.Prompt(caption, texts[0], 0))
            variants = prompt_embedding.list_variants(caption, texts[0], settings)
            assert table.read_inputs(item, range(5)) == [variant.text for variant in variants]


def test_embedding_noise_is_on_average_the_given_fraction_of_the_deviation():
    generator = torch.Generator().manual_seed(0)
    row = {"states": 3 * torch.randn((1, 4, 32), generator=generator)}
    noisy = torch.cat([prompt_embedding.restore_text(row, 0.1, generator)[0] for _ in range(200)])
    ratios = (noisy - row["states"]).std(dim=2) / row["states"].std(dim=2)
    assert ratios.mean() == pytest.approx(0.1, rel=0.15)


def test_a_cache_keeps_to_its_budget():
    cache, made = TensorCache(100), []
    for key in (0, 1, 2, 0, 1, 2):
        cache.get_or_compute(key, lambda: made.append(1) or torch.zeros(10))
    assert (list(cache.values), len(made)) == ([0, 1], 4)


@pytest.mark.parametrize("quarter_turns", [1, 2, 3])
def test_rotating_the_atlas_keeps_the_surface_its_winding_and_its_colours(quarter_turns):
    image = gim_core.encode(shapes.build_torus(), 64, cell_texels=8)
    before, after = (
        gim_core.decode(
            to_geometry_images(
                to_tensor(image).rot90(k, (1, 2))[None],
                build_albedo_tensor(image, 64).rot90(k, (1, 2))[None],
            )[0],
            stitch=False,
        )
        for k in (0, quarter_turns)
    )
    assert not np.array_equal(before.vertices, after.vertices)
    assert after.to_trimesh().volume == pytest.approx(before.to_trimesh().volume, 0.01)
    images = [np.asarray(gim_core.render(mesh, 64, lit=False), float) for mesh in (before, after)]
    assert np.abs(images[0] - images[1]).mean() < 0.5


@pytest.mark.parametrize(
    ("extents", "proportion", "expected"),
    [
        ((2, 2, 2), "tall", (2, 3, 2)),
        ((2, 2, 2), "wide", (3, 2, 3)),
        ((4, 2, 2), "wide", (6, 2, 2)),
    ],
)
def test_reshaping_latents_stretches_the_decoded_object(extents, proportion, expected):
    geometry = to_tensor(gim_core.encode(trimesh.creation.box(extents), 32, cell_texels=8))[None]
    vae = GeometryVAE(24, 8, 1, boxed=True)
    vae.start_from(geometry)
    latents = augmentation.reshape_latents(vae.encode_batch(geometry)[0], proportion, (0, 0))
    mesh = gim_core.decode(to_geometry_images(vae.decode_batch(latents[None]))[0], stitch=False)
    np.testing.assert_allclose(
        np.ptp(mesh.bounds, axis=0), 2 * np.divide(expected, max(expected)), 0.02
    )


def test_held_out_colours_are_never_applied():
    settings, rng = Captions(recolour_share=1, held_out_colours=0.5), np.random.default_rng(0)
    seen = {
        augmentation.sample_variant("seat", "chair", settings, rng).colour for _ in range(200)
    } - {None}
    kept = {
        colour
        for colour in augmentation.COLOURS_SRGB
        if not augmentation.is_held_out("chair", colour, 0.5)
    }
    assert seen == kept != set(augmentation.COLOURS_SRGB)
