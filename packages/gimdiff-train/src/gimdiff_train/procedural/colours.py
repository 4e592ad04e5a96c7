"""Colour names, each with its sRGB value and the basic colour that it is a shade of."""

import zlib

type Colour = tuple[float, float, float]

COLOUR_FAMILIES: dict[str, dict[str, Colour]] = {
    "red": {
        "red": (200, 38, 36), "crimson": (176, 20, 48), "scarlet": (226, 40, 24),
        "maroon": (112, 22, 30), "burgundy": (118, 20, 48), "ruby": (186, 18, 58),
        "blood red": (140, 14, 18), "cherry red": (205, 22, 44), "wine red": (114, 28, 46),
    },
    "orange": {
        "orange": (238, 128, 30), "amber": (240, 164, 26), "coral": (246, 122, 92),
        "peach": (250, 188, 146), "tangerine": (246, 134, 20), "burnt orange": (198, 92, 24),
    },
    "yellow": {
        "yellow": (242, 208, 44), "lemon yellow": (248, 234, 72), "mustard": (208, 166, 40),
        "ochre": (200, 150, 48), "canary yellow": (252, 228, 40),
    },
    "green": {
        "green": (56, 150, 62), "lime": (146, 210, 50), "olive": (108, 116, 48),
        "emerald": (24, 156, 92), "mint": (156, 226, 186), "forest green": (34, 94, 46),
        "sage": (146, 170, 132), "army green": (78, 92, 52), "teal": (22, 128, 128),
    },
    "blue": {
        "blue": (46, 96, 208), "navy": (26, 38, 96), "sky blue": (124, 190, 238),
        "cyan": (44, 204, 226), "turquoise": (52, 200, 192), "azure": (44, 140, 240),
        "cobalt": (24, 68, 182), "royal blue": (44, 72, 204), "aqua": (84, 216, 222),
        "sapphire": (22, 66, 170), "baby blue": (166, 206, 240),
    },
    "purple": {
        "purple": (124, 58, 172), "violet": (142, 76, 210), "lavender": (186, 164, 226),
        "indigo": (72, 44, 144), "plum": (112, 48, 104), "lilac": (198, 162, 214),
        "mauve": (172, 124, 166),
    },
    "pink": {
        "pink": (242, 142, 182), "magenta": (214, 44, 166), "hot pink": (248, 76, 162),
        "salmon": (246, 142, 126), "fuchsia": (232, 52, 178), "rose pink": (234, 128, 152),
    },
    "brown": {
        "brown": (118, 74, 42), "tan": (196, 158, 112), "beige": (218, 198, 164),
        "chocolate": (82, 48, 28), "khaki": (178, 164, 116), "chestnut": (126, 66, 40),
        "taupe": (134, 116, 102),
    },
    "black": {"black": (30, 30, 34), "jet black": (18, 18, 20), "charcoal": (54, 56, 60)},
    "grey": {
        "grey": (134, 135, 138), "gray": (134, 135, 138), "slate grey": (102, 114, 128),
        "ash grey": (170, 172, 170), "gunmetal": (78, 86, 94),
    },
    "white": {
        "white": (240, 240, 237), "cream": (244, 234, 204), "ivory": (244, 240, 222),
        "off-white": (232, 230, 220), "snow white": (250, 250, 252),
    },
}  # fmt: skip
COLOURS = {name: value for family in COLOUR_FAMILIES.values() for name, value in family.items()}
FAMILY_OF = {name: basic for basic, family in COLOUR_FAMILIES.items() for name in family}
# Each word's target and the fraction of the way to it.
SHADES: dict[str, tuple[Colour, float]] = {
    "dark": ((0, 0, 0), 0.45),
    "deep": ((0, 0, 0), 0.3),
    "light": ((255, 255, 255), 0.42),
    "pale": ((240, 240, 240), 0.55),
    "pastel": ((250, 250, 250), 0.5),
    "bright": ((255, 255, 255), 0.04),
    "faded": ((170, 170, 165), 0.35),
}
HELD_OUT_FRACTION = 0.08


def mix_colours(first: Colour, second: Colour, fraction: float) -> Colour:
    red, green, blue = (a + (b - a) * fraction for a, b in zip(first, second, strict=True))
    return red, green, blue


def is_held_out(category: str, part: str, basic_colour: str) -> bool:
    """Whether no generator picks a shade of this colour for this part, so that it can be tested.

    `part` is the material's first label, or "" for the prop's main material.
    """
    return zlib.crc32(f"{basic_colour} {part} {category}".encode()) < HELD_OUT_FRACTION * 2**32
