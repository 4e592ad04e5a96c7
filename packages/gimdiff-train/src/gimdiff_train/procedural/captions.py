"""Captions, written from a prop's facts in many word orders."""

import re
from dataclasses import dataclass, field
from random import Random

from gimdiff_train.procedural import filler
from gimdiff_train.procedural.prop import Count, Finish, Prop

POSTFIX_WORDS = frozenset(
    [
        "with",
        "without",
        "on",
        "in",
        "at",
        "under",
        "for",
        "from",
        "of",
        "that",
        "full",
        "filled",
        "holding",
        "containing",
        "covered",
        "topped",
        "made",
        "shaped",
        "stacked",
        "lying",
        "standing",
        "leaning",
        "hanging",
        "mounted",
        "wrapped",
        "tied",
        "stuck",
        "cut",
    ]
)
NUMBERS = [
    "no",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
]
IRREGULAR_SINGULARS = {
    "shelves": "shelf", "leaves": "leaf", "feet": "foot", "teeth": "tooth", "knives": "knife",
    "loaves": "loaf", "halves": "half", "tomatoes": "tomato", "potatoes": "potato",
    "antennae": "antenna", "lenses": "lens",
}  # fmt: skip
PART_ADJECTIVES = {
    "leg": "legged", "wheel": "wheeled", "blade": "bladed", "handle": "handled", "tier": "tiered",
    "arm": "armed", "prong": "pronged", "barrel": "barrelled", "head": "headed", "mast": "masted",
    "roof": "roofed", "top": "topped", "frame": "framed", "rim": "rimmed", "cap": "capped",
    "back": "backed", "wall": "walled", "lid": "lidded", "hilt": "hilted", "wing": "winged",
    "stem": "stemmed", "band": "banded", "tip": "tipped", "trim": "trimmed", "horn": "horned",
}  # fmt: skip
# The probabilities with which a caption states each fact that is not required.
DETAIL_LEVELS = (0.0, 0.15, 0.3, 0.3, 0.55)
CONNECTORS = ("with",) * 14 + ("that has", "featuring", "having", "which has", "and", ",", ", with")


@dataclass
class _Caption:
    """`features` are noun phrases that follow "with", and `clauses` any other postfix phrases."""

    noun: str
    wrapper: str = "{}"
    adjectives: list[str] = field(default_factory=list)
    material: str = ""
    features: list[str] = field(default_factory=list)
    clauses: list[str] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)


def write_caption(prop: Prop, rng: Random, plain: bool = False) -> str:
    """One of many true descriptions. A `plain` one has no filler."""
    names, detail = prop.category.names, rng.choice(DETAIL_LEVELS)
    caption = _Caption(names[0] if rng.random() < 0.45 else rng.choice(names))
    for fact in prop.facts:
        if fact.required or rng.random() < detail:
            _add_phrase(caption, rng.choice(fact.phrases))
    counts = [count for count in prop.counts if count.required or rng.random() < 1.5 * detail]
    finishes = {(part.finish.labels, part.finish.main): part.finish for part in prop.parts.values()}
    for finish in finishes.values():
        if finish.required or rng.random() < detail * (1.6 if finish.main else 0.7):
            _add_finish(caption, finish, counts, rng)
    for count in counts:
        _add_count(caption, count, rng)
    if not plain:
        caption.adjectives += filler.sample_adjectives(rng)
    text = _join_phrases(caption, rng)
    return text if plain else filler.add_context(text, rng)


def _add_phrase(caption: _Caption, phrase: str) -> None:
    first, _, rest = phrase.partition(" ")
    if phrase.startswith("="):
        # A second name must not displace the first, whose fact may be required.
        if caption.noun.startswith("="):
            caption.adjectives.append(phrase[1:])
        else:
            caption.noun = phrase
    elif "{}" in phrase:
        caption.wrapper = phrase
    elif first == "with":
        caption.features.append(rest)
    elif first in POSTFIX_WORDS and rest:
        caption.clauses.append(phrase)
    else:
        caption.adjectives.append(phrase)


