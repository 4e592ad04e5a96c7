import re
from copy import deepcopy
from pathlib import Path

import pytest
import torch
import trimesh

import gim_core
import shapes
from gim_vae import GeometryVAE, to_tensor, vae_loss
from single_process_ddp import wrap_in_ddp
from tiled_shapes import build_cylinder, build_image

README = Path(__file__).parents[2] / "packages/gim-vae/README.md"


@pytest.fixture(scope="module", params=["pca", "relative", "paper", "tiles"])
def vae_and_geometry(request):
    if request.param == "tiles":
        chart = build_cylinder(0.2, 1.0, (0, 0, 0), (10, 20, 30), 0.5)
        image = build_image([chart], [gim_core.Tile(0, "leg")])
    else:
        image = gim_core.encode(shapes.build_tube(), 32, cell_texels=8)
    torch.manual_seed(0)
    vae, geometry = GeometryVAE(32, 8, 1, design=request.param), to_tensor(image)[None]
    vae.start_from(geometry)
    for parameter in vae.parameters():
        parameter.data += 0.01 * torch.randn_like(parameter)
    return vae, geometry


def compute_gradients(model, geometry):
    model.zero_grad()
    sum(vae_loss(model, geometry, torch.Generator().manual_seed(0)).values()).backward()
    return [parameter.grad.clone() for parameter in model.parameters()]


def test_bfloat16_weights_reconstruct_and_train(vae_and_geometry, tmp_path):
    vae, geometry = vae_and_geometry
    vae.save_pretrained(tmp_path)
    half = GeometryVAE.from_pretrained(tmp_path, dtype=torch.bfloat16)
    assert half.dtype == torch.bfloat16
    actual, expected = (each.decode_batch(each.encode_batch(geometry)) for each in (half, vae))
    assert actual.dtype == torch.float32
    assert (actual - expected).norm() < 0.1 * expected.norm()
    assert all(x.isfinite().all() for x in compute_gradients(half, geometry.bfloat16()))


def test_gradient_checkpointing_recomputes_and_gives_the_same_gradients(vae_and_geometry):
    vae, geometry = deepcopy(vae_and_geometry)
    calls = []
    for module in vae.modules():
        if isinstance(module, torch.nn.GELU | torch.nn.SiLU):
            module.register_forward_pre_hook(lambda *_: calls.append(None))
    expected, call_count = compute_gradients(vae, geometry), len(calls)
    vae.enable_gradient_checkpointing()
    torch.testing.assert_close(compute_gradients(vae, geometry), expected)
    assert len(calls) > 2 * call_count


def test_every_weight_gets_its_gradient_under_ddp(vae_and_geometry):
    vae, geometry = deepcopy(vae_and_geometry)
    expected = compute_gradients(vae, geometry)
    vae.enable_gradient_checkpointing()
    with wrap_in_ddp(vae) as wrapped:
        # DDP notices an unused weight only on the second pass.
        for _ in range(2):
            torch.testing.assert_close(compute_gradients(wrapped, geometry), expected)


def test_the_readmes_training_loop_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trimesh.creation.icosphere(1).export("chair.glb")
    blocks, names = re.findall(r"```python\n(.*?)```", README.read_text("utf-8"), re.DOTALL), {}
    exec(blocks[1], names)
    assert GeometryVAE.from_pretrained("my-vae").coder.decoder.last.weight.any()
