"""Load diffusers and transformers components without changing process-wide state."""

import json
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import diffusers
import torch
import transformers
from diffusers.models.model_loading_utils import _fetch_remapped_cls_from_config
from safetensors.torch import load_file
from torch.overrides import TorchFunctionMode

from collab_control.errors import CollabError

# transformers patches torch while it loads, and overlapping calls would restore each other's
# patches. The lazy imports of both libraries are not thread-safe either.
_LOAD_LOCK = threading.Lock()


class ZeroInitialisation(TorchFunctionMode):
    """In this thread, new weights are zeros, so that construction consumes no random numbers.

    Layers are allocated in `dtype`, so a large network never takes the memory of float32.
    """

    def __init__(self, dtype: torch.dtype | None = None) -> None:
        super().__init__()
        self.dtype = dtype

    def __torch_function__(
        self,
        func: Callable[..., object],
        types: object,
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> object:
        kwargs = kwargs or {}
        if func is torch.empty and kwargs.get("dtype") is None:
            kwargs = kwargs | {"dtype": self.dtype}
        if func is torch.empty_like and args and args[0].is_meta and set(kwargs) == {"device"}:
            # torch implements this case in Python, which imports sympy.
            return args[0].new_empty(args[0].shape, **kwargs)
        if func in (torch.rand, torch.randn):
            return torch.zeros(*args, **{k: v for k, v in kwargs.items() if k != "generator"})
        if getattr(func, "__name__", "").endswith(("uniform_", "normal_")):
            tensor = args[0] if args else kwargs["tensor"]
            tensor.detach().zero_()
            return tensor
        return func(*args, **kwargs)


def load_component(
    directory: Path, library: str, class_name: str, dtype: torch.dtype = torch.float32
) -> diffusers.ConfigMixin | transformers.utils.PushToHubMixin:
    """Load a network, scheduler, tokenizer or processor. Only safetensors weights are read.

    Args:
        library: "diffusers" or "transformers".
        dtype: That of a network's weights.
    """
    module = {"diffusers": diffusers, "transformers": transformers}.get(library)
    with _LOAD_LOCK:
        if not hasattr(module, class_name):
            raise CollabError(
                f"{directory}: expected a diffusers or transformers class, got {class_name}"
            )
        component_class = getattr(module, class_name)
        if issubclass(component_class, diffusers.ModelMixin):
            return _load_diffusers_network(directory, component_class, dtype).type(dtype).eval()
        if not (issubclass(component_class, torch.nn.Module) or class_name == "AutoModel"):
            return component_class.from_pretrained(directory)
        variant, _ = _find_weights(directory, "model")
        with ZeroInitialisation():
            return component_class.from_pretrained(
                directory, use_safetensors=True, dtype=dtype, variant=variant
            )


def read_json(path: Path) -> dict[str, Any]:
    content = json.loads(path.read_text(encoding="utf-8"))
    if not isinstance(content, dict):
        raise CollabError(f"{path}: expected a JSON object, got {type(content).__name__}")
    return content


def describe_mismatch(
    actual: Mapping[str, torch.Tensor], expected: Mapping[str, torch.Tensor]
) -> str | None:
    """The first difference between the names or the shapes of two sets of weights."""
    if missing := expected.keys() - actual.keys():
        return f"{min(missing)} is missing"
    if unexpected := actual.keys() - expected.keys():
        return f"{min(unexpected)} is unexpected"
    for name, weight in actual.items():
        if weight.shape != expected[name].shape:
            return f"{name} has the shape {tuple(weight.shape)}, not {tuple(expected[name].shape)}"
    return None


def check_weight_shapes(
    directory: Path, actual: Mapping[str, torch.Tensor], expected: Mapping[str, torch.Tensor]
) -> None:
    for name, weight in actual.items():
        if name in expected and weight.shape != expected[name].shape:
            raise CollabError(
                f"{directory}: config.json needs {name} of shape {tuple(expected[name].shape)}, "
                f"got {tuple(weight.shape)}"
            )


def _load_diffusers_network(
    directory: Path, network_class: type[diffusers.ModelMixin], dtype: torch.dtype
) -> diffusers.ModelMixin:
    """While `from_pretrained` runs, every thread's new modules are empty and on `meta`."""
    config = network_class.load_config(directory)
    if network_class.__name__ == "Transformer2DModel":  # The name in PixArt's repositories.
        network_class = _fetch_remapped_cls_from_config(config, network_class)
    with ZeroInitialisation(dtype):
        network = network_class.from_config(config)
    _, paths = _find_weights(directory, "diffusion_pytorch_model")
    weights = {name: weight for path in paths for name, weight in load_file(path).items()}
    network._fix_state_dict_keys_on_load(weights)
    check_weight_shapes(directory, weights, network.state_dict())
    if missing := network.load_state_dict(weights, strict=False).missing_keys:
        raise CollabError(f"{directory}: its weights lack {missing[0]}, which config.json needs")
    return network


def _find_weights(directory: Path, stem: str) -> tuple[str | None, list[Path]]:
    """Return the variant (None, or else "fp16") and its file or shards."""
    paths = sorted(directory.glob(f"{stem}*.safetensors"))
    if default := [path for path in paths if "." not in path.stem]:
        return None, default
    if half := [path for path in paths if ".fp16" in path.stem]:
        return "fp16", half
    raise CollabError(f"{directory}: expected {stem}.safetensors or {stem}.fp16.safetensors")
