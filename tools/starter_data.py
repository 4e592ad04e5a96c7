"""Copy every Nth mesh of some prop packs into one directory, for training a VAE.

python tools/starter_data.py PROPS [/usr/share/sweethome3d/furniture] -o runs/meshes --every 8
"""

import argparse
import shutil
import zipfile
from pathlib import Path

MESH_SUFFIXES = (".glb", ".gltf", ".obj")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("props", type=Path, help="the directory that holds the prop packs")
    parser.add_argument("catalogues", type=Path, nargs="?", help="a directory of .sh3f files")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a new directory")
    parser.add_argument("--every", type=int, default=1, metavar="N")
    arguments = parser.parse_args()
    output = arguments.output

    # Whole packs are copied, as their meshes share textures, and the other meshes then removed.
    shutil.copytree(arguments.props, output, copy_function=shutil.copyfile)
    for catalogue in arguments.catalogues.glob("*.sh3f") if arguments.catalogues else ():
        with zipfile.ZipFile(catalogue) as archive:
            archive.extractall(output / catalogue.stem)
    meshes = sorted(path for path in output.rglob("*") if path.suffix in MESH_SUFFIXES)
    kept = set(meshes[:: arguments.every])
    for path in set(meshes) - kept:
        path.unlink()
    print(f"{len(kept)} meshes in {output}")


if __name__ == "__main__":
    main()
