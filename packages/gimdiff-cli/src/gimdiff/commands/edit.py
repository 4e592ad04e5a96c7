"""`gimdiff edit`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from gimdiff.commands import configure_loading, print_status
from gimdiff.commands.mesh_options import (
    AllowedDirectoriesOption,
    MeshOptions,
    OutputOption,
    add_mesh_options,
)
from gimdiff.commands.sample import (
    AllowUnknownOption,
    CountOption,
    DeviceOption,
    GuidanceOption,
    ModelOption,
    NegativePromptOption,
    SeedOption,
    StepsOption,
)
from gimdiff.commands.sample_output import write_results
from gimdiff.defaults import VARIATION_STRENGTH
from gimdiff.output_paths import parse_output


@add_mesh_options
def edit_mesh(
    source_path: Annotated[
        Path, Argument(metavar="SOURCE", help="A file that `sample` or `edit` wrote, or any mesh.")
    ],
    prompt: Annotated[
        str | None, Argument(help="Describes the whole result. Default: the source's prompt.")
    ] = None,
    output: OutputOption = None,
    keep_shape: Annotated[
        bool, Option("--keep-shape", help="Change only the colours and materials.")
    ] = False,
    keep: Annotated[
        list[str] | None,
        Option(
            "--keep",
            metavar="PART",
            help="This part stays, and the rest is made anew. Repeatable; * is a wildcard.",
        ),
    ] = None,
    strength: Annotated[
        float | None,
        Option(
            "--strength",
            help="Above 0 and up to 1: how far to depart from the source. "
            f"Default: 1 if anything is kept, else {VARIATION_STRENGTH}.",
        ),
    ] = None,
    list_parts: Annotated[
        bool, Option("--list", help="Print the names of the source's parts.")
    ] = False,
    seed: SeedOption = None,
    seed_count: CountOption = 1,
    model: ModelOption = None,
    steps: StepsOption = None,
    guidance: GuidanceOption = None,
    negative_prompt: NegativePromptOption = None,
    device: DeviceOption = None,
    allow_unknown: AllowUnknownOption = False,
    allowed_directories: AllowedDirectoriesOption = None,
    *,
    mesh_options: MeshOptions,
) -> None:
    """Recolour a mesh, replace some of its parts, or make variations of it."""
    from gim_core import GimError
    from gim_core.errors import format_losses, sanitise_text
    from gim_core.mesh_loading import read_mesh
    from gimdiff.generation.options import get_source_prompt, resolve_strength
    from gimdiff.generation.prompts import build_requests

    strength = resolve_strength(strength, keep_shape or bool(keep))
    destination = parse_output(output)
    mesh_options.check_arguments(destination.file)
    mesh, losses = read_mesh(source_path, allowed_directories=allowed_directories or ())
    if not list_parts:
        prompt = get_source_prompt(mesh) if prompt is None else prompt
        requests = build_requests(prompt, None, seed, seed_count)

    with configure_loading():
        from gimdiff.generation.meshes import SampleResult
        from gimdiff.generation.pipeline import GimDiffusionPipeline

        pipeline = GimDiffusionPipeline.from_pretrained(model, device)
    try:
        source = pipeline.prepare_source(mesh)
    except GimError as error:
        raise GimError(error.reason, source=source_path) from error
    if list_parts:
        return typer.echo("\n".join(map(sanitise_text, source.mesh.parts.names)))
    options: dict[str, Any] = {
        "keep_shape": keep_shape,
        "keep": keep,
        "strength": strength,
        "steps": steps,
        "guidance": guidance,
        "negative_prompt": negative_prompt,
        "allow_unknown": allow_unknown,
        **mesh_options.build_postprocess_options(),
    }

    def edit_requests() -> Iterator[SampleResult]:
        for request in requests:
            yield SampleResult(request, None, pipeline.edit(source, *request, **options))

    write_results(edit_requests(), requests, destination, mesh_options, seed_count=seed_count)
    if source.was_encoded:
        reason = "was changed or not made by this model, so it was encoded first"
        print_status(f"note: {sanitise_text(str(source_path))} {reason}")
    if losses:
        print_status(f"warning: {format_losses(source_path, losses)}")
