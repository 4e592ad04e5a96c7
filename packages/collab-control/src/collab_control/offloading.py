"""Model CPU offload, by diffusers' own pipeline class. That is slow to import."""

from diffusers import DiffusionPipeline, ModelMixin
from torch import nn

from collab_control.protocols import Autoencoder, Network, TextEncoder


class CoupledNetworks(ModelMixin):
    """The denoiser, the branch and the links, which advance together and so move together."""

    def __init__(self, *networks: Network | nn.Module) -> None:
        super().__init__()
        self.networks = nn.ModuleList(networks)  # type: ignore[arg-type]

    def forward(self) -> None:
        """Does nothing itself. The offload hook on it moves the networks to their device."""


class OffloadPipeline(DiffusionPipeline):
    model_cpu_offload_seq = "text_encoder->text_encoder_2->networks->vae"

    def __init__(
        self,
        text_encoder: TextEncoder,
        text_encoder_2: TextEncoder | None,
        networks: CoupledNetworks,
        vae: Autoencoder | None,
    ) -> None:
        super().__init__()
        self.register_modules(
            text_encoder=text_encoder, text_encoder_2=text_encoder_2, networks=networks, vae=vae
        )
