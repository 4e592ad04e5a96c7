"""Noise schedules, variance-preserving or flow matching. A noisy sample is α·x + σ·ε in both."""

import inspect
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, cast

import diffusers
import numpy as np
import torch
from torch import Tensor

from collab_control.errors import CollabError
from collab_control.protocols import FlowScheduler, Scheduler

FLOW = "flow_prediction"
FLOW_SOLVERS = (
    "FlowMatchEulerDiscreteScheduler",
    "DPMSolverMultistepScheduler",
    "UniPCMultistepScheduler",
)
DEFAULTED_KEYS = "_use_default_values"
# With these, a flow-matching scheduler's noise level at timestep t is t / num_train_timesteps.
UNSHIFTED = {"shift": 1.0, "use_dynamic_shifting": False, "shift_terminal": None}


def get_prediction_type(scheduler: Scheduler) -> str:
    """One of "epsilon", "v_prediction", "sample" and "flow_prediction"."""
    return FLOW if _is_flow_class(type(scheduler)) else scheduler.config.prediction_type


def compute_target(
    prediction_type: str, clean: Tensor, noise: Tensor, alpha: Tensor, sigma: Tensor
) -> Tensor:
    """What an exact denoiser predicts for α·clean + σ·noise."""
    match prediction_type:
        case "sample":
            return clean
        case "epsilon":
            return noise
        case "v_prediction":
            return alpha * noise - sigma * clean
        case "flow_prediction":
            return noise - clean
    raise CollabError(f"the scheduler's prediction_type={prediction_type!r} is not supported")


def compute_training_timesteps(scheduler: Scheduler, quantiles: Tensor) -> Tensor:
    """Map [0, 1] to timesteps. Flow matching's follow its static shift (Esser et al. 2024, 23)."""
    config = scheduler.config
    count = config.num_train_timesteps
    if get_prediction_type(scheduler) != FLOW:
        return (quantiles * count).long().clamp(max=count - 1)
    shift = _get_flow_shift(scheduler)
    return count * shift * quantiles / (1 + (shift - 1) * quantiles)


def compute_training_scales(scheduler: Scheduler, timesteps: Tensor) -> tuple[Tensor, Tensor]:
    """α and σ at each of the (B,) `timesteps`, as (B, 1, 1, 1)."""
    timesteps = timesteps[:, None, None, None]
    if get_prediction_type(scheduler) == FLOW:
        sigma = timesteps / scheduler.config.num_train_timesteps
        return 1 - sigma, sigma
    signal = scheduler.alphas_cumprod.to(timesteps.device)[timesteps]
    return signal.sqrt(), (1 - signal).sqrt()


def add_noise(scheduler: Scheduler, clean: Tensor, noise: Tensor, timesteps: Tensor) -> Tensor:
    """The denoiser's input for (B, C, H, W) `clean` latents at (B,) `timesteps`."""
    alpha, sigma = compute_training_scales(scheduler, timesteps)
    return alpha * clean + sigma * noise


def compute_clean_latents(
    scheduler: Scheduler, prediction: Tensor, noisy: Tensor, timesteps: Tensor
) -> Tensor:
    """The clean latents that a denoiser's `prediction` implies for its `noisy` input."""
    alpha, sigma = compute_training_scales(scheduler, timesteps)
    match get_prediction_type(scheduler):
        case "sample":
            return prediction
        case "epsilon":
            return (noisy - sigma * prediction) / alpha
        case "v_prediction":
            return alpha * noisy - sigma * prediction
    return noisy - sigma * prediction


def compute_sampling_scales(scheduler: Scheduler) -> tuple[Tensor, Tensor]:
    """α and σ of the latents at each of the timesteps of a scheduler that has taken no step.

    Euler's scheduler and its relatives keep α at 1, and normalise the denoiser's input.
    """
    ones = torch.ones(len(scheduler.timesteps))
    if get_prediction_type(scheduler) == FLOW:
        sigmas = cast(FlowScheduler, scheduler).sigmas[: len(ones)]
        return 1 - sigmas, sigmas
    return (
        scheduler.add_noise(ones, 0 * ones, scheduler.timesteps),
        scheduler.add_noise(0 * ones, ones, scheduler.timesteps),
    )


