import torch

from gim_vae import GeometryVAE


def test_the_papers_design_starts_with_latents_that_are_linear_in_their_own_cell():
    torch.manual_seed(0)
    cell_values = torch.randn(4, 4, 6, 6)
    geometry = cell_values.repeat_interleave(8, 2).repeat_interleave(8, 3)
    vae = GeometryVAE(8, 20, 1, design="paper").requires_grad_(False)

    def measure_explained_variance():
        latents = vae.encode_batch(geometry).movedim(1, -1).flatten(0, 2)
        latents -= latents.mean(dim=0)
        values = cell_values.movedim(1, -1).flatten(0, 2)
        residuals = latents - values @ torch.linalg.lstsq(values, latents).solution
        return 1 - residuals.var() / latents.var()

    assert measure_explained_variance() < 0.2
    vae.start_from(geometry)
    assert measure_explained_variance() > 0.6
