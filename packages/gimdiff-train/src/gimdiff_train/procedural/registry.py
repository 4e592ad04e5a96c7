"""The table of prop categories, which the modules in `families` fill."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gimdiff_train.procedural.prop import Prop

type Generator = Callable[[Prop], None]

TILE_COUNT = 36
_CATEGORIES: dict[str, Category] = {}


@dataclass(frozen=True)
class Category:
    """See `register_category`. `names[0]` is the category's own name."""

    names: tuple[str, ...]
    tiles: dict[str, range]
    generator: Generator
    conditions: tuple[str, ...]
    stretch: bool
    stands: bool
    weight: float

    @property
    def name(self) -> str:
        return self.names[0]

    @property
    def family(self) -> str:
        return self.generator.__module__.rpartition(".")[2]


def register_category(
    names: str,
    parts: str,
    *,
    conditions: str = "",
    stretch: bool = True,
    stands: bool = True,
    weight: float = 1.0,
) -> Callable[[Generator], Generator]:
    """Declare a category.

    Args:
        names: Its name, then its synonyms, separated by "|".
        parts: The part names in tile order, as in "seat leg*4 back|rail arm*2". "*" reserves
            several tiles, and names that are joined by "|" share theirs.
        conditions: Keys of `variation.CONDITIONS` that suit it, separated by spaces.
        stretch: Whether "tall", "wide" and the like may stretch it as a whole.
        stands: Whether it rests stably on the ground, unlike a sword on its pommel.
        weight: Its relative frequency in a dataset.
    """
    tiles: dict[str, range] = {}
    start = 0
    for entry in parts.split():
        roles, _, count = entry.partition("*")
        span = range(start, start := start + int(count or 1))
        tiles |= dict.fromkeys(roles.split("|"), span)
    if start > TILE_COUNT:
        raise ValueError(f"{names}: expected at most {TILE_COUNT} tiles, got {start}")

    def add_category(generator: Generator) -> Generator:
        options = tuple(conditions.split()), stretch, stands, weight
        category = Category(tuple(names.split("|")), tiles, generator, *options)
        if _CATEGORIES.setdefault(category.name, category) is not category:
            raise ValueError(f"the category {category.name!r} is registered twice")
        return generator

    return add_category


@cache
def load_categories(family: str | None = None) -> dict[str, Category]:
    """Every category, or those of one module in `families`, by name."""
    package = import_module(f"{__package__}.families")
    modules = [module.name for module in pkgutil.iter_modules(package.__path__)]
    for name in [family] if family else modules:
        import_module(f"{package.__name__}.{name}")
    return {
        name: category
        for name, category in sorted(_CATEGORIES.items())
        if family in (None, category.family)
    }
