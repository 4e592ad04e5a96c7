"""The integration of one modality, with any diffusers scheduler."""

import inspect
from math import ceil

import torch
from diffusers.utils.torch_utils import randn_tensor
from torch import Tensor

from collab_control.inpainting import KnownLatents
from collab_control.loss import Generators
from collab_control.protocols import Scheduler
from collab_control.schedules import FLOW, compute_sampling_scales, get_prediction_type


class Solver:
    """Takes the last `strength` of a new scheduler's steps, once.

    Attributes:
        timesteps: Of those steps. Every `step_index` is an index into them.
    """

    def __init__(
        self,
        scheduler: Scheduler,
        known: KnownLatents | None,
        strength: float,
        generator: Generators,
    ) -> None:
        self.scheduler, self.known, self.generator = scheduler, known, generator
        self.prediction_type, self.is_variation = get_prediction_type(scheduler), strength < 1
        is_stochastic = "generator" in inspect.signature(scheduler.step).parameters
        self.step_options = {"generator": generator} if is_stochastic else {}
        # A second-order scheduler has two timesteps for each step but the last.
        step_count = ceil(len(scheduler.timesteps) / scheduler.order)
        start_index = scheduler.order * (step_count - max(1, int(step_count * strength)))
        self.timesteps = scheduler.timesteps[start_index:]
        if known:
            self.alphas, self.sigmas = (x[start_index:] for x in compute_sampling_scales(scheduler))
        if start_index and hasattr(scheduler, "set_begin_index"):
            scheduler.set_begin_index(start_index)

    def sample_initial_latents(self, shape: tuple[int, ...], device: torch.device) -> Tensor:
        noise = randn_tensor(shape, self.generator, device, torch.float32)
        if self.known and self.is_variation:
            return self.alphas[0] * self.known.values + self.sigmas[0] * noise
        return noise if self.prediction_type == FLOW else noise * self.scheduler.init_noise_sigma

    def scale_input(self, latents: Tensor, step_index: int) -> Tensor:
        if self.prediction_type == FLOW:
            return latents
        return self.scheduler.scale_model_input(latents, self.timesteps[step_index])

    def take_step(self, prediction: Tensor, latents: Tensor, step_index: int) -> Tensor:
        if self.known:
            scales = self.alphas[step_index], self.sigmas[step_index]
            prediction = self.known.replace_prediction(
                prediction, latents, self.prediction_type, *scales
            )
        timestep = self.timesteps[step_index]
        result = self.scheduler.step(prediction, timestep, latents, **self.step_options)
        if self.known and step_index == len(self.timesteps) - 1:
            return self.known.replace_result(result.prev_sample)
        return result.prev_sample
