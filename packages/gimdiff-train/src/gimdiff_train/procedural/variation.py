"""Variations that apply to any finished prop: its condition, its proportions and its size."""

from dataclasses import dataclass, replace

from gimdiff_train.procedural.colours import Colour, mix_colours
from gimdiff_train.procedural.prop import Prop

CONDITION_PROBABILITY, STRETCH_PROBABILITY, RESIZE_PROBABILITY = 0.09, 0.16, 0.1


@dataclass(frozen=True)
class Condition:
    """Covers the main material in patches of `colour`, to this `opacity`."""

    phrases: str
    colour: Colour
    opacity: float
    dent_depth: float = 0.0


CONDITIONS = {
    "rusty": Condition("rusty|rusty|rusted|corroded|covered in rust", (146, 72, 34), 0.85),
    "mossy": Condition("mossy|mossy|moss-covered|overgrown|covered in moss", (84, 128, 52), 0.9),
    "snowy": Condition("snowy|snow-covered|frosty|covered in snow", (244, 247, 252), 0.95),
    "dirty": Condition("dirty|weathered|worn|grimy|muddy|stained|aged", (70, 56, 42), 0.4),
    "dented": Condition("dented|battered|damaged|crushed|beaten-up", (60, 56, 52), 0.25, 0.035),
}
# Factors on X, Y and Z.
STRETCHES = {
    "tall|tall|high|towering": (1.0, 1.35, 1.0),
    "short|low|squat|stubby": (1.0, 0.72, 1.0),
    "wide|broad|fat|chunky": (1.3, 1.0, 1.3),
    "narrow|thin|slim|slender|skinny": (0.75, 1.0, 0.75),
}
SIZES = {
    "small|little|small": 0.75,
    "tiny|miniature|mini": 0.5,
    "large|big": 1.3,
    "huge|giant|massive|enormous": 1.9,
}


def apply_variations(prop: Prop) -> None:
    for name in prop.category.conditions:
        if prop.sample_flag(CONDITIONS[name].phrases, CONDITION_PROBABILITY):
            _apply_condition(prop, name)
            break
    x = y = z = 1.0
    if prop.category.stretch and prop.rng.random() < STRETCH_PROBABILITY:
        phrases, (x, y, z) = prop.rng.choice(list(STRETCHES.items()))
        prop.record_fact(phrases, required=True)
    if prop.rng.random() < RESIZE_PROBABILITY:
        phrases, factor = prop.rng.choice(list(SIZES.items()))
        prop.record_fact(phrases, required=True)
        x, y, z = x * factor, y * factor, z * factor
    if (x, y, z) != (1, 1, 1):
        prop.transform_parts(lambda shape: shape.scale(x, y, z))


def _apply_condition(prop: Prop, name: str) -> None:
    """Rust takes the metal parts, if there are any."""
    condition, main = CONDITIONS[name], prop.main and prop.main.material
    affected = {index for index, part in prop.parts.items() if part.finish.material is main}
    metal = {index for index, part in prop.parts.items() if part.finish.material.metalness}
    for index in sorted(metal if name == "rusty" and metal else affected):
        part = prop.parts[index]
        material = part.finish.material
        accent = mix_colours(material.colour, condition.colour, condition.opacity)
        material = replace(material, accent=accent, pattern="patches", roughness=0.9)
        shape = part.shape
        if condition.dent_depth:
            shape = shape.displace(prop.rng, condition.dent_depth)
        finish = replace(part.finish, material=material)
        prop.parts[index] = replace(part, shape=shape, finish=finish, pattern=None)
