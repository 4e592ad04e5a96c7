"""What a generator builds: named parts, and the facts from which captions are written.

Wherever a method takes words, alternatives are separated by "|". A phrase that starts with a
preposition or a participle in `captions.POSTFIX_WORDS` follows the noun ("with a lid", "on
wheels", "full of apples"). One that holds "{}" wraps it ("a stack of three {}s"). One that starts
with "=" replaces it ("=bar stool"). Any other is an adjective.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

from gimdiff_train.procedural.colours import COLOUR_FAMILIES, SHADES, is_held_out
from gimdiff_train.procedural.materials import (
    COLOURED_SUBSTANCES,
    DECORATIONS,
    SOLID_SUBSTANCES,
    SUBSTANCES,
    Material,
    parse_material,
    recolour_material,
)
from gimdiff_train.procedural.registry import Category
from gimdiff_train.procedural.shape import Shape

# Pairs of probabilities that the main material, and each other one, is not a natural choice.
CUSTOM_PROBABILITIES = ((0.0, 0.0), (0.0, 0.15), (1.0, 0.0), (0.8, 0.3), (0.8, 0.6))
MAX_CUSTOM_MATERIALS = 3
_BASIC_COLOURS = tuple(COLOUR_FAMILIES)


@dataclass(frozen=True, slots=True)
class Fact:
    """Something true of a prop. A `required` one is unusual, so every caption states it."""

    phrases: tuple[str, ...]
    required: bool = False


@dataclass(frozen=True, slots=True)
class Count:
    """`labels` are plural nouns."""

    labels: tuple[str, ...]
    value: int
    required: bool


@dataclass(frozen=True, slots=True, eq=False)
class Finish:
    """A material on the parts that `labels` name. The `main` one describes the whole prop."""

    labels: tuple[str, ...]
    material: Material
    main: bool
    required: bool


@dataclass(frozen=True, slots=True)
class Part:
    name: str
    shape: Shape
    finish: Finish
    pattern: str | None


class Prop:
    """`parts` maps tile indices to parts."""

    def __init__(self, category: Category, rng: Random) -> None:
        self.category, self.rng = category, rng
        self.parts: dict[int, Part] = {}
        self.facts: list[Fact] = []
        self.counts: list[Count] = []
        self.main: Finish | None = None
        self._custom_probabilities = rng.choice(CUSTOM_PROBABILITIES)
        self._custom_count = 0

    def sample_uniform(self, low: float, high: float) -> float:
        return self.rng.uniform(low, high)

    def record_fact(self, phrases: str, required: bool = False) -> None:
        """Record a fact that the generator decided by itself."""
        if phrases:
            self.facts.append(Fact(tuple(phrases.split("|")), required))

    def choose_style(self, rare: Mapping[str, str] | None = None, /, **styles: str) -> str:
        """Return the key of a random style, and record its phrases, which may be "".

        Styles in `rare` are drawn less often, and only appear when the prompt asks for them.
        """
        required = bool(rare) and self.rng.random() < min(0.12 * len(rare or ()), 0.45)
        key, phrases = self.rng.choice(list((rare if rare and required else styles).items()))
        self.record_fact(phrases, required)
        return key

    def sample_flag(self, phrases: str, probability: float = 0.15) -> bool:
        """An unusual state that appears only when the prompt asks for it: "open", "broken"."""
        if present := self.rng.random() < probability:
            self.record_fact(phrases, required=True)
        return present

    def sample_option(self, nouns: str, probability: float = 0.5, absent: str = "") -> bool:
        """An optional part, as in "a lid|a cover". `absent` adds phrases such as "armless"."""
        present, names = self.rng.random() < probability, nouns.split("|")
        if present:
            self.record_fact(
                "|".join(f"with {name}" for name in names), required=probability < 0.25
            )
        elif probability > 0.75 or self.rng.random() < 0.4:
            bare = [name.removeprefix("a ").removeprefix("an ") for name in names]
            phrases = [f"without {name}" for name in names] + [f"with no {name}" for name in bare]
            self.record_fact(
                "|".join(phrases + [absent] * bool(absent)), required=probability > 0.75
            )
        return present

    def sample_count(self, labels: str, usual: Sequence[int], rare: Sequence[int] = ()) -> int:
        """How many there are of a plural noun. `rare` values appear only when asked for."""
        required = bool(rare) and self.rng.random() < 0.35
        value = self.rng.choice(rare if required else usual)
        self.counts.append(Count(tuple(labels.split("|")), value, required))
        return value

    def choose_main_material(self, *natural: str, labels: str = "") -> Finish:
        """The material that "a red chair" means. `labels` may name its parts, as "a frame"."""
        self.main = self._draw_finish(labels, natural, main=True)
        return self.main

    def choose_material(self, labels: str, *natural: str | Finish) -> Finish:
        """The material of the parts that `labels` name: "legs|feet", "a cushion|a seat pad".

        It is one of the `natural` choices, unless the captions ask for another. Pass an earlier
        finish for parts that usually match it.
        """
        return self._draw_finish(labels, natural, main=False)

    def add_part(
        self,
        name: str,
        shapes: Shape | Iterable[Shape],
        finish: Finish | str,
        pattern: str | None = None,
    ) -> None:
        """Put each shape in the next free tile of `name`.

        A specification as `finish` is fixed, and no caption mentions it. `pattern` is a key of
        `PATTERNS` that replaces the material's own.
        """
        if isinstance(finish, str):
            finish = Finish((), self._draw_natural(finish, ""), False, False)
        if finish.required and finish.material.pattern in DECORATIONS:
            pattern = None
        free = (index for index in self.category.tiles[name] if index not in self.parts)
        for shape in [shapes] if isinstance(shapes, Shape) else shapes:
            if (index := next(free, None)) is None:
                raise ValueError(f"{self.category.name}: has no free tile for another {name!r}")
            self.parts[index] = Part(name.replace("_", " "), shape, finish, pattern)

    def transform_parts(self, function: Callable[[Shape], Shape], *names: str) -> None:
        """Apply `function` to the parts added so far with these names, or to all of them."""
        for index, part in self.parts.items():
            if not names or part.name.replace(" ", "_") in names:
                self.parts[index] = replace(part, shape=function(part.shape))

    def _draw_finish(self, labels: str, natural: Sequence[str | Finish], main: bool) -> Finish:
        names = tuple(labels.split("|")) if labels else ()
        key, choice = "" if main else names[0], self.rng.choice(natural)
        material = self._draw_natural(choice, key) if isinstance(choice, str) else choice.material
        custom = self.rng.random() < self._custom_probabilities[not main]
        if custom and self._custom_count < MAX_CUSTOM_MATERIALS:
            self._custom_count += 1
            return Finish(names, self._draw_custom(material, key), main, True)
        return Finish(names, material, main, False) if isinstance(choice, str) else choice

    def _draw_natural(self, specification: str, key: str) -> Material:
        if specification.startswith("any "):
            specification = specification.replace("any", self._draw_colour(key), 1)
        return parse_material(specification)

    def _draw_custom(self, natural: Material, key: str) -> Material:
        if natural.emission:
            return parse_material(f"{self._draw_colour(key)} glow")
        kind = self.rng.random()
        if kind < 0.27:
            return SUBSTANCES[self.rng.choice(SOLID_SUBSTANCES)]
        name = self._draw_colour(key)
        if kind < 0.42:
            return parse_material(f"{name} {self.rng.choice(COLOURED_SUBSTANCES)}")
        colour = parse_material(name).colour
        if kind < 0.96:
            return recolour_material(natural, colour, (name,))
        pattern, adjectives = self.rng.choice(list(DECORATIONS.items()))
        seconds = ["white", "white", "black", self._draw_colour(key)]
        second = self.rng.choice([each for each in seconds if each != name])
        words = [f"{name} and {second} {adjective}" for adjective in adjectives]
        if second == "white":
            words += [f"{name} {adjectives[0]}", f"{adjectives[0]} {name}", adjectives[0]]
        accent = parse_material(second).colour
        return replace(natural, words=tuple(words), colour=colour, accent=accent, pattern=pattern)

    def _draw_colour(self, key: str) -> str:
        while is_held_out(self.category.name, key, basic := self.rng.choice(_BASIC_COLOURS)):
            pass
        kind = self.rng.random()
        if kind < 0.33:
            return self.rng.choice(list(COLOUR_FAMILIES[basic]))
        if kind < 0.48 and basic not in ("black", "white"):
            return f"{self.rng.choice([*SHADES, 'dark', 'dark', 'light', 'light'])} {basic}"
        return basic
