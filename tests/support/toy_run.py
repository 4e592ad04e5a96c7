"""A directory of meshes, and a preset that trains on it in seconds."""

import shutil

import trimesh

import shapes
import tiny_models

PRESET = """
[layout]
resolution = 32
[captions]
wordings = 4
recolour_share = 0.3
embedding_noise = 0.1
[augment]
rotations = true
[vae]
latent_channels = 12
width = 16
layers = 1
steps = 6
batch_size = 2
optimiser = "muon"
[base]
text_encoder = '{text_encoder}'
albedo_size = 16
patch_size = 8
width = 32
layers = 2
steps = 6
batch_size = 2
[collab]
ema = 0.9
branch = {{ patch_size = 2 }}
steps = 6
batch_size = 2
optimiser = "muon"
sampling_steps = 4
guidance = 1.5
[decoder]
steps = 6
batch_size = 2
"""


def write_meshes(directory):
    (directory / "sub").mkdir(parents=True)
    trimesh.creation.box((1, 2, 3)).export(directory / "woodenCrate_01.stl")
    shapes.build_torus().export(directory / "sub" / "ring.glb")
    shapes.build_square().export(directory / "sub" / "poster.glb")
    return directory


def write_preset(directory):
    path = directory / "toy.toml"
    path.write_text(
        PRESET.format(text_encoder=tiny_models.save_text_encoder(directory / "encoder"))
    )
    return path


def replace_settings(preset, section, **values):
    return preset.model_copy(update={section: getattr(preset, section).model_copy(update=values)})


def read_weight_files(directory):
    contents = [path.read_bytes() for path in sorted(directory.rglob("*.safetensors"))]
    assert contents
    return contents


def copy_vae_and_base(run, directory):
    for name in ("vae", "base"):
        shutil.copytree(run / name, directory / name)
    return directory


def fail_at_call(monkeypatch, target, name, call, failure):
    """Return the list of all calls' arguments."""
    real, calls = getattr(target, name), []

    def call_or_fail(*arguments):
        calls.append(arguments)
        return (failure if len(calls) == call else real)(*arguments)

    monkeypatch.setattr(target, name, call_or_fail)
    return calls


def raise_interrupt(*_):
    raise KeyboardInterrupt


def find_files_containing(directory, path):
    files = (file for file in directory.rglob("*") if file.is_file())
    return [file for file in files if str(path).encode() in file.read_bytes()]
