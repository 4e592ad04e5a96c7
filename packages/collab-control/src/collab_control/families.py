"""Select a denoiser's adapter. Only that family's module, and its diffusers code, is imported."""

from importlib import import_module

from collab_control.errors import CollabError
from collab_control.forward_passes import DenoiserAdapter
from collab_control.protocols import DenoiserNetwork

# For each diffusers class, the adapter's module and class.
ADAPTERS = {
    "UNet2DConditionModel": ("collab_control.unet", "UNetAdapter"),
    "PixArtTransformer2DModel": ("collab_control.pixart", "PixArtAdapter"),
    "SanaTransformer2DModel": ("collab_control.sana", "SanaAdapter"),
    "FluxTransformer2DModel": ("collab_control.flux", "FluxAdapter"),
}


def select_adapter(denoiser: DenoiserNetwork) -> DenoiserAdapter:
    """The adapter that reproduces this denoiser, or an error that says why none does."""
    for denoiser_class in type(denoiser).__mro__:
        if denoiser_class.__name__ in ADAPTERS:
            module_name, class_name = ADAPTERS[denoiser_class.__name__]
            adapter: DenoiserAdapter = getattr(import_module(module_name), class_name)()
            adapter.check_network(denoiser)
            return adapter
    raise CollabError(f"expected one of {', '.join(ADAPTERS)}, got {type(denoiser).__name__}")
