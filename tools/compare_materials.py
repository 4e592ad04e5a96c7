"""Render glTF files and their round trips in Blender under a moving light, and print the PSNR.

    python tools/compare_materials.py DIRECTORY_OR_FILE... [--albedo-resolution 1536] [-o DIRECTORY]

Only files with a normal, metallic-roughness, occlusion or emissive texture are compared. The PSNR
is over the pixels that either render covers, in sRGB, for all frames together. Material extensions
that a geometry image does not hold, such as clearcoat, stay in the source unless `--core-only`.
"""

import argparse
import base64
import json
import os
import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
from PIL import Image

import gim_core
from gim_core.read.file_access import FileResolver
from gim_core.read.gltf.compression import decode_draco
from gim_core.read.gltf.document import Document, Json, decode_uri

TARGET_DB = 30
MAP_KEYS = {"normalTexture", "occlusionTexture", "emissiveTexture", "metallicRoughnessTexture"}
CORE_EXTENSIONS = {"KHR_materials_unlit", "KHR_materials_emissive_strength"}
DRACO, FLOAT, UNSIGNED_INT = "KHR_draco_mesh_compression", 5126, 5125


def has_maps(document: Document) -> bool:
    materials = document.json.get("materials", ())
    return any(MAP_KEYS & {*entry, *entry.get("pbrMetallicRoughness", ())} for entry in materials)


def write_source(document: Document, path: Path, core_only: bool) -> None:
    """Copy a file without Draco compression, which Debian's Blender cannot decode."""
    root = json.loads(json.dumps(document.json))
    blocks = [bytes(document.read_view(index)) for index in range(len(root["bufferViews"]))]
    for primitive in (entry for mesh in root["meshes"] for entry in mesh["primitives"]):
        if draco := primitive.get("extensions", {}).pop(DRACO, None):
            faces, values = decode_draco(
                memoryview(blocks[draco["bufferView"]]), draco["attributes"]
            )
            arrays = {primitive["attributes"][name]: x.astype("<f4") for name, x in values.items()}
            for index, array in (
                arrays | {primitive["indices"]: faces.astype("<u4").ravel()}
            ).items():
                component = FLOAT if array.dtype.kind == "f" else UNSIGNED_INT
                root["accessors"][index] |= {
                    "bufferView": len(blocks),
                    "componentType": component,
                    "count": len(array),
                }
                root["bufferViews"].append({})
                blocks.append(array.tobytes())
    root["buffers"] = [build_buffer(block) for block in blocks]
    for index, view in enumerate(root["bufferViews"]):
        view |= {"buffer": index, "byteOffset": 0, "byteLength": len(blocks[index])}
    for image in root.get("images", ()):
        if not image.get("uri", "data:").startswith("data:"):
            image["uri"] = build_buffer(
                (document.path.parent / decode_uri(image["uri"])).read_bytes()
            )["uri"]
    for material in root["materials"] if core_only else ():
        extensions = material.get("extensions", {})
        material["extensions"] = {key: extensions[key] for key in CORE_EXTENSIONS & set(extensions)}
    root.pop("extensionsRequired", None)
    path.write_text(json.dumps(root), "utf-8")


def build_buffer(data: bytes) -> Json:
    uri = f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"
    return {"byteLength": len(data), "uri": uri}


def render_files(paths: list[Path], settings: Json) -> None:
    blender, script = shutil.which("blender"), Path(__file__).with_name("render_in_blender.py")
    if not blender:
        raise SystemExit("Blender is not on the PATH")
    options = ["--background", "--factory-startup", "--python-exit-code", "1", "--python", script]
    # Debian's Blender takes the first Python on the PATH for its own.
    environment = os.environ | {"PATH": os.defpath, "PYTHONPATH": ""}
    command = [blender, *options, "--", json.dumps(settings), *paths]
    subprocess.run(command, check=True, env=environment, stdout=subprocess.DEVNULL)


def read_frames(path: Path) -> np.ndarray:
    """(H, frames × W, 4) colour over black, and alpha, from 0 to 1."""
    frames = sorted(path.parent.glob(f"{path.name}-*.png"))
    pixels = np.hstack([np.asarray(Image.open(frame)) for frame in frames]) / 255
    pixels[..., :3] *= pixels[..., 3:]
    return pixels


def compute_psnr(expected: np.ndarray, actual: np.ndarray) -> float:
    covered = np.maximum(expected[..., 3], actual[..., 3]) > 0
    return float(-10 * np.log10(np.mean((expected - actual)[covered, :3] ** 2)))


def compare_file(document: Document, directory: Path, arguments: argparse.Namespace) -> list[float]:
    """The PSNR with maps, and with `--baseline` without them too."""
    paths = [directory / "source.gltf"]
    write_source(document, paths[0], arguments.core_only)
    for maps in (True, False)[: 1 + arguments.baseline]:
        image = gim_core.encode(
            document.path,
            arguments.resolution,
            albedo_resolution=arguments.albedo_resolution,
            maps=maps,
        )
        image.save(directory / "image.npz")
        mesh = gim_core.decode(gim_core.load(directory / "image.npz"), faces=arguments.faces)
        paths += mesh.export(directory / f"maps-{maps}.glb")
    render_files(paths, {"bounds": mesh.bounds.tolist(), "pixels": arguments.pixels})
    expected, *results = rows = [read_frames(path) for path in paths]
    if arguments.output:
        arguments.output.mkdir(parents=True, exist_ok=True)
        sheet = np.rint(255 * np.vstack(rows)[..., :3]).astype(np.uint8)
        Image.fromarray(sheet).save(arguments.output / f"{document.path.parent.name}.png")
    return [compute_psnr(expected, actual) for actual in results]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--resolution", type=int, default=768)
    parser.add_argument("--albedo-resolution", type=int)
    parser.add_argument("--faces", type=int)
    parser.add_argument("--pixels", type=int, default=128)
    parser.add_argument("--core-only", action="store_true")
    parser.add_argument("--baseline", action="store_true", help="also measure without maps")
    parser.add_argument("-o", "--output", type=Path, help="a directory for the renders")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    paths = [file for path in arguments.paths for file in (path, *sorted(path.rglob("*")))]
    documents = (
        Document(x, FileResolver(x)) for x in paths if x.suffix.lower() in (".glb", ".gltf")
    )

    print("| mesh | dB |" + " without maps |" * arguments.baseline)
    print("|---" * (2 + arguments.baseline) + "|")
    results = []
    for document in filter(has_maps, documents):
        with tempfile.TemporaryDirectory() as directory:
            row = compare_file(document, Path(directory), arguments)
        results.append(row[0])
        name = f"{document.path.parent.name}/{document.path.name}"
        print(f"| {name} |", *(f"{value:.1f} |" for value in row), flush=True)
    print(f"\nat least {TARGET_DB} dB: {sum(x >= TARGET_DB for x in results)} of {len(results)}")


if __name__ == "__main__":
    main()
