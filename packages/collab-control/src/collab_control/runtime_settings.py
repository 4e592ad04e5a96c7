"""Settings that are applied to a loaded pipeline, and that no configuration file holds."""

from collections.abc import Iterable, Mapping

from torch import nn

from collab_control.errors import CollabError
from collab_control.protocols import Autoencoder, DenoiserNetwork, Network, Pipeline

FREEU_FACTORS = ("s1", "s2", "b1", "b2")
# Attributes of pipelines whose own loop adds to the denoiser's conditions or passes.
UNSUPPORTED_PIPELINE_ATTRIBUTES = ("controlnet", "adapter", "pag_applied_layers")


def get_freeu_factors(up_block: nn.Module) -> dict[str, float] | None:
    factors = {name: vars(up_block).get(name) or 0.0 for name in FREEU_FACTORS}
    return factors if all(factors.values()) else None


def get_freeu(denoiser: DenoiserNetwork) -> dict[str, float] | None:
    """The arguments of `enable_freeu`, if it is enabled."""
    up_blocks = getattr(denoiser, "up_blocks", None)
    return get_freeu_factors(up_blocks[0]) if up_blocks else None


def set_freeu(denoiser: DenoiserNetwork, factors: Mapping[str, float] | None) -> None:
    for up_block in getattr(denoiser, "up_blocks", ()):
        vars(up_block).update(factors or dict.fromkeys(FREEU_FACTORS))


def check_pipeline(pipeline: Pipeline) -> None:
    for name in UNSUPPORTED_PIPELINE_ATTRIBUTES:
        if getattr(pipeline, name, None):
            raise CollabError(f"pipelines with {name} are not supported")


def check_autoencoder(vae: Autoencoder) -> None:
    for name in ("latents_mean", "latents_std"):
        if vae.config.get(name) is not None:
            raise CollabError(f"autoencoders with {name} are not supported")


def check_hooks(modules: Iterable[nn.Module]) -> None:
    """accelerate's and diffusers' hooks are bound to their modules, and do not follow a copy."""
    for module in modules:
        if "_hf_hook" in vars(module):
            raise CollabError(
                "a pipeline with CPU offload or a device map is not supported; call its "
                "remove_all_hooks(), and enable_model_cpu_offload() on the coupled model"
            )
        if (registry := vars(module).get("_diffusers_hook")) and registry.hooks:
            raise CollabError(f"diffusers' hook {min(registry.hooks)!r} is not supported")


def check_restated_modules(denoiser: Network, blocks: Iterable[nn.Module]) -> None:
    """An adapter restates the `forward` of the `blocks` and of all that contains them."""
    blocks = set(blocks)
    for name, module in denoiser.named_modules():
        if blocks.isdisjoint(module.modules()) or isinstance(module, nn.ModuleList):
            continue
        settings = {
            "a forward hook": module._forward_hooks or module._forward_pre_hooks,
            "a replaced forward": not getattr(module.forward, "__module__", "").startswith(
                "diffusers."
            ),
            "set_chunk_feed_forward": vars(module).get("_chunk_size"),
        }
        for setting, is_present in settings.items():
            if is_present:
                raise CollabError(
                    f"{setting} on {name or 'the denoiser'} is not supported, as the coupled pass "
                    "calls that module's layers directly"
                )
