import numpy as np
import pytest
import torch
import trimesh

import gim_core
from gim_core.image.tiles import Tile
from gim_vae import GeometryVAE, to_tensor, vae_loss
from tiled_shapes import build_cylinder, build_image

TILES = [Tile(0, "leg", 1.0, 0.25), Tile(3, "flame", emission=1.0)]


def build_random_image(seed):
    rng = np.random.default_rng(seed)
    charts = [
        build_cylinder(
            radius, 1.0, rng.uniform(-0.3, 0.3, 3), rng.uniform(10, 80, 3), rng.uniform(0.3, 1)
        )
        for radius in (0.02, 0.2)
    ]
    return build_image(charts, TILES, scale=1.5)


def fit_vae(**options):
    vae = GeometryVAE(40, 16, 1, design="tiles", part_names=["seat", "leg", "flame"], **options)
    vae.start_from(torch.stack([to_tensor(build_random_image(seed)) for seed in range(20)]))
    return vae


@pytest.mark.parametrize("cylindrical_centres", [False, True])
def test_unseen_parts_come_back_with_their_names_factors_and_size(cylindrical_centres, tmp_path):
    fit_vae(cylindrical_centres=cylindrical_centres).save_pretrained(tmp_path)
    vae, image = GeometryVAE.from_pretrained(tmp_path), build_random_image(99)
    (decoded,) = vae.decode_images(vae.encode(image)[None])
    assert decoded.tiles == tuple(TILES)
    assert decoded.scale == pytest.approx(1.5)
    assert np.array_equal(decoded.mask, image.mask)
    np.testing.assert_allclose(decoded.positions, image.positions, atol=1e-4)


def test_a_thin_slanted_part_stays_closed_and_keeps_its_volume_under_noise():
    vae, image = fit_vae(), build_random_image(99)
    latents = vae.encode(image)
    noise = 0.02 * torch.randn(latents.shape, generator=torch.Generator().manual_seed(0))
    meshes = (gim_core.decode(x, keep=["leg"]) for x in (image, vae.decode(latents + noise, image)))
    expected, actual = (trimesh.Trimesh(mesh.vertices, mesh.faces) for mesh in meshes)
    assert actual.is_volume
    assert actual.volume == pytest.approx(expected.volume, rel=0.2)


def test_the_loss_is_zero_for_exact_codes_and_trains_the_decoder_alone():
    vae, geometry = fit_vae(), to_tensor(build_random_image(99))[None]
    assert vae_loss(vae, geometry, torch.Generator(), 0.0)["position"] < 1e-5
    loss = vae_loss(vae, geometry, torch.Generator().manual_seed(0), 0.5)["position"]
    loss.backward()
    assert loss > 1e-4
    assert vae.coder.decoder.last.weight.grad.abs().max() > 0
    assert all(name.startswith("coder.decoder") for name, _ in vae.named_parameters())


def test_an_image_without_tiles_is_rejected():
    with pytest.raises(gim_core.GimError, match="tiled layout"):
        fit_vae().encode(gim_core.encode(trimesh.creation.box(), 36))