def get_scheduler_config(scheduler: Scheduler) -> dict[str, Any]:
    """The settings that `scheduler` has now, for `from_config`.

    diffusers marks the settings that the constructor was not given, and `from_config` resets
    those even if they were changed afterwards.
    """
    config = {key: getattr(scheduler.config, key, value) for key, value in scheduler.config.items()}
    parameters = inspect.signature(type(scheduler)).parameters
    config[DEFAULTED_KEYS] = sorted(
        name
        for name in config.get(DEFAULTED_KEYS, ())
        if name not in parameters or _is_default(config[name], parameters[name].default)
    )
    return config


def serialise_scheduler(scheduler: Scheduler) -> dict[str, Any]:
    """The content of a scheduler_config.json, with the settings that `scheduler` has now."""
    config = {
        name: value.tolist() if isinstance(value, np.ndarray | Tensor) else value
        for name, value in get_scheduler_config(scheduler).items()
        if name[0] != "_" or name == DEFAULTED_KEYS
    }
    class_name = type(scheduler).__name__
    if getattr(diffusers, class_name, None) is not type(scheduler):
        raise CollabError(f"only diffusers' own schedulers can be saved, got {class_name}")
    return {"_class_name": class_name, **config}


def deserialise_scheduler(config: Mapping[str, Any]) -> Scheduler:
    scheduler_class: Any = getattr(diffusers, config["_class_name"], None)
    if diffusers.SchedulerMixin not in getattr(scheduler_class, "__mro__", ()):
        raise CollabError(f"expected a diffusers scheduler, got {config['_class_name']!r}")
    return scheduler_class.from_config(dict(config))


def is_same_schedule(first: Scheduler, second: Scheduler) -> bool:
    """Whether a denoiser that was trained with one can be sampled with the other."""
    prediction_type, count = get_prediction_type(first), first.config.num_train_timesteps
    if (prediction_type, count) != (get_prediction_type(second), second.config.num_train_timesteps):
        return False
    # Some schedulers replace a terminal zero by 2⁻²⁴.
    return prediction_type == FLOW or first.alphas_cumprod.allclose(
        second.alphas_cumprod, atol=1e-7
    )


def build_scheduler(
    trained: Scheduler,
    requested: Scheduler | str | None,
    steps: int | Sequence[float],
    *,
    token_count: int,
    uniform_sigmas: bool,
) -> Scheduler:
    """A new scheduler, with its timesteps on the CPU so that a step never waits for the device.

    Args:
        trained: The base's scheduler.
        requested: One to copy, or the name of a class to build on the schedule of `trained`.
        steps: A step count, or the timesteps themselves.
        token_count: Of the image, for a schedule that shifts with the resolution.
        uniform_sigmas: Whether flow matching's unshifted noise levels are 1, ..., 2/n, 1/n.
    """
    source = trained if requested is None or isinstance(requested, str) else requested
    scheduler_class, config = type(source), get_scheduler_config(source)
    if isinstance(requested, str):
        classes = {each.__name__: each for each in trained.compatibles}
        if get_prediction_type(trained) == FLOW:
            classes |= {name: getattr(diffusers, name) for name in FLOW_SOLVERS}
            config = _translate_flow_config(trained, config)
        if requested not in classes:
            raise CollabError(f"expected one of {', '.join(sorted(classes))}, got {requested!r}")
        scheduler_class = classes[requested]
    if isinstance(steps, Sequence) and _is_flow_class(scheduler_class):
        config |= UNSHIFTED
    scheduler = scheduler_class.from_config(config)
    _check_scheduler(scheduler, trained, config)
    if isinstance(steps, Sequence):
        _set_custom_timesteps(scheduler, steps)
        return scheduler
    if not 1 <= steps <= config["num_train_timesteps"]:
        raise CollabError(f"expected 1 to {config['num_train_timesteps']} steps, got {steps}")
    options: dict[str, object] = {}
    if uniform_sigmas and _accepts(scheduler, "sigmas") and _is_flow_class(scheduler_class):
        options["sigmas"] = torch.linspace(1, 1 / steps, steps, dtype=torch.float64).tolist()
    if config.get("use_dynamic_shifting") and _accepts(scheduler, "mu"):
        options["mu"] = _compute_dynamic_shift(config, token_count)
    scheduler.set_timesteps(steps, **options)
    return scheduler


