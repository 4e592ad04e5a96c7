"""Draw the README's picture: fixed prompts at fixed seeds, unedited.

python tools/gallery.py docs/gallery.png [--model DIR] [--seeds 0 1 2]
"""

import argparse

import gim_core
from gimdiff import GimDiffusionPipeline

# The last ten are worded unlike any training caption.
PROMPTS = (
    "a wooden chair",
    "a blue sofa",
    "a round table",
    "a bottle of wine",
    "a pine tree",
    "a red car",
    "a tall barrel",
    "a castle tower",
    "a street lamp",
    "a shield",
    "something to sip my morning tea from",
    "somewhere to sleep at night",
    "a pirate's loot box",
    "a knight's weapon",
    "a vehicle for driving to work",
    "a poisonous toadstool",
    "a wizard's bubbling concoction",
    "a mossy tombstone in the churchyard",
    "a tool for banging in nails",
    "an ancient Greek urn",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output")
    parser.add_argument("--model")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    arguments = parser.parse_args()
    pipeline = GimDiffusionPipeline.from_pretrained(arguments.model)
    requests = [(prompt, seed) for seed in arguments.seeds for prompt in PROMPTS]
    pictures = [
        gim_core.render(pipeline(prompt, seed), 300, smooth=True) for prompt, seed in requests
    ]
    labels = [f'"{prompt}", seed {seed}' for prompt, seed in requests]
    gim_core.build_contact_sheet(pictures, labels, 5).save(arguments.output, optimize=True)


if __name__ == "__main__":
    main()
