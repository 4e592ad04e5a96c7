"""Copies of networks: on the same memory, and in the form that their class loads."""

from copy import deepcopy
from typing import Any, cast

from torch import nn

# Each fused projection of diffusers' attention layers, with the layers whose rows it stacks.
FUSED_PROJECTIONS = {
    "to_qkv": ("to_q", "to_k", "to_v"),
    "to_kv": ("to_k", "to_v"),
    "to_added_qkv": ("add_q_proj", "add_k_proj", "add_v_proj"),
}


def copy_structure[Module](network: Module, *shared_objects: object) -> Module:
    """A frozen copy that shares the weights' memory, and can be moved or cast on its own."""
    module = cast(nn.Module, network)
    hooks = (vars(each).get("_hf_hook") for each in module.modules())
    memo: dict[int, Any] = {id(x): x for x in (*shared_objects, *module.buffers(), *hooks)}
    memo |= {id(p): nn.Parameter(p.detach(), requires_grad=False) for p in module.parameters()}
    return deepcopy(network, memo)


def copy_merged[Module](network: Module) -> Module:
    """A copy with the same outputs, whose LoRA layers are merged and projections are unfused."""
    # PEFT's own wrapper forwards all other attributes to the network.
    if hasattr(type(network), "get_base_model"):
        network = cast(Any, network).get_base_model()
    root = cast(nn.Module, copy_structure(network))
    for name, module in list(root.named_modules()):
        if hasattr(type(module), "get_base_layer"):
            root.set_submodule(name, _merge_adapters(module))
    for module in list(root.modules()):
        _unfuse_projections(module)
        # With these, transformers would save the adapters in place of the network.
        for name in ("_hf_peft_config_loaded", "peft_config"):
            vars(module).pop(name, None)
    return cast(Module, root)


def _merge_adapters(peft_layer: nn.Module) -> nn.Module:
    layer: Any = deepcopy(peft_layer)  # Merging is in place, and the memory is the caller's.
    if layer.disable_adapters and layer.merged:
        layer.unmerge()
    elif not layer.disable_adapters and not layer.merged:
        layer.merge()
    return layer.get_base_layer()


def _unfuse_projections(module: nn.Module) -> None:
    attention: Any = module
    for fused_name in FUSED_PROJECTIONS.keys() & module._modules.keys():
        fused = getattr(attention, fused_name)
        # The older attention class keeps a stale fused layer after its processor is reset.
        if (
            hasattr(attention, "unfuse_projections")
            or "Fused" in type(attention.processor).__name__
        ):
            layers = [getattr(attention, name) for name in FUSED_PROJECTIONS[fused_name]]
            for name, parameter in fused.named_parameters():
                parts = parameter.split([layer.out_features for layer in layers])
                for layer, part in zip(layers, parts, strict=True):
                    setattr(layer, name, nn.Parameter(part.clone(), requires_grad=False))
        delattr(attention, fused_name)