def _is_flow_class(scheduler_class: type[Scheduler]) -> bool:
    """These classes share no base class, and have no `prediction_type`."""
    return any(each.__name__.startswith("FlowMatch") for each in scheduler_class.__mro__)


def _get_flow_shift(scheduler: Scheduler) -> float:
    config = scheduler.config
    return config.shift if _is_flow_class(type(scheduler)) else config.flow_shift


def _translate_flow_config(scheduler: Scheduler, config: dict[str, Any]) -> dict[str, Any]:
    """Euler's scheduler and the multistep ones name a flow-matching schedule differently."""
    shift = _get_flow_shift(scheduler)
    added = {"shift": shift, "flow_shift": shift, "use_flow_sigmas": True, "prediction_type": FLOW}
    defaulted = [name for name in config[DEFAULTED_KEYS] if name not in added]
    return config | added | {DEFAULTED_KEYS: defaulted}


def _is_default(value: object, default: object) -> bool:
    return value is None if default is None else value == default


def _accepts(scheduler: Scheduler, parameter: str) -> bool:
    return parameter in inspect.signature(scheduler.set_timesteps).parameters


def _check_scheduler(scheduler: Scheduler, trained: Scheduler, config: dict[str, Any]) -> None:
    name, is_flow = type(scheduler).__name__, get_prediction_type(trained) == FLOW
    follows_flow = _is_flow_class(type(scheduler)) or (
        "use_flow_sigmas" in inspect.signature(type(scheduler)).parameters
        and scheduler.config.use_flow_sigmas
    )
    if is_flow != follows_flow:
        schedule = "flow-matching" if is_flow else "variance-preserving"
        raise CollabError(f"{name} cannot follow this base's {schedule} schedule")
    if config.get("rescale_betas_zero_snr") and not is_flow and scheduler.alphas_cumprod[-1] > 1e-6:
        raise CollabError(f"{name} cannot follow this base's zero-terminal-SNR schedule")


def _set_custom_timesteps(scheduler: Scheduler, timesteps: Sequence[float]) -> None:
    is_flow_class = _is_flow_class(type(scheduler))
    # Flow matching has pure noise at num_train_timesteps, and no step to take from 0.
    lowest, highest = is_flow_class, scheduler.config.num_train_timesteps - (not is_flow_class)
    if not (
        timesteps
        and all(earlier > later for earlier, later in pairwise(timesteps))
        and lowest <= timesteps[-1] <= timesteps[0] <= highest
    ):
        raise CollabError(
            f"expected timesteps that descend within [{lowest:d}, {highest}], got {list(timesteps)}"
        )
    name = type(scheduler).__name__
    if not _accepts(scheduler, "timesteps") or (
        get_prediction_type(scheduler) == FLOW and not is_flow_class
    ):
        alternative = (
            FLOW_SOLVERS[0] if get_prediction_type(scheduler) == FLOW else "EulerDiscreteScheduler"
        )
        raise CollabError(
            f"{name} takes no custom timesteps; use another, such as scheduler={alternative!r}"
        )
    options = {"timesteps": list(timesteps)}
    if is_flow_class:
        options = {"sigmas": [timestep / highest for timestep in timesteps]}
    try:
        scheduler.set_timesteps(None, **options)
    except ValueError as error:
        raise CollabError(f"{name} takes no custom timesteps: {error}") from error


def _compute_dynamic_shift(config: dict[str, Any], token_count: int) -> float:
    """The logarithm of the shift, which is linear in the token count. The defaults are Flux's."""
    low_count, high_count = (
        config.get("base_image_seq_len", 256),
        config.get("max_image_seq_len", 4096),
    )
    low, high = config.get("base_shift", 0.5), config.get("max_shift", 1.15)
    return low + (high - low) * (token_count - low_count) / (high_count - low_count)
