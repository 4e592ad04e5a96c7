"""Materials, and the words for them.

A generator names a material by a specification: a key of `SUBSTANCES` or of `COLOURS`, a colour
and a substance ("red leather", "dark green glass"), or "any" and a substance for a random colour.
"""

from dataclasses import dataclass, replace
from functools import cache

from gimdiff_train.procedural.colours import COLOURS, SHADES, Colour, mix_colours

BLACK = (0.0, 0.0, 0.0)


@dataclass(frozen=True, slots=True)
class Material:
    """`words` are adjectives for it. The `pattern` blends `colour` towards `accent`."""

    words: tuple[str, ...]
    colour: Colour
    accent: Colour
    pattern: str = "plain"
    metalness: float = 0.0
    roughness: float = 0.8
    emission: float = 0.0


def _define_material(
    words: str, colour: Colour, pattern: str, contrast: float, roughness: float, **factors: float
) -> Material:
    accent = mix_colours(colour, BLACK, contrast)
    return Material(
        tuple(words.split("|")), colour, accent, pattern, roughness=roughness, **factors
    )


def _define_wood(words: str, colour: Colour) -> Material:
    return _define_material(words, colour, "grain", 0.3, 0.75)


def _define_metal(words: str, colour: Colour, roughness: float = 0.35) -> Material:
    return _define_material(words, colour, "brushed", 0.25, roughness, metalness=1.0)


SUBSTANCES = {
    "wood": _define_wood("wooden|wood|wooden|timber", (164, 112, 64)),
    "oak": _define_wood("oak|oaken|oak wood|wooden", (182, 134, 80)),
    "pine": _define_wood("pine|pinewood|light wood|pale wood|wooden", (220, 180, 122)),
    "birch": _define_wood("birch|maple|ash wood|beech|blond wood", (230, 204, 160)),
    "walnut": _define_wood("walnut|dark wood|dark wooden|dark oak|wooden", (100, 64, 40)),
    "mahogany": _define_wood("mahogany|cherry wood|rosewood|redwood|teak", (128, 58, 38)),
    "ebony": _define_wood("ebony|black wood", (48, 38, 34)),
    "driftwood": _define_wood("driftwood|grey wood|bleached wood", (158, 146, 128)),
    "bamboo": _define_material("bamboo", (204, 186, 104), "boards", 0.3, 0.6),
    "bark": _define_material("bark|brown", (116, 80, 52), "bark", 0.42, 1.0),
    "metal": _define_metal("metal|metallic", (160, 166, 174), 0.45),
    "iron": _define_metal("iron|cast iron|wrought iron|dark metal|metal", (78, 80, 88), 0.6),
    "steel": _define_metal("steel|stainless steel|metal|aluminium|tin", (178, 186, 196)),
    "silver": _define_metal("silver|silvery|chrome|platinum|pewter", (208, 212, 220), 0.2),
    "gold": _define_metal("gold|golden|gilded|golden", (240, 190, 56), 0.25),
    "brass": _define_metal("brass", (208, 168, 74)),
    "bronze": _define_metal("bronze", (164, 114, 58), 0.45),
    "copper": _define_metal("copper", (200, 112, 68)),
    "stone": _define_material(
        "stone|stone|rock|grey stone", (150, 149, 146), "speckle", 0.28, 0.95
    ),
    "granite": _define_material(
        "granite|dark stone|slate|basalt", (102, 102, 108), "speckle", 0.4, 0.8
    ),
    "sandstone": _define_material(
        "sandstone|limestone|adobe", (216, 186, 134), "speckle", 0.18, 0.95
    ),
    "marble": _define_material(
        "marble|alabaster|white marble", (238, 236, 230), "veins", 0.2, 0.25
    ),
    "obsidian": _define_material("obsidian|onyx", (36, 30, 46), "veins", 0.4, 0.15),
    "jade": _define_material("jade", (78, 168, 120), "veins", 0.2, 0.25),
    "concrete": _define_material("concrete|cement", (176, 175, 170), "mottled", 0.14, 0.95),
    "brick": _define_material("brick|red brick", (180, 84, 60), "bricks", 0.35, 0.95),
    "masonry": _define_material(
        "stone|cobblestone|stone brick", (160, 158, 152), "bricks", 0.35, 0.95
    ),
    "plaster": _define_material(
        "plaster|stucco|whitewashed", (234, 226, 206), "mottled", 0.07, 0.95
    ),
    "shingles": _define_material("tiled|shingled", (172, 78, 56), "shingles", 0.3, 0.85),
    "clay": _define_material("clay|terracotta|earthenware", (194, 108, 68), "mottled", 0.1, 0.9),
    "ceramic": _define_material("ceramic|porcelain|china|enamel", (238, 238, 232), "plain", 0, 0.2),
    "glass": _define_material("glass", (176, 214, 226), "brushed", 0.12, 0.05),
    "crystal": _define_material("crystal|quartz|diamond", (186, 222, 244), "stripes", 0.1, 0.1),
    "ice": _define_material("ice|icy|frozen", (190, 228, 246), "veins", 0.12, 0.15),
    "plastic": _define_material("plastic", (222, 222, 218), "plain", 0, 0.45),
    "paint": _define_material("painted", (222, 222, 218), "mottled", 0.05, 0.6),
    "rubber": _define_material("rubber", (40, 40, 44), "plain", 0, 0.95),
    "leather": _define_material("leather", (124, 74, 42), "mottled", 0.18, 0.6),
    "fabric": _define_material(
        "fabric|cloth|cotton|wool|upholstered", (196, 186, 168), "weave", 0.08, 1.0
    ),
    "velvet": _define_material("velvet|silk|satin", (146, 28, 50), "mottled", 0.15, 0.7),
    "canvas": _define_material("canvas|burlap|linen|hessian", (200, 176, 130), "weave", 0.14, 1.0),
    "wicker": _define_material("wicker|woven|rattan", (202, 160, 96), "weave", 0.35, 0.9),
    "straw": _define_material("straw|thatched|hay", (222, 188, 92), "bark", 0.26, 1.0),
    "rope": _define_material("rope|hemp", (190, 160, 108), "ribs", 0.25, 1.0),
    "paper": _define_material("paper|parchment", (238, 226, 194), "mottled", 0.06, 0.9),
    "cardboard": _define_material("cardboard", (192, 150, 100), "mottled", 0.07, 0.95),
    "bone": _define_material("bone|ivory", (230, 220, 192), "mottled", 0.12, 0.7),
    "wax": _define_material("wax", (242, 230, 196), "plain", 0, 0.5),
    "foliage": _define_material("green|leafy green", (78, 152, 62), "mottled", 0.32, 0.9),
    "soil": _define_material("dirt|earth", (92, 64, 44), "speckle", 0.35, 1.0),
    "snow": _define_material("snow|white", (244, 247, 252), "mottled", 0.04, 0.9),
    "water": _define_material("blue", (84, 164, 222), "mottled", 0.12, 0.05),
    "food": _define_material("brown", (208, 152, 84), "mottled", 0.14, 0.7),
    "hull": _define_material(
        "armoured|plated", (190, 196, 204), "panels", 0.25, 0.4, metalness=0.8
    ),
    "glow": _define_material(
        "glowing|luminous|neon|lit", (255, 226, 140), "plain", 0, 0.5, emission=1.0
    ),
    "flame": Material(("orange",), (255, 206, 70), (250, 110, 24), "mottled", emission=1.0),
}
# What anything may be asked to be made of, and which of those may be given any colour.
SOLID_SUBSTANCES = [
    "wood",
    "wood",
    "wood",
    "oak",
    "oak",
    "pine",
    "birch",
    "walnut",
    "walnut",
    "mahogany",
    "ebony",
    "driftwood",
    "bamboo",
    "metal",
    "metal",
    "iron",
    "iron",
    "steel",
    "steel",
    "silver",
    "silver",
    "gold",
    "gold",
    "gold",
    "brass",
    "bronze",
    "copper",
    "stone",
    "stone",
    "granite",
    "sandstone",
    "marble",
    "marble",
    "obsidian",
    "jade",
    "concrete",
    "brick",
    "clay",
    "ceramic",
    "glass",
    "crystal",
    "ice",
    "leather",
    "wicker",
    "bone",
]
COLOURED_SUBSTANCES = [
    "wood",
    "metal",
    "metal",
    "plastic",
    "paint",
    "glass",
    "ceramic",
    "leather",
    "fabric",
    "velvet",
    "stone",
    "marble",
    "crystal",
    "glow",
    "glow",
]
# The words for patterns in two colours.
DECORATIONS = {
    "stripes": ("striped", "stripy"),
    "bands": ("striped", "banded"),
    "checks": ("checkered", "checked", "plaid"),
    "dots": ("spotted", "polka dot", "dotted"),
}


