"""`gimdiff sample`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from gimdiff.commands import configure_loading
from gimdiff.commands.mesh_options import MeshOptions, OutputOption, add_mesh_options
from gimdiff.commands.sample_output import write_results
from gimdiff.defaults import STARTER
from gimdiff.output_paths import parse_output

ModelOption = Annotated[
    str | None, Option("--model", help="A directory or hub id. Default: the starter model.")
]
SeedOption = Annotated[
    int | None, Option("--seed", help="Repeats a result. Default: a random one.")
]
CountOption = Annotated[
    int, Option("--count", min=1, max=1000, help="How many, on consecutive seeds.")
]
StepsOption = Annotated[int | None, Option("--steps", min=1, help="Default: the model's own.")]
GuidanceOption = Annotated[
    float | None, Option("--guidance", min=0, help="Default: the model's own.")
]
NegativePromptOption = Annotated[
    str | None, Option("--negative-prompt", help="What to steer away from.")
]
DeviceOption = Annotated[str | None, Option("--device", help="Default: cuda, else mps, else cpu.")]
AllowUnknownOption = Annotated[
    bool, Option("--allow-unknown", help="Try a prompt that is far from the model's categories.")
]


@add_mesh_options
def sample_meshes(
    prompt: Annotated[str | None, Argument(help='What to make, such as "a wooden chair".')] = None,
    output: OutputOption = None,
    seed: SeedOption = None,
    seed_count: CountOption = 1,
    prompts_path: Annotated[
        Path | None, Option("--prompts", help="A text file with a prompt on each line.")
    ] = None,
    batch_size: Annotated[
        int,
        Option(
            "--batch", min=1, max=64, help="How many to denoise at once. Above 1, rounding differs."
        ),
    ] = 1,
    model: ModelOption = None,
    steps: StepsOption = None,
    guidance: GuidanceOption = None,
    negative_prompt: NegativePromptOption = None,
    style_path: Annotated[
        Path | None,
        Option(
            "--style-image", help="An image to take the look from. Needs an SD 1.5 or SDXL base."
        ),
    ] = None,
    style_strength: Annotated[
        float, Option("--style-strength", min=0, max=2, help="0 ignores the image.")
    ] = 0.6,
    style_adapter: Annotated[
        str | None,
        Option(
            "--style-adapter", help="An IP-Adapter file or directory. Default: the published one."
        ),
    ] = None,
    device: DeviceOption = None,
    compile: Annotated[
        bool, Option("--compile", help="Compile the model first. This speeds up a large one.")
    ] = False,
    list_categories: Annotated[
        bool, Option("--list", help="Print the categories of object that the model knows.")
    ] = False,
    allow_unknown: AllowUnknownOption = False,
    clean: Annotated[
        bool, Option("--clean/--no-clean", help="Remove duplicates, small components and noise.")
    ] = True,
    save_image: Annotated[
        bool, Option("--save-image", help="Also write the geometry image, for `decode`.")
    ] = False,
    *,
    mesh_options: MeshOptions,
) -> None:
    """Generate a textured mesh from a prompt."""
    from gimdiff.generation.options import SamplingOptions
    from gimdiff.generation.prompts import build_requests
    from gimdiff.generation.style_image import open_style_image

    if list_categories:
        return _print_categories(model)
    requests = build_requests(prompt, prompts_path, seed, seed_count)
    destination, is_single = parse_output(output), len(requests) == 1
    mesh_options.check_arguments(destination.file, save_image and is_single)
    style_image = open_style_image(style_path) if style_path else None

    with configure_loading(compiles=compile):
        from gimdiff.generation.meshes import generate_meshes
        from gimdiff.generation.pipeline import GimDiffusionPipeline

        pipeline = GimDiffusionPipeline.from_pretrained(model, device, compile=compile)
    sampling = SamplingOptions(
        steps=steps,
        guidance=guidance,
        negative_prompt=negative_prompt,
        style=pipeline.style(style_image, style_strength, style_adapter) if style_image else None,
        allow_unknown=allow_unknown,
    )
    results = generate_meshes(
        pipeline,
        requests,
        sampling,
        batch_size=batch_size,
        clean=clean,
        **mesh_options.build_postprocess_options(),
    )
    write_results(
        results,
        requests,
        destination,
        mesh_options,
        seed_count=seed_count,
        prompts_path=prompts_path,
        save_image=save_image,
    )


def _print_categories(model: str | None) -> None:
    from gim_core import GimError
    from gimdiff.generation.categories import Categories

    directory = STARTER
    if model:
        from gimdiff.generation.pipeline import locate_model

        directory = locate_model(model)
    if (categories := Categories.read(directory)) is None:
        raise GimError(f"{model}: this model has no list of categories")
    typer.echo("\n".join(categories.names))
