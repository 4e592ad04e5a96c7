import torch

from gim_vae import GeometryVAE, get_half_extents, replace_half_extents

HALF_EXTENTS = torch.tensor([[1.0, 0.5, 0.25]])


def test_a_boxed_vae_stores_the_half_extents_and_decodes_their_replacement():
    axis = torch.linspace(-1, 1, 32)
    u, v = torch.meshgrid(axis, axis, indexing="ij")
    geometry = torch.stack([u, v / 2, u * v / 4, torch.ones_like(u)])[None]
    vae = GeometryVAE(16, 8, 1, boxed=True).requires_grad_(False)
    vae.start_from(geometry)
    latents = vae.encode_batch(geometry)
    torch.testing.assert_close(get_half_extents(latents), HALF_EXTENTS)
    torch.testing.assert_close(get_half_extents(latents[0]), HALF_EXTENTS[0])
    for half_extents in (HALF_EXTENTS, HALF_EXTENTS.flip(1)):
        actual = vae.decode_batch(replace_half_extents(latents, half_extents))[:, :3]
        expected = geometry[:, :3] * (half_extents / HALF_EXTENTS)[..., None, None]
        torch.testing.assert_close(actual, expected, atol=1e-4, rtol=0)
