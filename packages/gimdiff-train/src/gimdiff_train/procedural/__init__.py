"""Seeded generators of part-based props, with captions. docs/procedural-props.md is their guide."""

from random import Random

from gimdiff_train.procedural.atlas import build_geometry_image
from gimdiff_train.procedural.captions import write_caption
from gimdiff_train.procedural.prop import Prop
from gimdiff_train.procedural.registry import Category, load_categories
from gimdiff_train.procedural.variation import apply_variations

__all__ = [
    "Category",
    "Prop",
    "build_geometry_image",
    "generate_prop",
    "load_categories",
    "write_caption",
]


def generate_prop(category: Category, seed: int) -> Prop:
    """The same category and seed give the same prop on every machine."""
    prop = Prop(category, Random(f"{category.name} {seed}"))
    category.generator(prop)
    apply_variations(prop)
    return prop
