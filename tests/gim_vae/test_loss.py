import math

import pytest
import torch

from gim_vae import GeometryVAE, compute_reconstruction_loss, vae_loss


@pytest.mark.parametrize("ramp_shape", [(8, 1), (1, 8)])
def test_reconstruction_terms_have_their_analytic_values(ramp_shape):
    geometry, decoded = torch.zeros(2, 1, 4, 8, 8)
    geometry[:, 3] = 1
    decoded[:, :3] = 0.1 * torch.arange(8).reshape(ramp_shape)
    actual = {name: float(x) for name, x in compute_reconstruction_loss(geometry, decoded).items()}
    assert actual == pytest.approx({"position": 0.35, "slope": 0.1, "mask": 0.1 * math.log(2)})


def test_the_kl_term_has_its_analytic_value():
    # Before `start_from`, the posterior has mean 0 and log variance -10.
    loss = vae_loss(GeometryVAE(8, 8, 1), torch.ones(1, 4, 8, 8), torch.Generator())
    assert loss["kl"].item() == pytest.approx(1e-5 * (math.exp(-10) + 9) / 2)
