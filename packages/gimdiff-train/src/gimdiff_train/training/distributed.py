"""Several processes, as `accelerate launch` starts them: replicated (DDP) or sharded (FSDP)."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import psutil
import torch
from accelerate import Accelerator
from diffusers.models.attention import FeedForward
from diffusers.models.attention_processor import Attention
from diffusers.models.resnet import ResnetBlock2D
from torch import Tensor, nn

from collab_control import LinkLayer, select_device

# The coupled pass never calls whole transformer blocks, so accelerate's wrapping policies, which
# name those, would leave their weights sharded when they are needed. These are always called.
SHARDED_UNITS = (Attention, FeedForward, ResnetBlock2D, LinkLayer)
Decision = TypeVar("Decision")


def create_accelerator() -> Accelerator:
    """Precision is left to the loop, as it can differ between the stages of one process."""
    return Accelerator(mixed_precision="no", cpu=select_device().type == "cpu")


def is_sharded(accelerator: Accelerator) -> bool:
    return accelerator.num_processes > 1 and os.getenv("ACCELERATE_USE_FSDP", "").lower() == "true"


def get_host_memory() -> int:
    """This process's part of the machine's memory, in bytes."""
    return psutil.virtual_memory().total // int(os.getenv("LOCAL_WORLD_SIZE", "1"))


def distribute_stage(stage: nn.Module, accelerator: Accelerator) -> nn.Module:
    """Return what to call in place of `stage`. Only the trained weights are ever sharded."""
    if accelerator.num_processes == 1:
        return stage
    if not is_sharded(accelerator):
        # Buffers are constant. accelerate can only say so through a deprecated argument.
        return nn.parallel.DistributedDataParallel(stage, forward_sync_buffers=False)
    from torch.distributed import device_mesh, fsdp  # Not every build of torch has them.

    mesh = device_mesh.init_device_mesh(accelerator.device.type, (accelerator.num_processes,))
    frozen = {parameter for parameter in stage.parameters() if not parameter.requires_grad}
    units = [
        module
        for module in stage.modules()
        if isinstance(module, SHARDED_UNITS) and not frozen.issuperset(module.parameters())
    ]
    for module in (*units, stage):
        fsdp.fully_shard(module, mesh=mesh, reshard_after_forward=True, ignored_params=frozen)
    fsdp.register_fsdp_forward_method(stage, "render_preview")
    return stage


@contextmanager
def accumulate_gradients(model: nn.Module, is_last_pass: bool) -> Iterator[None]:
    """DDP exchanges gradients on a step's last pass only. FSDP would have to hold them whole."""
    if is_last_pass or not isinstance(model, nn.parallel.DistributedDataParallel):
        yield
    else:
        with model.no_sync():
            yield


def gather_full_tensor(tensor: Tensor) -> Tensor:
    """Gather a sharded tensor. Every process must call this."""
    return tensor.full_tensor() if hasattr(tensor, "full_tensor") else tensor


def shard_like(tensor: Tensor, reference: Tensor) -> Tensor:
    """This process's part of a whole tensor, on the device of `like`."""
    if not hasattr(reference, "placements") or tensor.shape != reference.shape:
        return tensor.to(reference.device, copy=True)
    from torch.distributed.tensor import distribute_tensor

    mesh = reference.device_mesh  # type: ignore[attr-defined]
    return distribute_tensor(tensor, mesh, reference.placements, src_data_rank=None).clone()


def broadcast_decision[Decision](accelerator: Accelerator, decision: Decision) -> Decision:
    """The main process's decision, where it depends on a clock or on the disk."""
    decisions = [decision]
    if accelerator.num_processes > 1:
        torch.distributed.broadcast_object_list(decisions)
    return decisions[0]