def recolour_material(material: Material, colour: Colour, words: tuple[str, ...]) -> Material:
    """Keep the pattern's contrast, and the other factors."""
    contrast = 1 - sum(material.accent) / sum(material.colour)
    return replace(
        material, words=words, colour=colour, accent=mix_colours(colour, BLACK, contrast)
    )


def parse_colour(name: str) -> Colour | None:
    """A key of `COLOURS`, with or without a word from `SHADES` before it."""
    shade, _, rest = name.partition(" ")
    if shade in SHADES and rest in COLOURS:
        return mix_colours(COLOURS[rest], *SHADES[shade])
    return COLOURS.get(name)


@cache
def parse_material(specification: str) -> Material:
    if specification in SUBSTANCES:
        return SUBSTANCES[specification]
    if colour := parse_colour(specification):
        return recolour_material(SUBSTANCES["paint"], colour, (specification,))
    name, _, substance = specification.rpartition(" ")
    if substance not in SUBSTANCES or not (colour := parse_colour(name)):
        raise ValueError(f"expected a substance, a colour or both, got {specification!r}")
    words = [name, name]
    if substance == "glow":
        words = [name, f"glowing {name}", f"{name} glowing", f"neon {name}", f"luminous {name}"]
    elif substance in COLOURED_SUBSTANCES or substance in ("brick", "rubber", "canvas", "paper"):
        words += [f"{name} {word}" for word in SUBSTANCES[substance].words[:2]]
    return recolour_material(SUBSTANCES[substance], colour, tuple(words))
