"""Render meshes and their round trips in three.js, and print how far the colours differ.

    pip install playwright && npm install --prefix runs three    # and Chromium on the PATH
    python tools/compare_colour.py DIRECTORY... --three runs/node_modules/three [--sheet FILE.png]

The error is the mean absolute difference in 8-bit sRGB levels, unlit, on mid grey, over the pixels
that either render covers.
"""

import argparse
import base64
import io
import shutil
import tempfile
import warnings
from pathlib import Path
from urllib.parse import quote, unquote, urlparse

import numpy as np
from PIL import Image
from playwright.sync_api import Page, Route, sync_playwright

import gim_core

SIZE, DRAWN_SIZE = 256, 512
DIRECTIONS = [(0.6, 0.5, 1), (-1, -0.3, -0.6)]


def render_views(page: Page, path: Path, centre: list[float], radius: float) -> list[Image.Image]:
    url = "/files/" + quote(path.resolve().as_posix().lstrip("/"))
    arguments = [url, centre, radius, DRAWN_SIZE, DIRECTIONS]
    encoded = page.evaluate("(values) => window.views(...values)", arguments)
    files = (io.BytesIO(base64.b64decode(text.partition(",")[2])) for text in encoded)
    return [Image.open(file).reduce(DRAWN_SIZE // SIZE) for file in files]


def composite_on_grey(image: Image.Image) -> Image.Image:
    return Image.alpha_composite(Image.new("RGBA", image.size, "grey"), image).convert("RGB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directories", type=Path, nargs="+")
    parser.add_argument("--three", type=Path, required=True, help="the npm package's directory")
    parser.add_argument("--sheet", type=Path, help="an image of each source beside its result")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    roots = {"page": Path(__file__).parent, "three": arguments.three, "files": Path("/")}

    def serve_file(route: Route) -> None:
        _, root, rest = unquote(urlparse(route.request.url).path).split("/", 2)
        path = roots[root] / rest
        route.fulfill(path=path) if path.is_file() else route.fulfill(status=404)

    errors, images, labels = {}, [], []
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.route("**/*", serve_file)
        page.goto("http://localhost/page/compare_colour.html")
        for path in sorted(
            path for directory in arguments.directories for path in directory.rglob("*")
        ):
            if path.suffix not in (".glb", ".gltf", ".obj"):
                continue
            mesh, result = gim_core.decode(gim_core.encode(path)), Path(scratch, "result.glb")
            mesh.export(result)
            low, high = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
            frame = ((low + high) / 2).tolist(), float(np.linalg.norm(high - low) / 2)
            both = [render_views(page, file, *frame) for file in (path, result)]
            covered = np.array(both)[..., 3].max(axis=0) > 0
            before, after = np.array(
                [[composite_on_grey(view) for view in mesh_views] for mesh_views in both], float
            )
            name = f"{path.parent.name}/{path.name}"
            errors[name] = np.abs(before - after)[covered].mean()
            print(f"{errors[name]:6.2f}  {name}", flush=True)
            images += [composite_on_grey(mesh_views[0]) for mesh_views in both]
            labels += [path.name, f"{errors[name]:.1f}"]
    values = list(errors.values())
    print(f"median {np.median(values):.2f}; worst {max(values):.2f}, {max(errors, key=errors.get)}")
    if arguments.sheet:
        gim_core.build_contact_sheet(images, labels, 12).save(arguments.sheet)


if __name__ == "__main__":
    main()
