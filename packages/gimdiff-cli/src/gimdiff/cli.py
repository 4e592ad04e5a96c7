"""The `gimdiff` command."""

import atexit
import codecs
import io
import os
import sys
import warnings

import typer

from gimdiff.commands import (
    build,
    convert,
    edit,
    evaluate,
    prepare,
    preview,
    print_status,
    sample,
    train,
    ui,
)

# Libraries' own progress bars and advice would obscure the command's own output.
QUIET_LIBRARIES = {
    "DIFFUSERS_VERBOSITY": "error",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_VERBOSITY": "error",
    "TRANSFORMERS_VERBOSITY": "error",
}
SHORT_COMMANDS = {"sample", "edit"}
ESCAPE_HANDLER = "gimdiff.escape"

app = typer.Typer(
    help="Text to textured mesh, by diffusing geometry images.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("sample")(sample.sample_meshes)
app.command("edit")(edit.edit_mesh)
app.command("build")(build.build_manifest)
app.command("preview")(preview.preview_mesh)
app.command("ui")(ui.run_ui)
app.command("encode")(convert.encode_mesh)
app.command("decode")(convert.decode_image)
app.command("combine")(convert.combine_sources)
app.command("prepare")(prepare.prepare)
app.command("train")(train.train)
app.command("finetune")(train.finetune)
app.command("evaluate")(evaluate.evaluate)


def escape_unencodable(error: UnicodeError) -> tuple[str | bytes, int]:
    """A codec error handler: restore a file name's raw byte, and escape any other character."""
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    handler = "surrogateescape" if "\udc80" <= character <= "\udcff" else "backslashreplace"
    return character.encode("ascii", handler), error.start + 1


def configure_stdout() -> None:
    """Python raises on a character that stdout's encoding lacks, though not on stderr."""
    codecs.register_error(ESCAPE_HANDLER, escape_unencodable)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors=ESCAPE_HANDLER)


def exit_without_teardown() -> None:
    """Skip freeing torch's and diffusers' modules, which takes a tenth of `sample`'s time."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


def main() -> None:
    """Run the app, and report bad input in one line."""
    if not SHORT_COMMANDS.isdisjoint(sys.argv[1:2]):
        # Handlers run in reverse order, so this one follows those of the command's libraries.
        atexit.register(exit_without_teardown)
    try:
        run_app()
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code:
            atexit.unregister(exit_without_teardown)
        raise


def run_app() -> None:
    configure_stdout()
    for name, value in QUIET_LIBRARIES.items():
        os.environ.setdefault(name, value)
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    try:
        app(prog_name="gimdiff")
    except Exception as error:
        from gim_core import GimError

        # Importing collab_control for its error type would load torch.
        collab_error = getattr(sys.modules.get("collab_control"), "CollabError", GimError)
        if not isinstance(error, (GimError, OSError, collab_error)):
            raise
        print_status(f"error: {' '.join(str(error).splitlines())}")
        sys.exit(1)
