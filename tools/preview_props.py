"""Check the procedural generators of one family, and render a contact sheet of them.

python tools/preview_props.py seating -o sheet.png [--only chair stool] [--columns 6]
"""

import argparse
import time
from collections import Counter
from random import Random

import numpy as np

import gim_core
from gimdiff_train import procedural
from gimdiff_train.evaluation.support import find_floating_parts, is_standing

SMOKE_SEEDS, CHECKED_SEEDS = 150, 12


def report_category(category: procedural.Category, caption_count: int) -> None:
    start = time.process_time()
    props = [procedural.generate_prop(category, seed) for seed in range(SMOKE_SEEDS)]
    milliseconds = 1000 * (time.process_time() - start) / SMOKE_SEEDS
    images = [procedural.build_geometry_image(prop) for prop in props[:CHECKED_SEEDS]]
    faults = Counter[str]()
    for mesh in map(gim_core.decode, images):
        faults.update(f"floating {name}" for name in find_floating_parts(mesh))
        faults["does not stand"] += category.stands and not is_standing(mesh)
        volumes = np.bincount(mesh.parts.of_face, np.linalg.det(mesh.vertices[mesh.faces]))
        faults.update(f"inverted {mesh.parts.names[i]}" for i in np.flatnonzero(volumes <= 0))
    faults["no main material"] = sum(
        all(not part.finish.main for part in prop.parts.values()) for prop in props
    )
    metres = np.median([2 * image.scale for image in images])
    print(f"{category.name}: {metres:.2f} m, {milliseconds:.1f} ms", dict(+faults) or "")
    for prop in props[:caption_count]:
        print("   ", procedural.write_caption(prop, Random(prop.rng.random()), plain=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family")
    parser.add_argument("-o", "--output", required=True)
    parser.add_argument("--only", nargs="+", help="category names")
    parser.add_argument("--columns", type=int, default=6, help="seeds of each category")
    parser.add_argument("--captions", type=int, default=2, help="captions to print for each")
    parser.add_argument("--pixels", type=int, default=150)
    arguments = parser.parse_args()
    images, labels = [], []
    for name, category in procedural.load_categories(arguments.family).items():
        if arguments.only and name not in arguments.only:
            continue
        report_category(category, arguments.captions)
        for seed in range(arguments.columns):
            image = procedural.build_geometry_image(procedural.generate_prop(category, seed))
            images.append(gim_core.render(gim_core.decode(image), arguments.pixels, smooth=True))
            labels.append(f"{name} {seed}")
    columns = arguments.columns * max(12 // arguments.columns, 1)
    gim_core.build_contact_sheet(images, labels, columns).save(arguments.output)


if __name__ == "__main__":
    main()
