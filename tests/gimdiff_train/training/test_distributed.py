import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import toy_run
from gimdiff_train import train
from gimdiff_train.training import loop, time_budget
from toy_run import copy_vae_and_base, fail_at_call, raise_interrupt, replace_settings

TRAINER = Path(toy_run.__file__).with_name("trainer.py")


def launch_trainer(mode, *arguments):
    with socket.create_server(("127.0.0.1", 0)) as temporary:
        port = str(temporary.getsockname()[1])
    command = [sys.executable, "-m", "accelerate.commands.launch", *mode, "--num_processes", "2"]
    command += ["--main_process_ip", "127.0.0.1", "--main_process_port", port, TRAINER, *arguments]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    return subprocess.run(command, capture_output=True, text=True, env=environment, timeout=300)


@pytest.mark.parametrize(
    "mode", [["--multi_gpu"], ["--use_fsdp", "--fsdp_version", "2"]], ids=["ddp", "fsdp"]
)
def test_two_processes_see_disjoint_data_and_match_one(mode, run, dataset, preset, tmp_path):
    """They take over from a killed single process, so its checkpoint has to be shared out too."""
    preset = replace_settings(preset, "collab", mixed_precision=False, gradient_checkpointing=True)
    preset = replace_settings(preset, "decoder", mixed_precision=False)
    one, two = (copy_vae_and_base(run, tmp_path / name) for name in ("one", "two"))
    train("collab", dataset, one, preset)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time_budget.PeriodicTask, "is_due", lambda _: True)
        fail_at_call(patch, loop, "compute_learning_rate", 4, raise_interrupt)
        with pytest.raises(KeyboardInterrupt):
            train("collab", dataset, two, preset)

    result = launch_trainer(mode, "collab", dataset, two, preset.model_dump_json())
    assert result.returncode == 0, result.stderr[-3000:]
    # Steps 3 to 5 hold two whole epochs of the three objects.
    sampled = [(two / f"sampled-{rank}").read_text().split()[1:4] for rank in (0, 1)]
    stream = [index for step in zip(*sampled, strict=True) for index in step]
    assert sorted(stream[:3]) == sorted(stream[3:]) == ["0", "1", "2"]
    states = (load_file(x / "checkpoints/collab/state.safetensors") for x in (one, two))
    torch.testing.assert_close(*states, atol=2e-4, rtol=1e-2)
    torch.testing.assert_close(
        *(load_flat_weights(x / "collab") for x in (one, two)), atol=2e-3, rtol=0
    )
    # The decoder's absolute loss has a kink, where rounding can turn single gradients round.
    start, alone, shared = (
        load_flat_weights(x) for x in (run / "vae", one / "decoder", two / "decoder")
    )
    assert (shared - alone).norm() < 0.1 * (alone - start).norm()


def load_flat_weights(directory):
    tensors = load_file(next(directory.glob("*.safetensors")))
    return torch.cat([tensor.flatten().float() for tensor in tensors.values()])