def _add_finish(caption: _Caption, finish: Finish, counts: list[Count], rng: Random) -> None:
    """A count of the same parts is merged into the phrase, and removed from `counts`."""
    word, form = rng.choice(finish.material.words), rng.random()
    if finish.main and (not finish.labels or form < 0.8):
        if form < 0.1:
            caption.clauses.append(_describe_substance(word, rng))
        elif form < 0.13:
            caption.sentences.append(rng.choice(("it is {}", "make it {}", "{}")).format(word))
        else:
            caption.material = word
        return
    if not finish.labels:
        return
    label = rng.choice(finish.labels)
    noun = _remove_article(label)
    caption.features = [each for each in caption.features if each not in finish.labels]
    count = next((each for each in counts if noun in each.labels), None)
    if count and count.value:
        counts.remove(count)
        noun = noun if count.value > 1 else make_singular(noun)
        caption.features.append(f"{_spell_number(count.value, rng)} {word} {noun}")
    elif (form := rng.random()) < 0.08:
        verb = "are" if noun == label and noun.endswith(("s", "feet")) else "is"
        subject = rng.choice(("the", "its", "whose"))
        phrases = caption.clauses if subject == "whose" else caption.sentences
        phrases.append(f"{subject} {noun} {verb} {word}")
    elif form < 0.14:
        caption.features.append(f"{label} {_describe_substance(word, rng)}")
    elif form < 0.22 and (adjective := PART_ADJECTIVES.get(make_singular(noun))):
        caption.adjectives.append(f"{word}-{adjective}")
    else:
        phrase = f"{word} {noun}"
        caption.features.append(phrase if noun == label or form > 0.9 else _add_article(phrase))


def _add_count(caption: _Caption, count: Count, rng: Random) -> None:
    plural, number = rng.choice(count.labels), _spell_number(count.value, rng)
    singular = make_singular(plural)
    if count.value and rng.random() < 0.25 and " " not in number:
        noun = PART_ADJECTIVES.get(singular, singular) if rng.random() < 0.7 else singular
        caption.adjectives.append(f"{number}{rng.choice('-- ')}{noun}")
    else:
        caption.features.append(f"{number} {singular if count.value == 1 else plural}")


def _join_phrases(caption: _Caption, rng: Random) -> str:
    rng.shuffle(caption.adjectives)
    rng.shuffle(caption.features)
    adjectives = caption.adjectives
    if caption.material:
        index = len(adjectives) if rng.random() < 0.75 else rng.randint(0, len(adjectives))
        adjectives.insert(index, caption.material)
    noun = caption.noun.removeprefix("=")
    if caption.wrapper == "{}" and rng.random() < 0.05:
        tags = [*adjectives, *caption.features, *caption.clauses, *caption.sentences]
        return ", ".join([noun, *tags])

    text = f"{rng.choice((' ',) * 5 + (', ',)).join(adjectives)} {noun}".strip()
    if caption.wrapper != "{}":
        text = caption.wrapper.replace("{}s", _make_plural(text)).replace("{}", text)
    elif rng.random() < 0.75:
        text = _add_article(text)
    postfix = list(caption.clauses)
    if features := caption.features:
        last = f"{rng.choice((' and',) * 6 + (',', ', and', ' plus'))} {features[-1]}"
        listed = ", ".join(features[:-1]) + last if len(features) > 1 else features[0]
        index = len(postfix) if rng.random() < 0.7 else 0
        postfix.insert(index, f"{rng.choice(CONNECTORS)} {listed}")
    text = " ".join([text, *postfix]).replace(" ,", ",")
    return rng.choice((", ", ". ", "; ")).join([text, *caption.sentences])


def _describe_substance(word: str, rng: Random) -> str:
    noun = {"wooden": "wood", "golden": "gold", "oaken": "oak"}.get(word, word)
    if noun.rpartition(" ")[2] in filler.COLOUR_WORDS:
        return rng.choice(("painted {}", "in {}", "coloured {}", "colored {}")).format(noun)
    return rng.choice(("made of {}", "made from {}", "in {}", "of {}", "built of {}")).format(noun)


def _spell_number(value: int, rng: Random) -> str:
    form = rng.random()
    if value >= len(NUMBERS) or (value and form < 0.2):
        return str(value)
    if form > 0.75 and value in (1, 2):
        return rng.choice(
            ("a single", "single", "just one") if value == 1 else ("a pair of", "twin")
        )
    return NUMBERS[value]


def _add_article(phrase: str) -> str:
    return f"{'an' if re.match('[aeiou8](?!ne)', phrase) else 'a'} {phrase}"


def _remove_article(label: str) -> str:
    return label.removeprefix("a ").removeprefix("an ")


def make_singular(plural: str) -> str:
    start, space, last = plural.rpartition(" ")
    if last in IRREGULAR_SINGULARS:
        return start + space + IRREGULAR_SINGULARS[last]
    if last.endswith("ies"):
        return f"{plural[:-3]}y"
    return (
        plural[:-2] if last.endswith(("ches", "shes", "xes", "sses")) else plural.removesuffix("s")
    )


def _make_plural(singular: str) -> str:
    for plural, irregular in IRREGULAR_SINGULARS.items():
        if singular.endswith(irregular):
            return singular.removesuffix(irregular) + plural
    if singular.endswith("y") and singular[-2] not in "aeiou":
        return f"{singular[:-1]}ies"
    return singular + ("es" if singular.endswith(("s", "x", "ch", "sh")) else "s")
