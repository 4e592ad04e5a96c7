"""Teach a frozen image model to generate depth too. `python depth.py` writes depth.png."""

import torch
from diffusers import DDIMScheduler, PixArtTransformer2DModel
from diffusers.utils import make_image_grid, numpy_to_pil

from collab_control import Base, CollabModel, denoising_loss, load_text_encoder, sample

SIZE = 24
COLOURS = {"red": (1.0, 0.2, 0.2), "green": (0.2, 1.0, 0.2), "blue": (0.3, 0.4, 1.0)}
PROMPTS = [f"a {colour} {shape}" for shape in ("ball", "pyramid") for colour in COLOURS]


def generate_batch(count: int) -> tuple[list[torch.Tensor], torch.Tensor]:
    """Lit shapes at random positions and their depth maps, in [-1, 1]; and prompt indices."""
    index = torch.randint(len(PROMPTS), (count,))
    axis = torch.linspace(-1, 1, SIZE)
    grid = torch.stack(torch.meshgrid(axis, axis, indexing="ij"))
    offset = (grid - torch.rand(count, 2, 1, 1) + 0.5) / (0.4 + 0.2 * torch.rand(count, 1, 1, 1))
    ball = (1 - offset.square().sum(1, keepdim=True)).relu().sqrt()
    pyramid = (1 - offset.abs().amax(1, keepdim=True)).relu()
    height = torch.where((index < len(COLOURS))[:, None, None, None], ball, pyramid)
    light = (0.75 + sum(torch.gradient(height, dim=(2, 3)))).clamp(0.5, 1) * (height > 0)
    colour = torch.tensor(list(COLOURS.values()))[index % len(COLOURS), :, None, None]
    return [2 * colour * light - 1, torch.where(height > 0, height, -1)], index


def orthogonalise_update(update: torch.Tensor) -> torch.Tensor:
    """Muon's Newton-Schulz iteration. torch's own is in bfloat16, which is slow on most CPUs."""
    is_tall = len(update) > update.shape[1]
    x = (update.T if is_tall else update) / (update.norm() + 1e-7)
    for _ in range(5):
        x = 3.4445 * x + (2.0315 * (gram := x @ x.T) @ gram - 4.775 * gram) @ x
    return 0.2 * max(x.shape) ** 0.5 * (x.T if is_tall else x)


def train_model(model: Base | CollabModel, base: Base, modalities: int, steps: int) -> None:
    """Trains the base alone or the pair. Muon, on matrices, converges far sooner than Adam."""
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    momenta = {weight: torch.zeros_like(weight) for weight in weights if weight.ndim == 2}
    adam = torch.optim.AdamW([weight for weight in weights if weight.ndim != 2], fused=True)
    text, generator = base.embed([*PROMPTS, ""]), torch.Generator().manual_seed(0)
    for step in range(steps):
        clean, index = generate_batch(32)
        index[torch.rand(len(index)) < 0.1] = len(PROMPTS)  # Guidance needs some empty prompts.
        rows = text.select_rows(index)
        denoising_loss(model, base.scheduler, clean[:modalities], rows, generator).sum().backward()
        adam.param_groups[0]["lr"] = rate = 6e-3 * min(step / 20, 1 - step / steps)
        adam.step()
        for weight, momentum in momenta.items():
            update = weight.grad.lerp(momentum.lerp_(weight.grad, 0.05), 0.95)
            weight.data -= rate * (orthogonalise_update(update) + 0.1 * weight.data)
        model.zero_grad()


def train_base(encoder: torch.nn.Module, tokenizer: object, steps: int) -> Base:
    """A stand-in for Stable Diffusion that a CPU can train. With a GPU, wrap the real one."""
    denoiser = PixArtTransformer2DModel(
        num_attention_heads=3,
        attention_head_dim=32,
        num_layers=3,
        in_channels=3,
        out_channels=3,
        sample_size=SIZE,
        patch_size=6,
        cross_attention_dim=96,
        caption_channels=encoder.config.hidden_size,
        interpolation_scale=0.1,
    )
    scheduler = DDIMScheduler(prediction_type="sample", timestep_spacing="trailing")
    base = Base(denoiser, scheduler, encoder.requires_grad_(False), tokenizer)
    train_model(base, base, 1, steps)
    return base


def build_coupled_model(base: Base) -> CollabModel:
    return CollabModel.wrap(base, channels=1, steps=20, guidance=1.5)


def sample_pairs(model: CollabModel, count: int) -> tuple[torch.Tensor, torch.Tensor]:
    return sample(model, (PROMPTS * count)[:count], torch.Generator().manual_seed(0))


def measure_overlap(images: torch.Tensor, depth: torch.Tensor) -> float:
    """Intersection over union of the two silhouettes."""
    image_mask, depth_mask = images.amax(1) > -0.4, depth[:, 0] > -0.4
    return float((image_mask & depth_mask).sum() / (image_mask | depth_mask).sum())


if __name__ == "__main__":
    torch.manual_seed(0)
    encoder, tokenizer = load_text_encoder("sentence-transformers/all-MiniLM-L6-v2")
    model = build_coupled_model(train_base(encoder, tokenizer, steps=1200))
    train_model(model, model.base, 2, steps=1200)
    images, depth = sample_pairs(model, 12)
    print(f"the silhouettes overlap by {measure_overlap(images, depth):.0%}")
    rows = torch.cat([images, depth.clamp(-1, 1).expand_as(images)]).permute(0, 2, 3, 1)
    make_image_grid(numpy_to_pil(rows.numpy() / 2 + 0.5), 2, 12, resize=72).save("depth.png")
