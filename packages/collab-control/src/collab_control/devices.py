"""Where a model runs, and in what precision."""

import torch

from collab_control.model import CollabModel


def select_device() -> torch.device:
    """CUDA, else MPS, else the CPU."""
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    """Whether it is in the hardware. Emulated, it is many times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def select_half_dtype(device: torch.device, precision: str = "bfloat16") -> torch.dtype:
    """The dtype named `precision` if `device` has it, and else float32.

    float16 never stands in for bfloat16, whose activations it could overflow.
    """
    supported = {
        "bfloat16": device.type == "mps" or has_bfloat16(device),
        "float16": device.type != "cpu",
    }
    return getattr(torch, precision) if supported.get(precision) else torch.float32


def speed_up(
    model: CollabModel,
    device: str | torch.device | None = None,
    *,
    compile: bool = False,
    dtype: torch.dtype | None = None,
) -> CollabModel:
    """Prepare a large model for sampling: in its training precision, channels last, CUDA graphs.

    `compile` also compiles its ResNet and feed-forward blocks, which takes about a minute on the
    first call at each batch size. A `dtype` overrides the training precision.
    """
    device = select_device() if device is None else torch.device(device)
    vae, model.base.vae = model.base.vae, None
    # SDXL's autoencoder overflows in float16.
    vae_dtype = dtype if dtype == torch.float32 else select_half_dtype(device)
    dtype = dtype or select_half_dtype(device, model.config.precision)
    # Casting first keeps the float32 weights off the device.
    model.to(dtype=dtype).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if vae is not None:
        model.base.vae = vae.type(vae_dtype).to(device, memory_format=torch.channels_last)
    if compile:
        model.enable_region_compilation()
    model.enable_cuda_graphs()
    return model.eval()
