import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from huggingface_hub import constants

from gim_core import GimError
from gim_vae import GeometryVAE, storage


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_saved_files_follow_the_umask_and_hold_no_path(tmp_path):
    GeometryVAE(width=8).save_pretrained(tmp_path / "private")
    original = os.umask(0o027)
    try:
        GeometryVAE.from_pretrained(tmp_path / "private").save_pretrained(tmp_path / "out")
    finally:
        os.umask(original)
    assert {stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "out").iterdir()} == {0o640}
    assert "private" not in (tmp_path / "out/config.json").read_text()


@pytest.mark.parametrize("design", ["pca", "relative", "paper", "tiles"])
def test_concurrent_loads_change_no_global_state(design, tmp_path):
    vae = GeometryVAE(40, width=8, layers=1, design=design)
    vae.save_pretrained(tmp_path)
    rng_state = torch.get_rng_state()
    with ThreadPoolExecutor(4) as pool:
        loaded = list(pool.map(GeometryVAE.from_pretrained, [tmp_path] * 4))
    torch.testing.assert_close([each.state_dict() for each in loaded], [vae.state_dict()] * 4)
    assert torch.equal(torch.get_rng_state(), rng_state)
    assert not torch.nn.Linear(1, 1).weight.is_meta


def test_a_hub_id_loads_despite_a_local_owner_directory_and_a_huge_timeout(tmp_path, monkeypatch):
    GeometryVAE(width=8).save_pretrained(tmp_path / "remote/vae")
    timeouts = []

    def download(hub_id, **_):
        timeouts.append(constants.HF_HUB_ETAG_TIMEOUT)
        return tmp_path / "remote"

    monkeypatch.setattr(storage, "snapshot_download", download)
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "owner").mkdir()
    assert GeometryVAE.from_pretrained("owner/model", subfolder="vae").config.width == 8
    with pytest.raises(GimError, match="expected a VAE's directory"):
        GeometryVAE.from_pretrained("./owner/model")
    assert (timeouts, constants.HF_HUB_ETAG_TIMEOUT) == ([86_400], 1_500_000_000)


def test_weights_of_another_shape_are_rejected(tmp_path):
    GeometryVAE(width=8).save_pretrained(tmp_path)
    GeometryVAE(width=16).save_config(tmp_path)
    with pytest.raises(GimError, match=r"needs the shape \(16, .* got \(8, "):
        GeometryVAE.from_pretrained(tmp_path)
