import numpy as np
import pytest
import torch
from diffusers import AutoencoderKL

import gim_core
import shapes
from gim_core import GimError, metrics
from gim_vae import (
    GeometryVAE,
    compute_reconstruction_scores,
    to_geometry_images,
    to_tensor,
    vae_loss,
)
from gim_vae.model import SHIPPED


@pytest.fixture(scope="module")
def images():
    sources = shapes.build_torus(), shapes.build_tube(), shapes.build_blob(0), shapes.build_blob(1)
    return [gim_core.encode(source, 64, cell_texels=8) for source in sources]


@pytest.fixture(scope="module")
def geometry(images):
    return torch.stack([to_tensor(image) for image in images])


@pytest.fixture
def vae(geometry):
    torch.manual_seed(0)
    vae = GeometryVAE(latent_channels=16, width=32, layers=1)
    vae.start_from(geometry)
    return vae


def test_tensors_convert_back_to_the_same_images(images, geometry):
    for before, after in zip(images, to_geometry_images(geometry), strict=True):
        assert (before.mask == after.mask).all()
        assert (before.positions == after.positions).all()
        assert not after.exact_seams


def test_texels_outside_the_mask_repeat_a_point_of_their_own_cell(images, geometry):
    cells = torch.nn.functional.pixel_unshuffle(geometry[2, :, None], 8).flatten(2).permute(2, 1, 0)
    mixed = [cell for cell in cells if 0 < (cell[:, 3] > 0).sum() < 64]
    assert mixed
    for cell in mixed:
        points = {tuple(row) for row in cell[:, :3].tolist()}
        assert points == {tuple(row) for row in cell[cell[:, 3] > 0, :3].tolist()}


def test_albedo_is_enlarged_without_mixing_cells(geometry):
    albedo = torch.tensor([[-1.0, 1.0], [1.0, -1.0]]).expand(4, 3, 2, 2)
    row = to_geometry_images(geometry, albedo)[0].albedo_srgb[0]
    assert (row == np.repeat([[0, 0, 0, 255], [255] * 4], 32, axis=0)).all()


def test_the_linear_start_already_reconstructs_at_unit_scale(vae, geometry):
    latents = vae.encode_batch(geometry)
    assert latents.shape == (4, 16, 8, 8)
    assert latents.square().mean().item() == pytest.approx(1, 1e-3)
    assert compute_reconstruction_scores(geometry, vae.decode_batch(latents))[0] > 33


def test_training_improves_the_mask(vae, geometry):
    def compute_iou():
        return compute_reconstruction_scores(
            geometry, vae.decode_batch(vae.encode_batch(geometry))
        )[1]

    before, optimiser = compute_iou(), torch.optim.Adam(vae.parameters(), 2e-3)
    generator = torch.Generator().manual_seed(0)
    for _ in range(150):
        optimiser.zero_grad()
        sum(vae_loss(vae, geometry, generator).values()).backward()
        optimiser.step()
    assert 1 - compute_iou() < 0.6 * (1 - before)


def test_scores_have_their_analytic_values():
    expected = torch.zeros(1, 4, 8, 8)
    expected[:, 3, :4] = 1
    decoded = expected + 0.02
    assert compute_reconstruction_scores(expected, decoded) == pytest.approx((40, 0.5))


def test_a_saved_vae_gives_the_same_latents(vae, geometry, tmp_path):
    vae.save_pretrained(tmp_path)
    assert torch.equal(
        GeometryVAE.from_pretrained(tmp_path).encode_batch(geometry), vae.encode_batch(geometry)
    )


def test_wrong_shapes_and_newer_formats_are_rejected(vae):
    with pytest.raises(GimError, match="multiple of 8"):
        vae.encode_batch(torch.zeros(1, 4, 12, 12))
    with pytest.raises(GimError, match="version 2"):
        GeometryVAE(format_version=2)


@pytest.mark.parametrize("design", ["pca", "relative", "paper"])
def test_every_design_learns_and_is_saved_whole(design, geometry, tmp_path):
    torch.manual_seed(0)
    vae, geometry = GeometryVAE(8, 8, 1, design=design), geometry[..., :32, :32]
    vae.start_from(geometry)
    optimiser, losses = torch.optim.Adam(vae.parameters(), 3e-3), []
    for _ in range(15):
        optimiser.zero_grad()
        losses.append(sum(vae_loss(vae, geometry, torch.Generator().manual_seed(0)).values()))
        losses[-1].backward()
        optimiser.step()
    assert losses[-1] < 0.97 * losses[0]
    vae.save_pretrained(tmp_path)
    latents = GeometryVAE.from_pretrained(tmp_path).encode_batch(geometry)
    assert latents.shape == (4, 8, 4, 4)
    assert torch.equal(latents, vae.encode_batch(geometry))


def test_the_papers_design_is_stable_diffusions_autoencoder_with_a_mask():
    with torch.device("meta"):
        actual = GeometryVAE(8, 128, 2, design="paper")
        expected = AutoencoderKL(
            in_channels=4,
            out_channels=4,
            latent_channels=8,
            layers_per_block=2,
            block_out_channels=(128, 256, 512, 512),
            down_block_types=("DownEncoderBlock2D",) * 4,
            up_block_types=("UpDecoderBlock2D",) * 4,
        )
    assert sorted(p.shape for p in actual.parameters()) == sorted(
        p.shape for p in expected.parameters()
    )


@pytest.mark.parametrize("coordinates", ["cartesian", "cylindrical"])
def test_the_shipped_vae_returns_a_mesh_in_its_own_units(coordinates):
    source = shapes.build_blob(0).apply_scale(7).apply_translation((30, 0, 0))
    image = gim_core.encode(source, 768, coordinates=coordinates, cell_texels=8)
    vae = GeometryVAE.from_pretrained()
    latents = vae.encode(image)
    assert latents.shape == (8, 96, 96)
    result = vae.decode(latents, image)
    psnr, iou = compute_reconstruction_scores(to_tensor(image)[None], to_tensor(result)[None])
    assert psnr > 50
    assert iou > 0.98
    meshes = [gim_core.decode(each, stitch=False) for each in (image, result)]
    assert metrics.compute_surface_distance(*meshes, np.random.default_rng(0), 2000) < 0.005
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 4e6


def test_a_tightly_packed_image_is_rejected_with_the_remedy(vae):
    with pytest.raises(GimError, match="cell_texels=8"):
        vae.encode(gim_core.encode(shapes.build_blob(0), 64))
