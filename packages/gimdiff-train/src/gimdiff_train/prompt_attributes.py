"""The colours and proportions that training adds to meshes' captions, and evaluation tests."""

import zlib

COLOURS_SRGB = {
    "red": (200, 40, 36),
    "orange": (235, 130, 35),
    "yellow": (238, 205, 50),
    "green": (60, 150, 65),
    "blue": (50, 100, 205),
    "purple": (125, 65, 170),
    "pink": (240, 140, 180),
    "brown": (120, 76, 45),
    "black": (38, 38, 42),
    "grey": (135, 135, 138),
    "white": (238, 238, 235),
}
# Factors on the width and the height.
PROPORTIONS = {
    "tall": (1.0, 1.5),
    "low": (1.0, 0.62),
    "short": (1.0, 0.7),
    "wide": (1.5, 1.0),
    "narrow": (0.68, 1.0),
}


def is_held_out(category: str, colour: str, fraction: float) -> bool:
    """Whether training never recolours `category` to `colour`, so that evaluation can test it."""
    return zlib.crc32(f"{colour} {category}".encode()) < fraction * 2**32
