import pytest
import torch

import tiny_models
from collab_control import CollabModel, sample
from gimdiff_train import load_preset, train
from gimdiff_train.presets.schema import BaseSettings
from toy_run import replace_settings


@pytest.mark.parametrize("build_pipeline", [tiny_models.build_sana, tiny_models.build_flux])
def test_a_preset_names_a_flow_matching_base(build_pipeline, coarse_dataset, preset, tmp_path):
    build_pipeline().save_pretrained(tmp_path / "pretrained")
    small, run = {"steps": 1, "batch_size": 2}, tmp_path / "run"
    paper = replace_settings(load_preset("paper"), "vae", **small, width=8, layers=1, crop=16)
    paper = replace_settings(paper, "collab", **small, sampling_steps=2)
    paper = replace_settings(paper, "decoder", **small)
    base = BaseSettings(pretrained=str(tmp_path / "pretrained"), albedo_size=8)
    paper = paper.model_copy(update={"base": base, "layout": preset.layout, "coarse": None})
    for stage in ("vae", "collab"):
        train(stage, coarse_dataset, run, paper)
    model = CollabModel.from_pretrained(run / "collab")
    assert not (run / "collab/base").exists()
    assert model.links[0].weight.any()
    assert sample(model, ["a cat"], torch.Generator().manual_seed(0))[1].isfinite().all()
